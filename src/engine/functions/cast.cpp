#include "engine/functions/cast.h"

#include <array>

#include "engine/functions/cast_value.h"
#include "engine/functions/moments.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using Mode = analyzer::Cast::Mode;
using enum analyzer::TypeKind;

int WholeDigitsOf(const Type& exact) {
  static constexpr std::array kIntegerDigits{3, 5, 10, 19};
  return IsInteger(exact) ? kIntegerDigits[std::to_underlying(exact.kind) - std::to_underlying(kTinyint)]
                          : exact.precision - exact.scale;
}

bool DuckDbAgrees(const Type& from, const Type& to);

bool DuckDbAgreesOnChildren(const Type& from, const Type& to) {
  // Keys that are not all kept apart need a check.
  if (to.kind == kMap && from.children[0] != to.children[0] && !IsText(to.children[0]) &&
      !IsExactNumber(to.children[0])) {
    return false;
  }
  return std::ranges::equal(from.children, to.children, DuckDbAgrees);
}

/// Whether DuckDB's cast gives Trino's value and cannot fail. Filters and statistics pass through those.
bool DuckDbAgrees(const Type& from, const Type& to) {
  constexpr int kExactDoubleDigits = 15;
  if (from == to) {
    return true;
  }
  if (IsExactNumber(from) && IsExactNumber(to)) {
    const bool fits = WholeDigitsOf(from) <= WholeDigitsOf(to) && from.scale <= to.scale;
    return fits && (IsInteger(from) || !IsInteger(to));
  }
  if (IsInteger(from)) {
    return IsFloating(to) || (to.kind == kVarchar && to.precision > WholeDigitsOf(from));
  }
  if (to.kind == kDouble) {
    return from.kind == kReal || (from.kind == kDecimal && from.precision <= kExactDoubleDigits);
  }
  if (from.IsWide() != to.IsWide()) {
    return false;
  }
  if (from.kind != to.kind) {
    return !to.IsWide() &&
           ((from.kind == kDate && to.kind == kTimestamp) || (from.kind == kTimestamp && to.kind == kDate));
  }
  return from.children.empty() ? from.precision <= to.precision && from.utc == to.utc
                               : DuckDbAgreesOnChildren(from, to);
}

std::optional<Kernel> NumberKernel(const Type& from, const Type& to) {
  if (IsExactNumber(from) && IsExactNumber(to)) {
    return Kernel([](const CallSite& site) {
      return [&site](Int128 value) { return CastExact(value, site.arguments[0], site.result); };
    });
  }
  if (IsExactNumber(from) && IsFloating(to)) {
    return Kernel([](const CallSite& site) {
             return [&site](Int128 value) { return CastExactToFloating(value, site.arguments[0], site.result); };
           })
        .NeverFails();
  }
  if (IsFloating(from) && IsExactNumber(to)) {
    return Kernel([](const CallSite& site) {
      return [&site](double value) { return CastFloatingToExact(value, site.arguments[0], site.result); };
    });
  }
  return std::nullopt;
}

Kernel FromTextKernel(Mode mode) {
  // Dirty text is what TRY_CAST is for, so it must not cost an exception for each row.
  if (mode == Mode::kTry) {
    return Kernel([](const CallSite& site) {
      return [&site, context = CastContext(site.statement)](std::string_view text) {
        return TryCastText(text, site.result, context);
      };
    });
  }
  return Kernel([](const CallSite& site) {
    return [&site, context = CastContext(site.statement)](std::string_view text) {
      return CastText(text, site.result, context);
    };
  });
}

Kernel GeneralKernel(bool storing) {
  return Kernel([storing](const CallSite& site) {
    return [&site, context = CastContext(site.statement, storing)](const Value& value) {
      return CastValue(value, site.arguments[0], site.result, context);
    };
  });
}

/// The common casts have kernels that do not box their values.
Kernel KernelFor(const Type& from, const Type& to, Mode mode) {
  if (const auto kernel = NumberKernel(from, to)) {
    return *kernel;
  }
  if (IsMoment(from) && IsMoment(to)) {
    return Kernel([](const CallSite& site) {
      return [&site, in = MomentCodec(site.arguments[0]), out = MomentCodec(site.result),
              context = CastContext(site.statement)](Int128 value) {
        return out.Pack(CastMoment(in.Unpack(value), site.arguments[0], site.result, context));
      };
    });
  }
  if (IsText(from) == IsText(to) || from.kind == kJson || to.kind == kJson) {
    return GeneralKernel(mode == Mode::kStore);
  }
  if (IsText(from)) {
    return FromTextKernel(mode);
  }
  return Kernel([](const CallSite& site) {
    return [&site, text = std::string()](const Value& value) mutable -> std::string_view {
      CastToText(value, site.arguments[0], site.result, text);
      return text;
    };
  });
}

}  // namespace

Term LowerCast(Builder& builder, Term operand, const Type& type, Mode mode) {
  if (operand.constant() != nullptr && operand.constant()->is_null()) {
    return {type, Value()};
  }
  if (DuckDbAgrees(operand.type(), type)) {
    return builder.Convert(std::move(operand), type);
  }
  const Kernel kernel = KernelFor(operand.type(), type, mode);
  return mode == Mode::kTry ? builder.Apply("try_cast", kernel.OrNull(), type, TermsOf(std::move(operand)))
                            : builder.Apply("cast", kernel, type, TermsOf(std::move(operand)));
}

}  // namespace varve::engine
