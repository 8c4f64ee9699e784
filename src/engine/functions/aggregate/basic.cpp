// The aggregates that count, add up and pick values. Nearly all run as DuckDB's own.

#include <cmath>

#include "base/error.h"
#include "base/number_text.h"
#include "engine/functions/aggregate_call.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/collections.h"
#include "engine/functions/families.h"
#include "engine/functions/floating_parts.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

const Type kBigint{TypeKind::kBigint};
const Type kDouble{TypeKind::kDouble};

Term LowerCountIf(AggregateInvocation& call) {
  const Type type = call.arguments[0].type();
  return call.Over("count", kBigint, TermsOf(call.If(call.Take(0), {type, Value(true)}, {type, Value()})));
}

/// DuckDB adds integers and decimals in 128 bits.
Term WideSum(AggregateInvocation& call, Term term) {
  const Type type = Type::Decimal(kMaxDecimalPrecision, term.type().scale);
  return call.Over("sum", type, TermsOf(std::move(term)));
}

Term LowerExactSum(AggregateInvocation& call) {
  static const Kernel checked([](Int128 sum) { return sum; });
  // No table has the rows that would take a sum of fewer digits beyond 38.
  constexpr int kSafePrecision = 25;
  const Type type = call.arguments[0].type();
  Term sum = WideSum(call, call.Take(0));
  if (type.kind == TypeKind::kDecimal && type.precision <= kSafePrecision) {
    return sum;
  }
  // The kernel's result is checked against its type, and intervals of months have the range of an integer.
  const Type range = type.kind == TypeKind::kIntervalYearMonth ? Type{TypeKind::kInteger} : call.result;
  return call.Convert(call.Apply("checked", checked, range, TermsOf(std::move(sum))), call.result);
}

/// DuckDB's function of the call's name, computed in doubles.
Term InDoubles(AggregateInvocation& call) {
  return call.Over(call.name, kDouble, TermsOf(call.Convert(call.Take(0), kDouble)));
}

Term LowerOfReals(AggregateInvocation& call) {
  static const Kernel to_real([](double value) { return value; });
  return call.Apply("to_real", to_real.NeverFails(), call.result, TermsOf(InDoubles(call)));
}

Term LowerIntervalAverage(AggregateInvocation& call) {
  static const Kernel round([](double value) { return static_cast<int64_t>(std::floor(value + 0.5)); });
  return call.Apply("round", round.NeverFails(), call.result, TermsOf(InDoubles(call)));
}

/// The average of decimals whose sum may not fit 128 bits. Their upper and lower halves are added apart.
struct WideAverage {
  void Add(std::span<const Value> row, const CallSite& site) {
    const Int128 value = row[0].unscaled();
    Merge({value >> 64, static_cast<uint64_t>(value), 1}, site);
  }

  void Merge(const WideAverage& later, const CallSite& /*site*/) {
    upper += later.upper;
    lower += later.lower;
    count += later.count;
  }

  Value Finish(const CallSite& /*site*/) const {
    const Int128 rest = (FloorMod(upper, count) << 64) + lower;
    const Int128 floor = (FloorDiv(upper, count) << 64) + (rest / count);
    const Int128 twice_remainder = 2 * (rest % count);
    return floor + (twice_remainder > count || (twice_remainder == count && floor >= 0) ? 1 : 0);
  }

  Int128 upper = 0;
  Int128 lower = 0;
  int64_t count = 0;
};

Term LowerDecimalAverage(AggregateInvocation& call) {
  constexpr int kSafePrecision = 28;
  if (call.result.precision > kSafePrecision) {
    return call.Accumulate<WideAverage>();
  }
  static const Kernel divide([](Int128 sum, int64_t count) { return DivideRounding(sum, count); });
  Term sum = WideSum(call, call.arguments[0]);
  Term count = call.Over("count", kBigint, std::move(call.arguments));
  return call.Apply("divide", divide.NeverFails(), call.result, TermsOf(std::move(sum), std::move(count)));
}

/// The first argument in the first row whose last argument is the greatest, or the least.
template <bool kGreatest>
struct Best {
  void Add(std::span<const Value> row, const CallSite& site) {
    if (key.is_null() || Outranks(site.arguments.back(), row.back(), key, kGreatest)) {
      value = row.front();
      key = row.back();
    }
  }

  void Merge(const Best& later, const CallSite& site) { Add(std::array{later.value, later.key}, site); }
  Value Finish(const CallSite& /*site*/) const { return value; }
  size_t HeldBytes() const { return engine::HeldBytes(value) + engine::HeldBytes(key); }

  Value value;
  Value key;
};

/// NaN is DuckDB's greatest number, but is never what `max` picks. So the greatest is found as the least of the
/// negated.
Term Negated(Builder& builder, Term term) {
  const Type type = term.type();
  return builder.Builtin("-", type, TermsOf(std::move(term)));
}

template <bool kGreatest>
Term LowerExtreme(AggregateInvocation& call) {
  call.distinct = false;
  if (!IsOrderedAlike(call.result)) {
    return call.Accumulate<Best<kGreatest>>();
  }
  if (kGreatest && IsFloating(call.result)) {
    return Negated(call, call.Over("min", call.result, TermsOf(Negated(call, call.Take(0)))));
  }
  return call.Over(kGreatest ? "max" : "min", call.result, std::move(call.arguments));
}

/// Whether DuckDB's arg_min and arg_max take the type as it is.
bool SuitsArgMin(const Term& term) {
  using enum TypeKind;
  constexpr std::array kKinds{kInteger, kBigint, kDouble, kVarchar, kDate, kTimestamp, kTimestampWithZone};
  return std::ranges::contains(kKinds, term.type().kind) && !term.type().IsWide();
}

template <bool kGreatest>
Term LowerExtremeBy(AggregateInvocation& call) {
  call.distinct = false;
  if (!std::ranges::all_of(call.arguments, SuitsArgMin)) {
    return call.Accumulate<Best<kGreatest>>(0);
  }
  const bool negate = kGreatest && IsFloating(call.arguments[1].type());
  if (negate) {
    call.arguments[1] = Negated(call, call.Take(1));
  }
  return call.Over(kGreatest && !negate ? "arg_max_null" : "arg_min_null", call.result, std::move(call.arguments));
}

Term LowerArbitrary(AggregateInvocation& call) {
  call.distinct = false;
  Term any = call.Over("any_value", TypeOfBits(call.result), TermsOf(PartsToBits(call, call.Take(0))));
  return PartsFromBits(call, std::move(any), call.result);
}

void AddSums(FunctionList& list) {
  constexpr std::string_view kSum = "The sum of the values";
  constexpr std::string_view kAverage = "The arithmetic mean of the values";
  AddAggregate(list, "sum", "(bigint) -> bigint", kSum, LowerExactSum);
  AddAggregate(list, "sum", "(decimal(p, s)) -> decimal(38, s)", kSum, LowerExactSum);
  AddAggregate(list, "sum", "(real) -> real", kSum, LowerOfReals);
  AddAggregate(list, "sum", "(double) -> double", kSum, InDoubles);
  AddAggregate(list, "avg", "(bigint) -> double", kAverage, InDoubles);
  AddAggregate(list, "avg", "(decimal(p, s)) -> decimal(p, s)", kAverage, LowerDecimalAverage);
  AddAggregate(list, "avg", "(real) -> real", kAverage, LowerOfReals);
  AddAggregate(list, "avg", "(double) -> double", kAverage, InDoubles);
  for (const std::string_view signature :
       {"(interval day to second) -> interval day to second", "(interval year to month) -> interval year to month"}) {
    AddAggregate(list, "sum", signature, kSum, LowerExactSum);
    AddAggregate(list, "avg", signature, kAverage, LowerIntervalAverage);
  }
}

}  // namespace

void AddAggregateFunctions(FunctionList& list) {
  AddAggregate(list, "count", "() -> bigint", "The number of rows", Builtin{"count_star"});
  AddAggregate(list, "count", "(T) -> bigint", "The number of values that are not NULL", Builtin{"count"});
  AddAggregate(list, "count_if", "(boolean) -> bigint", "The number of true values", LowerCountIf);
  AddSums(list);
  AddAggregate(list, "min", "(T:orderable) -> T", "The least value", LowerExtreme<false>);
  AddAggregate(list, "max", "(T:orderable) -> T", "The greatest value", LowerExtreme<true>);
  AddAggregate(list, "min_by", "(V, K:orderable) -> V", "The value with the least key", LowerExtremeBy<false>);
  AddAggregate(list, "max_by", "(V, K:orderable) -> V", "The value with the greatest key", LowerExtremeBy<true>);
  AddAggregate(list, "any_value arbitrary", "(T) -> T", "Any value that is not NULL", LowerArbitrary);
  AddAggregate(list, "bool_and every", "(boolean) -> boolean", "Whether every value is true", Builtin{"bool_and"});
  AddAggregate(list, "bool_or", "(boolean) -> boolean", "Whether some value is true", Builtin{"bool_or"});
  AddAggregate(list, "bitwise_and_agg", "(bigint) -> bigint", "The bits that every value has", Builtin{"bit_and"});
  AddAggregate(list, "bitwise_or_agg", "(bigint) -> bigint", "The bits that some value has", Builtin{"bit_or"});
  AddCollectingAggregates(list);
  AddApproximateAggregates(list);
  AddChecksum(list);
}

}  // namespace varve::engine
