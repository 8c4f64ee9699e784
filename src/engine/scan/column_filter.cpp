#include "engine/scan/column_filter.h"

#include <duckdb/planner/expression/bound_between_expression.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <duckdb/storage/table/column_segment.hpp>

#include "engine/types.h"

namespace varve::engine {
namespace {

using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using duckdb::Vector;

/// The values for which `left comparison right` holds, if those are the column and a constant.
std::optional<Interval> IntervalOf(ExpressionType comparison, const Expression& left, const Expression& right) {
  if (left.GetExpressionClass() != ExpressionClass::BOUND_REF ||
      right.GetExpressionClass() != ExpressionClass::BOUND_CONSTANT || !IsPackable(left.GetReturnType()) ||
      left.GetReturnType() != right.GetReturnType()) {
    return std::nullopt;
  }
  const Value constant = FromDuckValue(right.Cast<duckdb::BoundConstantExpression>().GetValue());
  if (constant.is_null()) {
    return std::nullopt;
  }
  const bool is_decimal = left.GetReturnType().id() == duckdb::LogicalTypeId::DECIMAL;
  const int64_t bound = is_decimal ? static_cast<int64_t>(constant.unscaled()) : constant.integer();
  switch (comparison) {
    case ExpressionType::COMPARE_EQUAL:
      return Interval{bound, bound};
    case ExpressionType::COMPARE_LESSTHANOREQUALTO:
      return Interval{.greatest = bound};
    case ExpressionType::COMPARE_GREATERTHANOREQUALTO:
      return Interval{.least = bound};
    case ExpressionType::COMPARE_LESSTHAN:
      return bound > INT64_MIN ? std::optional(Interval{.greatest = bound - 1}) : std::nullopt;
    case ExpressionType::COMPARE_GREATERTHAN:
      return bound < INT64_MAX ? std::optional(Interval{.least = bound + 1}) : std::nullopt;
    default:
      return std::nullopt;
  }
}

/// False if there is no `bounds`.
bool Narrow(std::optional<Interval>& interval, std::optional<Interval> bounds) {
  if (bounds) {
    const Interval before = interval.value_or(Interval{});
    interval = {std::max(before.least, bounds->least), std::min(before.greatest, bounds->greatest)};
  }
  return bounds.has_value();
}

void Run(duckdb::TableFilterState& state, Vector values, Selection& rows) {
  duckdb::SelectionVector passing;
  duckdb::idx_t count = rows.size();
  duckdb::ColumnSegment::FilterSelection(passing, values, state, rows.size(), count);
  rows.KeepAt(passing, count);
}

}  // namespace

ColumnFilter::ColumnFilter(duckdb::ClientContext& client, size_t column, const duckdb::ExpressionFilter& filter,
                           std::optional<Interval> bounds)
    : column_(column), whole_(duckdb::TableFilterState::Initialize(client, filter)) {
  auto rest = duckdb::make_uniq<duckdb::BoundConjunctionExpression>(ExpressionType::CONJUNCTION_AND);
  Conditions& conditions = rest->GetChildrenMutable();
  Split(*filter.expr, bounds, conditions);
  if (interval_ && !conditions.empty()) {
    rest_ = duckdb::make_uniq<duckdb::ExpressionFilter>(conditions.size() == 1 ? std::move(conditions[0])
                                                                               : std::move(rest));
    rest_state_ = duckdb::TableFilterState::Initialize(client, *rest_);
  }
}

/// Narrows the interval and the keys by what the condition implies, and adds to `rest` the parts that say more than
/// that.
void ColumnFilter::Split(const Expression& condition, std::optional<Interval> bounds, Conditions& rest) {
  using Between = duckdb::BoundBetweenExpression;
  if (condition.GetExpressionType() == ExpressionType::CONJUNCTION_AND) {
    for (const auto& child : condition.Cast<duckdb::BoundConjunctionExpression>().GetChildren()) {
      Split(*child, bounds, rest);
    }
    return;
  }
  if (std::optional<JoinKeys> keys = bounds ? JoinKeys::Of(condition, *bounds) : std::nullopt) {
    Narrow(interval_, keys->interval);
    if (!keys->bits.empty()) {
      keys_.push_back(*std::move(keys));
    }
    return;
  }
  bool is_interval = false;
  if (condition.GetExpressionClass() == ExpressionClass::BOUND_FUNCTION) {
    const auto& call = condition.Cast<duckdb::BoundFunctionExpression>();
    const auto& arguments = call.GetChildren();
    if (duckdb::BoundComparisonExpression::IsComparison(call)) {
      is_interval = Narrow(interval_, IntervalOf(call.GetExpressionType(), *arguments[0], *arguments[1]));
    } else if (call.GetExpressionType() == ExpressionType::COMPARE_BETWEEN) {
      const Expression& input = Between::Input(call);
      is_interval =
          Narrow(interval_, IntervalOf(Between::LowerComparisonType(call), input, Between::LowerBound(call))) &&
          Narrow(interval_, IntervalOf(Between::UpperComparisonType(call), input, Between::UpperBound(call)));
    } else if (const auto optional = duckdb::ExpressionFilter::GetOptionalFilterChild(call);
               optional && arguments.size() == 1 && arguments[0]->GetExpressionClass() == ExpressionClass::BOUND_REF) {
      Conditions inner;
      Split(*optional, bounds, inner);
      is_interval = inner.empty();
    }
  }
  if (!is_interval) {
    rest.push_back(condition.Copy());
  }
}

void ColumnFilter::Apply(Vector values, Selection& rows) { Run(*whole_, std::move(values), rows); }

void ColumnFilter::ApplyInterval(const DecodedColumn& column, Selection& rows) const {
  column.packed.value().KeepWithin(interval_.value(), rows);
  column.DropNulls(rows);
}

void ColumnFilter::ApplyRest(const DecodedColumn& column, Selection& rows) {
  if (interval_) {
    for (const JoinKeys& keys : keys_) {
      column.packed.value().KeepListed(keys.bits.data(), keys.first, rows);
    }
    if (rest_state_ && !rows.empty()) {
      Run(*rest_state_, column.Read(rows), rows);
    }
  } else if (column.dictionary && !can_throw()) {
    ApplyToCodes(column, rows);
  } else {
    Apply(column.Read(rows), rows);
  }
}

void ColumnFilter::ApplyToCodes(const DecodedColumn& column, Selection& rows) {
  if (column.dictionary != dictionary_) {
    const Vector& entries = column.dictionary->data;
    passes_.assign(entries.size(), 0);
    Selection passing;
    for (size_t first = 0; first < entries.size(); first += Selection::kCapacity) {
      passing.SelectRange(first, std::min(Selection::kCapacity, entries.size() - first));
      Apply(Vector(entries, first, first + passing.size()), passing);
      passing.ForEach([this](size_t /*index*/, size_t code) { passes_[code] = 1; });
    }
    dictionary_ = column.dictionary;
  }
  const PackedIntegers& codes = column.packed.value();
  codes.KeepFlagged(&passes_[codes.whole().least], rows);
}

}  // namespace varve::engine
