#include "engine/scan/known_aggregates.h"

#include <algorithm>
#include <atomic>
#include <duckdb/planner/operator/logical_aggregate.hpp>
#include <duckdb/planner/operator/logical_dummy_scan.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>

#include "base/parallel.h"
#include "engine/scan/bound_scan.h"
#include "engine/scan/row_scanner.h"
#include "engine/types.h"
#include "engine/write/position_deletes.h"
#include "iceberg/values.h"

namespace varve::engine {
namespace {

using duckdb::ClientContext;
using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;
using duckdb::make_uniq;

/// The least or the greatest value of a column.
struct Extreme {
  ScanColumn column;
  Value table::ColumnSummary::* bound;
};

int64_t CountRows(ClientContext& client, const BoundScan& scan) {
  const table::ScanPlan& plan = *scan.Plan();
  std::atomic<int64_t> count = 0;
  ParallelFor(
      plan.tasks.size(), [&](size_t i) { count += CountLiveRows(client, scan.version(), plan, plan.tasks[i]); },
      plan.delete_files.empty() ? 1 : CoreCount());
  return count;
}

bool HasRowWith(ClientContext& client, const BoundScan& scan, const table::ScanTask& task, ScanColumn column,
                const duckdb::Value& value) {
  duckdb::TableFilterSet filters;
  const duckdb::ProjectionIndex only(0);
  filters.PushFilter(
      only, make_uniq<duckdb::ExpressionFilter>(duckdb::BoundComparisonExpression::Create(
                duckdb::ExpressionType::COMPARE_EQUAL, make_uniq<duckdb::BoundReferenceExpression>(column.type, 0),
                make_uniq<duckdb::BoundConstantExpression>(value))));
  column.filter = &filters.GetFilterByColumnIndex(only).Cast<duckdb::ExpressionFilter>();
  const table::ScanPlan one_file{.tasks = {task}, .delete_files = scan.Plan()->delete_files};
  FileQueue queue(client, scan.version(), std::make_shared<const table::ScanPlan>(one_file), {std::move(column)});
  duckdb::DataChunk rows;
  RowScanner(client, queue, &filters, {}).Next(rows);
  return rows.size() > 0;
}

/// No value lies beyond a bound, but none need equal it: it may be cut short or loose, or its rows deleted. So it is
/// the answer only once a live row is seen to have it, which takes a small part of one file.
std::optional<duckdb::Value> Find(ClientContext& client, const BoundScan& scan, const Extreme& extreme) {
  const std::vector<table::ScanTask>& tasks = scan.Plan()->tasks;
  const iceberg::Field& field = *extreme.column.field;
  const Value bound = table::SummarizeColumn(tasks, field).*extreme.bound;
  const auto* text = field.type.id == iceberg::TypeId::kString ? std::get_if<std::string>(&bound) : nullptr;
  // The two zeros are equal, so a row with one says nothing of the other.
  if (bound.is_null() || (field.type.is_floating() && std::get<double>(bound) == 0) ||
      (text != nullptr && !duckdb::Value::StringIsValid(*text))) {
    return std::nullopt;
  }
  const auto task = std::ranges::find_if(tasks, [&](const table::ScanTask& candidate) {
    return iceberg::CompareValues(table::SummarizeColumn({&candidate, 1}, field).*extreme.bound, bound) == 0;
  });
  const duckdb::Value value = ToDuckValue(bound, extreme.column.type);
  return task != tasks.end() && HasRowWith(client, scan, *task, extreme.column, value) ? std::optional(value)
                                                                                       : std::nullopt;
}

/// What the call is, if it is min or max of one of the scan's columns. `input` is the scan or projections of it.
std::optional<Extreme> ExtremeOf(const duckdb::BoundAggregateExpression& call, LogicalOperator* input) {
  const auto& name = call.Function().GetName();
  if ((name != "min" && name != "max") || call.GetChildren().size() != 1) {
    return std::nullopt;
  }
  for (const duckdb::Expression* argument = call.GetChildren()[0].get();
       argument->GetExpressionClass() == duckdb::ExpressionClass::BOUND_COLUMN_REF; input = input->children[0].get()) {
    const duckdb::ColumnBinding binding = argument->Cast<duckdb::BoundColumnRefExpression>().Binding();
    if (const BoundScan* scan = BoundScan::Of(*input)) {
      ScanColumn column = scan->Column(input->Cast<duckdb::LogicalGet>().GetColumnIndex(binding).GetPrimaryIndex());
      if (column.field == nullptr || !column.path.empty() || column.field->type.is_nested() ||
          column.field->type.is_opaque() || column.type != call.GetReturnType()) {
        break;
      }
      return Extreme{std::move(column), name == "min" ? &table::ColumnSummary::lower : &table::ColumnSummary::upper};
    }
    argument = &input->Cast<duckdb::LogicalProjection>().GetExpression(binding);
  }
  return std::nullopt;
}

/// Empty unless each of the calls has a certain value.
std::vector<duckdb::Value> Answer(ClientContext& client, const duckdb::LogicalAggregate& aggregate) {
  LogicalOperator* source = aggregate.children[0].get();
  while (source->type == LogicalOperatorType::LOGICAL_PROJECTION) {
    source = source->children[0].get();
  }
  const BoundScan* scan = BoundScan::Of(*source);
  if (scan == nullptr || scan->is_difference() || !aggregate.groups.empty() || aggregate.grouping_sets.size() > 1) {
    return {};
  }
  if (const auto& get = source->Cast<duckdb::LogicalGet>(); get.table_filters.HasFilters() || get.dynamic_filters) {
    return {};
  }
  // Nothing stands for count(*).
  std::vector<std::optional<Extreme>> wanted;
  for (const auto& expression : aggregate.expressions) {
    const auto& call = expression->Cast<duckdb::BoundAggregateExpression>();
    if (call.GetFilter() || call.StateExportMode() == duckdb::AggregateStateExportMode::STATE_EXPORT ||
        (!wanted.emplace_back(ExtremeOf(call, aggregate.children[0].get())) &&
         call.Function().GetName() != "count_star")) {
      return {};
    }
  }
  std::vector<duckdb::Value> values;
  for (const std::optional<Extreme>& extreme : wanted) {
    auto value = extreme ? Find(client, *scan, *extreme) : duckdb::Value::BIGINT(CountRows(client, *scan));
    if (!value) {
      return {};
    }
    values.push_back(*std::move(value));
  }
  return values;
}

}  // namespace

void AnswerKnownAggregates(ClientContext& client, duckdb::unique_ptr<LogicalOperator>& plan) {
  for (auto& child : plan->children) {
    AnswerKnownAggregates(client, child);
  }
  if (plan->type != LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY) {
    return;
  }
  const auto& aggregate = plan->Cast<duckdb::LogicalAggregate>();
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> constants;
  for (duckdb::Value& value : Answer(client, aggregate)) {
    constants.push_back(make_uniq<duckdb::BoundConstantExpression>(std::move(value)));
  }
  if (!constants.empty()) {
    auto row = make_uniq<duckdb::LogicalProjection>(aggregate.aggregate_index, std::move(constants));
    row->children.push_back(make_uniq<duckdb::LogicalDummyScan>(aggregate.group_index));
    row->SetEstimatedCardinality(1);
    row->children[0]->SetEstimatedCardinality(1);
    plan = std::move(row);
  }
}

}  // namespace varve::engine
