#include "engine/scan/pruning.h"

#include <duckdb/planner/expression/bound_between_expression.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <optional>

#include "engine/functions/constant_list.h"
#include "engine/types.h"
#include "iceberg/file_filter.h"
#include "iceberg/values.h"

namespace varve::engine {
namespace {

using duckdb::BoundFunctionExpression;
using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using iceberg::Field;
using iceberg::Operator;
using iceberg::Predicate;

/// The column that the expression is.
const Field* FieldOf(const Expression& expression, const FieldFinder& find) {
  const ExpressionClass kind = expression.GetExpressionClass();
  return kind == ExpressionClass::BOUND_REF || kind == ExpressionClass::BOUND_COLUMN_REF ? find(expression) : nullptr;
}

/// True unless `subject` is a primitive field and the operands are constants of its very type.
Predicate Test(Operator op, const Expression& subject, std::span<const Expression* const> operands,
               const FieldFinder& find) {
  const Field* field = FieldOf(subject, find);
  if (field == nullptr || field->type.is_nested()) {
    return Predicate::True();
  }
  std::vector<Value> values;
  for (const Expression* operand : operands) {
    if (operand->GetExpressionClass() != ExpressionClass::BOUND_CONSTANT ||
        operand->GetReturnType() != subject.GetReturnType()) {
      return Predicate::True();
    }
    if (iceberg::IsNan(
            values.emplace_back(FromDuckValue(operand->Cast<duckdb::BoundConstantExpression>().GetValue())))) {
      return Predicate::True();
    }
  }
  return Predicate::Test(op, *field, std::move(values));
}

std::optional<Operator> ToOperator(ExpressionType comparison) {
  switch (comparison) {
    case ExpressionType::COMPARE_EQUAL:
      return Operator::kEqual;
    case ExpressionType::COMPARE_NOTEQUAL:
      return Operator::kNotEqual;
    case ExpressionType::COMPARE_LESSTHAN:
      return Operator::kLess;
    case ExpressionType::COMPARE_LESSTHANOREQUALTO:
      return Operator::kLessOrEqual;
    case ExpressionType::COMPARE_GREATERTHAN:
      return Operator::kGreater;
    case ExpressionType::COMPARE_GREATERTHANOREQUALTO:
      return Operator::kGreaterOrEqual;
    case ExpressionType::COMPARE_IN:
      return Operator::kIn;
    case ExpressionType::COMPARE_NOT_IN:
      return Operator::kNotIn;
    case ExpressionType::OPERATOR_IS_NULL:
      return Operator::kIsNull;
    case ExpressionType::OPERATOR_IS_NOT_NULL:
      return Operator::kNotNull;
    default:
      return std::nullopt;
  }
}

Predicate Compare(ExpressionType comparison, const Expression& left, const Expression& right, const FieldFinder& find) {
  if (!ToOperator(comparison)) {
    return Predicate::True();
  }
  const bool flip = left.GetExpressionClass() == ExpressionClass::BOUND_CONSTANT;
  const Expression* constant = flip ? &left : &right;
  return Test(*ToOperator(flip ? duckdb::FlipComparisonExpression(comparison) : comparison), flip ? right : left,
              {&constant, 1}, find);
}

/// True unless `call` tests a field against a constant list.
Predicate FromList(Operator op, const Expression& call, const FieldFinder& find) {
  const std::vector<Value>* items = ConstantListOf(call);
  const Field* field =
      items == nullptr ? nullptr : FieldOf(*call.Cast<BoundFunctionExpression>().GetChildren()[0], find);
  return field == nullptr ? Predicate::True() : Predicate::Test(op, *field, *items);
}

Predicate FromFunction(const BoundFunctionExpression& call, const FieldFinder& find) {
  using Between = duckdb::BoundBetweenExpression;
  const auto& arguments = call.GetChildren();
  if (duckdb::BoundComparisonExpression::IsComparison(call)) {
    return Compare(call.GetExpressionType(), *arguments[0], *arguments[1], find);
  }
  if (call.GetExpressionType() == ExpressionType::COMPARE_BETWEEN) {
    const Expression& input = Between::Input(call);
    return Predicate::And({Compare(Between::LowerComparisonType(call), input, Between::LowerBound(call), find),
                           Compare(Between::UpperComparisonType(call), input, Between::UpperBound(call), find)});
  }
  if (call.Function().GetName() == "prefix" || call.Function().GetName() == "starts_with") {
    const Expression* prefix = arguments[1].get();
    return Test(Operator::kStartsWith, *arguments[0], {&prefix, 1}, find);
  }
  // Joins offer their filters as optional ones, whose condition is about the same column as the wrapper.
  const auto optional = duckdb::ExpressionFilter::GetOptionalFilterChild(call);
  if (optional && arguments.size() == 1 && arguments[0]->GetExpressionClass() == ExpressionClass::BOUND_REF) {
    return ToPredicate(*optional, find);
  }
  return FromList(Operator::kIn, call, find);
}

Predicate FromOperator(const duckdb::BoundOperatorExpression& test, const FieldFinder& find) {
  if (test.GetExpressionType() == ExpressionType::OPERATOR_NOT) {
    return FromList(Operator::kNotIn, *test.GetChildren()[0], find);
  }
  const std::optional<Operator> op = ToOperator(test.GetExpressionType());
  if (!op) {
    return Predicate::True();
  }
  std::vector<const Expression*> operands;
  for (const auto& child : test.GetChildren()) {
    operands.push_back(child.get());
  }
  return Test(*op, *operands[0], std::span(operands).subspan(1), find);
}

duckdb::string_t ToStringT(const Value& value) {
  return {value.bytes().data(), static_cast<uint32_t>(value.bytes().size())};
}

}  // namespace

Predicate ToPredicate(const Expression& condition, const FieldFinder& find) {
  switch (condition.GetExpressionClass()) {
    case ExpressionClass::BOUND_CONJUNCTION: {
      std::vector<Predicate> children;
      for (const auto& child : condition.Cast<duckdb::BoundConjunctionExpression>().GetChildren()) {
        children.push_back(ToPredicate(*child, find));
      }
      return condition.GetExpressionType() == ExpressionType::CONJUNCTION_AND ? Predicate::And(std::move(children))
                                                                              : Predicate::Or(std::move(children));
    }
    case ExpressionClass::BOUND_FUNCTION:
      return FromFunction(condition.Cast<BoundFunctionExpression>(), find);
    case ExpressionClass::BOUND_OPERATOR:
      return FromOperator(condition.Cast<duckdb::BoundOperatorExpression>(), find);
    default: {
      const Field* flag = FieldOf(condition, find);
      return flag != nullptr ? Predicate::Test(Operator::kEqual, *flag, {Value(true)}) : Predicate::True();
    }
  }
}

std::vector<uint32_t> MatchingTasks(const iceberg::TableMetadata& table, std::span<const table::ScanTask> tasks,
                                    const Predicate& predicate) {
  std::map<int, iceberg::FileFilter> filters;
  std::vector<uint32_t> matching;
  std::vector<uint32_t> entries;
  for (uint32_t first = 0; first < tasks.size(); first += entries.size()) {
    const table::FileRef& file = tasks[first].file;
    entries.clear();
    for (size_t i = first; i < tasks.size() && tasks[i].file.manifest == file.manifest; ++i) {
      entries.push_back(tasks[i].file.index);
    }
    const auto filter = filters.try_emplace(file.spec_id(), predicate, table.SpecById(file.spec_id())).first;
    const std::vector<iceberg::Match> verdicts = filter->second.Judge(*file.manifest, entries);
    for (uint32_t i = 0; i < verdicts.size(); ++i) {
      if (verdicts[i] != iceberg::Match::kNone) {
        matching.push_back(first + i);
      }
    }
  }
  return matching;
}

duckdb::unique_ptr<duckdb::BaseStatistics> ColumnStatistics(std::span<const table::ScanTask> tasks, const Field& field,
                                                            const duckdb::LogicalType& type) {
  if (tasks.empty() || field.type.is_nested()) {
    return nullptr;
  }
  const table::ColumnSummary summary = table::SummarizeColumn(tasks, field);
  auto statistics = duckdb::BaseStatistics::CreateUnknown(type).ToUnique();
  if (summary.null_count == 0) {
    statistics->Set(duckdb::StatsInfo::CANNOT_HAVE_NULL_VALUES);
  }
  // Writers disagree on the order of UUIDs, and DuckDB's bounds do not tell -0.0 from 0.0.
  if (summary.lower.is_null() || field.type.is_floating() || field.type.id == iceberg::TypeId::kUuid) {
    return statistics;
  }
  if (type.InternalType() == duckdb::PhysicalType::VARCHAR) {
    duckdb::StringStats::SetMin(*statistics, ToStringT(summary.lower), duckdb::StringStatsType::TRUNCATED_STATS);
    duckdb::StringStats::SetMax(*statistics, ToStringT(summary.upper), duckdb::StringStatsType::TRUNCATED_STATS);
  } else {
    duckdb::NumericStats::SetMin(*statistics, ToDuckValue(summary.lower, type));
    duckdb::NumericStats::SetMax(*statistics, ToDuckValue(summary.upper, type));
  }
  return statistics;
}

bool RulesOut(duckdb::ClientContext& client, const duckdb::ExpressionFilter& filter,
              const duckdb::BaseStatistics* statistics) {
  if (statistics == nullptr) {
    return false;
  }
  const duckdb::FilterPropagateResult result = filter.CheckStatistics(client, *statistics);
  return result == duckdb::FilterPropagateResult::FILTER_ALWAYS_FALSE ||
         result == duckdb::FilterPropagateResult::FILTER_FALSE_OR_NULL;
}

}  // namespace varve::engine
