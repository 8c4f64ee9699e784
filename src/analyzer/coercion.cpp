#include "analyzer/coercion.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "analyzer/literals.h"
#include "analyzer/parameter_types.h"
#include "analyzer/plan_walk.h"
#include "analyzer/type_rules.h"
#include "base/number_text.h"

namespace varve::analyzer {
namespace {

using enum TypeKind;

/// By Comparison.
constexpr std::array<std::string_view, 7> kComparisonSymbols = {"=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM"};

std::optional<Value> FoldCast(const Value& value, const Type& from, const Type& to) {
  // A double holds up to 15 digits exactly, so every way to divide them by a power of ten gives the nearest double.
  constexpr int kExactDigits = 15;
  if (!value.is_null() && from.kind == kDecimal && from.precision <= kExactDigits && to.kind == kDouble) {
    return DecimalToDouble(value.unscaled(), from.scale);
  }
  return ConvertExactly(value, from, to);
}

void ReadTextsAsMoments(Expressions& operands, Position position) {
  const auto moment = std::ranges::find_if(
      operands, [](const ExpressionPtr& operand) { return HasDate(operand->type) || IsTimeOfDay(operand->type); });
  if (moment != operands.end()) {
    const Type wanted = (*moment)->type;
    for (ExpressionPtr& operand : operands) {
      operand = ReadTextAs(operand, wanted, position);
    }
  }
}

void CoerceAll(Expressions& operands, const Type& type) {
  for (ExpressionPtr& operand : operands) {
    operand = Coerce(operand, type);
  }
}

/// Whether the cast keeps values apart and in order.
bool IsLossless(const Type& from, const Type& to) {
  if (to.kind == kDouble) {
    return from.kind == kReal || (IsInteger(from) && from.kind != kBigint);
  }
  return (IsExactNumber(from) && IsExactNumber(to)) || (from.kind == kDate && to.kind == kTimestamp) ||
         (from.kind == to.kind && !IsNested(from));
}

/// Converts the literals to the type of the first operand that is none, if that is exact and all others have that type.
bool NarrowLiterals(Expressions& operands, const Type& common) {
  const auto first = std::ranges::find_if(operands, [](const auto& operand) { return !LiteralValue(*operand); });
  if (first == operands.end() || (*first)->type == common) {
    return false;
  }
  const Type narrow = (*first)->type;
  if (!IsLossless(narrow, common) || (narrow.kind == kTimestampWithZone && !narrow.utc)) {
    return false;
  }
  Expressions narrowed;
  for (const ExpressionPtr& operand : operands) {
    if (operand->type == narrow) {
      narrowed.push_back(operand);
      continue;
    }
    const ExpressionPtr widened = Coerce(operand, common);
    const Value* literal = LiteralValue(*widened);
    std::optional<Value> value = literal != nullptr ? ConvertExactly(*literal, common, narrow) : std::nullopt;
    if (!value) {
      return false;
    }
    narrowed.push_back(MakeLiteral(narrow, std::move(*value)));
  }
  operands = std::move(narrowed);
  return true;
}

bool OnlyConstantsAreZoned(const Expressions& operands) {
  return std::ranges::all_of(operands, [](const ExpressionPtr& operand) {
    return operand->type.kind != kTimestampWithZone || IsConstant(*operand);
  });
}

}  // namespace

ExpressionPtr Coerce(const ExpressionPtr& expression, const Type& type, Cast::Mode mode) {
  if (expression->type == type) {
    return expression;
  }
  if (const Value* literal = LiteralValue(*expression)) {
    ParameterTypes::Note(expression, type);
    if (std::optional<Value> value = FoldCast(*literal, expression->type, type)) {
      return MakeLiteral(type, std::move(*value));
    }
  }
  return MakeExpression(type, Cast{expression, mode});
}

ExpressionPtr CoerceToBoolean(const ExpressionPtr& expression, std::string_view what, Position position) {
  if (!CanCoerce(expression->type, {kBoolean})) {
    Fail(ErrorKind::kTypeMismatch, position, "{} must evaluate to a boolean: actual type {}", what,
         expression->type.ToString());
  }
  return Coerce(expression, {kBoolean});
}

ExpressionPtr CoerceForStore(const ExpressionPtr& expression, const Type& column, Position position) {
  if (expression->type == column) {
    return expression;
  }
  const ExpressionPtr value = ReadTextAs(expression, column, position);
  return CommonSupertype(value->type, column) ? Coerce(value, column, Cast::Mode::kStore) : nullptr;
}

Type Unify(Expressions& operands, std::string_view what, Position position) {
  ReadTextsAsMoments(operands, position);
  Type common;
  for (const ExpressionPtr& operand : operands) {
    if (operand->type == common) {
      continue;
    }
    std::optional<Type> wider = CommonSupertype(common, operand->type);
    if (!wider) {
      Fail(ErrorKind::kTypeMismatch, position, "All {} must have a common type, but {} and {} have none", what,
           common.ToString(), operand->type.ToString());
    }
    common = std::move(*wider);
  }
  CoerceAll(operands, common);
  return common;
}

Type ComparisonType(Type common) {
  common.utc = common.kind == kTimestampWithZone;
  return common;
}

Type CheckComparable(const Type& left, Comparison comparison, const Type& right, Position position) {
  const bool orders = comparison >= Comparison::kLess && comparison <= Comparison::kGreaterOrEqual;
  std::optional<Type> common = CommonSupertype(left, right);
  if (!common || (orders && !IsOrderable(*common))) {
    Fail(ErrorKind::kTypeMismatch, position, "Cannot apply operator: {} {} {}", left.ToString(),
         kComparisonSymbols[std::to_underlying(comparison)], right.ToString());
  }
  return std::move(*common);
}

void UnifyForComparison(Expressions& operands, Comparison comparison, const SessionFacts& facts, Position position) {
  ReadTextsAsMoments(operands, position);
  Type common = operands.front()->type;
  for (size_t i = 1; i < operands.size(); ++i) {
    common = CheckComparable(common, comparison, operands[i]->type, position);
  }
  common = ComparisonType(std::move(common));
  if (common.utc && facts.time_zone == "UTC" && OnlyConstantsAreZoned(operands)) {
    // The session's clocks show UTC, so the zoned constants may as well be local.
    for (ExpressionPtr& operand : operands) {
      if (operand->type.kind == kTimestampWithZone) {
        const int precision = operand->type.precision;
        operand = Coerce(operand, Type::TimestampInUtc(precision));
        const Value* literal = LiteralValue(*operand);
        const Type local = Type::Timestamp(precision);
        operand = literal != nullptr ? MakeLiteral(local, *literal) : Coerce(operand, local);
      }
    }
    common = Type::Timestamp(common.precision);
  }
  if (!NarrowLiterals(operands, common)) {
    CoerceAll(operands, common);
  }
}

}  // namespace varve::analyzer
