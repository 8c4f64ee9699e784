#include "engine/lower/aggregation.h"

#include <duckdb/parser/expression/list.hpp>

#include "base/datetime.h"
#include "base/error.h"
#include "engine/functions/aggregate_call.h"
#include "engine/functions/collections.h"
#include "engine/functions/comparison.h"
#include "engine/lower/accumulation.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;
using analyzer::WindowFrame;
using duckdb::WindowBoundary;

std::string_view NameOf(const analyzer::Call& call) {
  return call.function->names.substr(0, call.function->names.find(' '));
}

duckdb::OrderByNode OrderBy(const analyzer::SortKey& key, Parsed expression) {
  return {key.descending ? duckdb::OrderType::DESCENDING : duckdb::OrderType::ASCENDING,
          key.nulls_first ? duckdb::OrderByNullType::NULLS_FIRST : duckdb::OrderByNullType::NULLS_LAST,
          std::move(expression)};
}

/// What a call is the same in, under GROUP BY and under OVER.
class Call : public AggregateInvocation {
 public:
  Call(ExpressionLowering& expressions, const analyzer::AggregateCall& call, const Type& type)
      : AggregateInvocation(expressions.connection(), NameOf(call.call), expressions.LowerEach(call.call.arguments),
                            type),
        expressions_(expressions),
        call_(call) {
    distinct = call.distinct;
  }

  Parsed Lower() {
    return expressions_.Embed(static_cast<const Definition&>(*call_.call.function->implementation).Lower(*this));
  }

 protected:
  ~Call() = default;

  Term OverAccumulators(Accumulation::Maker make, std::optional<size_t> nullable) override {
    CallSite site{{}, result, {}, statement()};
    std::ranges::transform(arguments, std::back_inserter(site.arguments), &Term::type);
    // DuckDB would drop repeats by their keys, and pass on the keys in place of the values.
    const bool drops_repeats = distinct && !std::ranges::all_of(site.arguments, IsOrderedAlike);
    distinct = distinct && !drops_repeats;
    arguments.insert(arguments.begin(),
                     PrepareAccumulation(connection(), {make, nullable, drops_repeats, std::move(site)}));
    return Over(kAccumulateFunction, result, std::move(arguments));
  }

  duckdb::vector<Parsed> EmbedInputs(Terms inputs) {
    duckdb::vector<Parsed> parsed;
    for (Term& input : inputs) {
      parsed.push_back(expressions_.Embed(distinct ? GroupingKey(*this, std::move(input)) : std::move(input)));
    }
    return parsed;
  }

  Parsed Filter() { return call_.filter ? expressions_.Embed(expressions_.LowerCondition(*call_.filter)) : nullptr; }

  ExpressionLowering& expressions_;
  const analyzer::AggregateCall& call_;
};

class GroupedCall final : public Call {
 public:
  using Call::Call;

  Term Over(std::string_view function, const Type& type, Terms inputs) override {
    auto order = duckdb::make_uniq<duckdb::OrderModifier>();
    if (function == "list" || function == "any_value" || function == kAccumulateFunction ||
        function.starts_with("arg_")) {
      order->orders = LowerSortKeys(expressions_, call_.order);
    }
    return expressions_.Input(
        type, duckdb::make_uniq<duckdb::FunctionExpression>(
                  duckdb::Identifier(function), EmbedInputs(std::move(inputs)), Filter(), std::move(order), distinct));
  }
};

WindowBoundary BoundaryOf(WindowFrame::Unit unit, WindowFrame::Bound bound) {
  using enum WindowBoundary;
  constexpr std::array<std::array<WindowBoundary, 5>, 3> kByUnitAndBound{{
      {UNBOUNDED_PRECEDING, EXPR_PRECEDING_ROWS, CURRENT_ROW_ROWS, EXPR_FOLLOWING_ROWS, UNBOUNDED_FOLLOWING},
      {UNBOUNDED_PRECEDING, EXPR_PRECEDING_RANGE, CURRENT_ROW_RANGE, EXPR_FOLLOWING_RANGE, UNBOUNDED_FOLLOWING},
      {UNBOUNDED_PRECEDING, EXPR_PRECEDING_GROUPS, CURRENT_ROW_GROUPS, EXPR_FOLLOWING_GROUPS, UNBOUNDED_FOLLOWING},
  }};
  return kByUnitAndBound.at(std::to_underlying(unit)).at(std::to_underlying(bound));
}

Value CheckedOffset(const Value* offset) {
  const auto is_negative = []<typename T>(const T& number) {
    if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, double> || std::is_same_v<T, Int128>) {
      return !(number >= 0);
    }
    return false;
  };
  if (offset == nullptr || std::visit(is_negative, *offset)) {
    Fail(ErrorKind::kInvalidWindowFrame, "Window frame offset value must not be negative or null");
  }
  return *offset;
}

/// A date, time or timestamp as picoseconds, or an interval of days and seconds.
Term InPicoseconds(Builder& builder, Term term) {
  static const Kernel picoseconds([](const CallSite& site) {
    const Type& type = site.arguments[0];
    const Int128 unit = type.kind == TypeKind::kDate                ? Int128{kPicosPerSecond} * kSecondsPerDay
                        : type.kind == TypeKind::kIntervalDaySecond ? kPicosPerMilli
                                                                    : kPicosPerMicro;
    return [unit, wide = type.IsWide()](Int128 value) { return wide ? value >> 16 : value * unit; };
  });
  return builder.Apply("picoseconds", picoseconds.NeverFails(), Type::Decimal(kMaxDecimalPrecision, 0),
                       TermsOf(std::move(term)));
}

/// A date or timestamp as one that DuckDB can add months to.
Term AsPlainTimestamp(Builder& builder, Term term) {
  if (term.type().IsWide() || term.type().kind == TypeKind::kTime) {
    Fail(ErrorKind::kNotSupported, "A RANGE frame of months is not supported on {}", term.type().ToString());
  }
  if (term.type().kind != TypeKind::kTimestampWithZone) {
    return term;
  }
  static const Kernel same([](int64_t micros) { return micros; });
  return builder.Apply("in_utc", same.NeverFails(), Type::Timestamp(6), TermsOf(std::move(term)));
}

class WindowedCall final : public Call {
 public:
  WindowedCall(ExpressionLowering& expressions, const analyzer::WindowCall& window, const Type& type)
      : Call(expressions, window.aggregate, type), window_(window) {}

  Term Over(std::string_view function, const Type& type, Terms inputs) override {
    auto window = duckdb::make_uniq<duckdb::WindowExpression>("", "", std::string(function));
    for (Parsed& input : EmbedInputs(std::move(inputs))) {
      window->GetArgumentsMutable().emplace_back(std::move(input));
    }
    for (const analyzer::ExpressionPtr& key : window_.partition) {
      window->PartitionsMutable().push_back(expressions_.Embed(GroupingKey(*this, expressions_.Lower(*key))));
    }
    window->OrderByMutable() = Order();
    window->ArgOrdersMutable() = LowerSortKeys(expressions_, call_.order);
    window->FilterMutable() = Filter();
    window->DistinctMutable() = distinct;
    window->HasIgnoreNullsMutable() = window->IgnoreNullsMutable() = window_.ignore_nulls;
    const WindowFrame& frame = window_.frame;
    window->WindowStartMutable() = BoundaryOf(frame.unit, frame.start);
    window->WindowEndMutable() = BoundaryOf(frame.unit, frame.end);
    window->StartExprMutable() = Offset(frame.start_offset);
    window->EndExprMutable() = Offset(frame.end_offset);
    return expressions_.Input(type, std::move(window));
  }

 private:
  bool HasOffsetOf(TypeKind kind) const {
    const auto is_of_kind = [kind](const analyzer::ExpressionPtr& offset) {
      return offset && offset->type.kind == kind;
    };
    return is_of_kind(window_.frame.start_offset) || is_of_kind(window_.frame.end_offset);
  }

  duckdb::vector<duckdb::OrderByNode> Order() {
    const bool by_months = HasOffsetOf(TypeKind::kIntervalYearMonth);
    if ((!by_months && !HasOffsetOf(TypeKind::kIntervalDaySecond)) || SortsByInterval()) {
      return LowerSortKeys(expressions_, window_.order);
    }
    Term key = (by_months ? AsPlainTimestamp : InPicoseconds)(*this, expressions_.Lower(*window_.order[0].expression));
    duckdb::vector<duckdb::OrderByNode> order;
    order.push_back(OrderBy(window_.order[0], expressions_.Embed(std::move(key))));
    return order;
  }

  bool SortsByInterval() const {
    const TypeKind kind = window_.order[0].expression->type.kind;
    return kind == TypeKind::kIntervalYearMonth || kind == TypeKind::kIntervalDaySecond;
  }

  Parsed Offset(const analyzer::ExpressionPtr& expression) {
    if (expression == nullptr) {
      return nullptr;
    }
    static const Kernel checked([](const Value* offset) { return CheckedOffset(offset); });
    Term offset = Apply("offset", checked, expression->type, TermsOf(expressions_.Lower(*expression)));
    const bool in_months = expression->type.kind == TypeKind::kIntervalYearMonth;
    if ((!in_months && expression->type.kind != TypeKind::kIntervalDaySecond) || SortsByInterval()) {
      return expressions_.Embed(std::move(offset));
    }
    if (HasOffsetOf(TypeKind::kIntervalYearMonth)) {
      return ParsedCall(in_months ? "to_months" : "to_milliseconds", expressions_.Embed(std::move(offset)));
    }
    return expressions_.Embed(InPicoseconds(*this, std::move(offset)));
  }

  const analyzer::WindowCall& window_;
};

duckdb::GroupingSet ToGroupingSet(std::span<const size_t> keys) {
  duckdb::GroupingSet set;
  for (const size_t key : keys) {
    set.emplace(key);
  }
  return set;
}

/// Any of the values that a group's key stands for, or NULL in a grouping set that lacks the key.
Parsed Representative(ExpressionLowering& expressions, const Term& value, const Parsed& key) {
  const Type& type = value.type();
  Term any = expressions.Input(type, ParsedCall("any_value", expressions.Embed(value)));
  Term is_absent = expressions.IsNull(expressions.Input(type, key->Copy()));
  return expressions.Embed(expressions.If(std::move(is_absent), {type, Value()}, std::move(any)));
}

}  // namespace

duckdb::vector<Parsed> LowerAggregate(ExpressionLowering& expressions, const analyzer::Aggregate& aggregate,
                                      const Terms& keys, std::span<const analyzer::Column> columns,
                                      duckdb::SelectNode& select) {
  duckdb::vector<Parsed> values;
  auto& groups = select.groups.group_expressions;
  duckdb::GroupingSet all_keys;
  for (const Term& key : keys) {
    all_keys.emplace(groups.size());
    groups.push_back(expressions.Embed(GroupingKey(expressions, key)));
    values.push_back(NeedsKey(key.type()) ? Representative(expressions, key, groups.back()) : groups.back()->Copy());
  }
  for (const std::vector<size_t>& set : aggregate.grouping_sets) {
    select.groups.grouping_sets.push_back(ToGroupingSet(set));
  }
  if (aggregate.grouping_sets.empty()) {
    select.groups.grouping_sets.push_back(std::move(all_keys));
  }
  for (const analyzer::AggregateCall& call : aggregate.calls) {
    values.push_back(GroupedCall(expressions, call, columns[values.size()].type).Lower());
  }
  for (const std::vector<size_t>& arguments : aggregate.groupings) {
    auto grouping = duckdb::make_uniq<duckdb::OperatorExpression>(duckdb::ExpressionType::GROUPING_FUNCTION);
    for (const size_t key : arguments) {
      grouping->GetChildrenMutable().push_back(groups[key]->Copy());
    }
    values.push_back(expressions.Embed(expressions.Input(columns[values.size()].type, std::move(grouping))));
  }
  return values;
}

Parsed LowerWindowCall(ExpressionLowering& expressions, const analyzer::WindowCall& call, const Type& type) {
  return WindowedCall(expressions, call, type).Lower();
}

duckdb::vector<duckdb::OrderByNode> LowerSortKeys(ExpressionLowering& expressions,
                                                  std::span<const analyzer::SortKey> keys) {
  duckdb::vector<duckdb::OrderByNode> order;
  for (const analyzer::SortKey& key : keys) {
    order.push_back(OrderBy(key, expressions.Embed(SortingKey(expressions, expressions.Lower(*key.expression)))));
  }
  return order;
}

}  // namespace varve::engine
