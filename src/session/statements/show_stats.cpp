// SHOW STATS, which estimates a query's result from its tables' metadata, without running it.

#include <algorithm>

#include "analyzer/analyzer.h"
#include "analyzer/iceberg_types.h"
#include "analyzer/row_filter.h"
#include "base/number_text.h"
#include "engine/explain.h"
#include "engine/value_text.h"
#include "iceberg/values.h"
#include "session/listing.h"
#include "session/procedures/call.h"
#include "session/statements/statements.h"
#include "table/scan_plan.h"
#include "table/statistics.h"

namespace varve::session {
namespace {

using analyzer::Relation;
using iceberg::Operator;
using iceberg::TypeId;

/// Whatever is absent is unknown.
struct ColumnEstimate {
  std::optional<double> bytes_per_row;
  std::optional<double> distinct_values;
  std::optional<double> nulls_fraction;
  /// Of the field's type.
  Value low;
  Value high;
  const iceberg::Field* field = nullptr;
};

/// One for each of a relation's columns.
using Estimates = std::vector<ColumnEstimate>;

/// Of text and bytes, what they take in memory. Like Trino, this guesses it from their compressed size.
std::optional<double> DataSize(std::span<const table::ScanTask> tasks, const iceberg::Field& field) {
  if (field.type.id != TypeId::kString && field.type.id != TypeId::kBinary) {
    return std::nullopt;
  }
  double stored = 0;
  for (const table::ScanTask& task : tasks) {
    const iceberg::DataFile file = task.file.File();
    const auto metrics = std::ranges::find(file.metrics, field.id, &iceberg::ColumnMetrics::field_id);
    if (metrics == file.metrics.end() || !metrics->size) {
      return std::nullopt;
    }
    stored += static_cast<double>(*metrics->size);
  }
  return stored * (field.type.id == TypeId::kString ? 2.7 : 1.4);
}

/// Takes in what the predicate says of all rows that it matches.
void Narrow(ColumnEstimate& column, const iceberg::Predicate& test) {
  if (test.op == Operator::kAnd) {
    for (const iceberg::Predicate& child : test.children) {
      Narrow(column, child);
    }
  }
  if (test.field_id != column.field->id) {
    return;
  }
  column.nulls_fraction = test.op == Operator::kIsNull ? 1 : 0;
  const bool is_list = test.op == Operator::kEqual || test.op == Operator::kIn;
  if (is_list || test.op == Operator::kIsNull) {
    const auto listed = static_cast<double>(test.values.size());
    column.distinct_values = std::min(column.distinct_values.value_or(listed), listed);
  }
  if ((is_list || test.op == Operator::kGreater || test.op == Operator::kGreaterOrEqual) &&
      iceberg::CompareValues(test.values.front(), column.low) > 0) {
    column.low = test.values.front();
  }
  if ((is_list || test.op == Operator::kLess || test.op == Operator::kLessOrEqual) &&
      (column.high.is_null() || iceberg::CompareValues(test.values.back(), column.high) < 0)) {
    column.high = test.values.back();
  }
}

Estimates EstimateScan(const analyzer::TableScan& scan, const iceberg::Predicate& predicate,
                       const access::Guard& guard) {
  Estimates columns(scan.fields.size());
  if (scan.files) {
    return columns;
  }
  const table::ScanPlan plan = table::PlanScan(*scan.table, predicate);
  const auto counts = table::LoadDistinctCounts(*scan.table);
  double rows = 0;
  for (const table::ScanTask& task : plan.tasks) {
    rows += static_cast<double>(task.file.entry().record_count);
  }
  // A bound may be the value of a deleted row, which is only for those who may read the table's history.
  const bool shows_bounds =
      std::ranges::all_of(plan.tasks, [](const table::ScanTask& task) { return task.deletes.empty(); }) ||
      guard.Has(access::Privilege::kSelect, AccessObject(*scan.table));
  for (size_t i = 0; i < columns.size() && rows > 0; ++i) {
    const iceberg::Field* field = scan.table->schema.FindField(scan.fields[i]);
    if (field == nullptr || !iceberg::IsSketched(field->type)) {
      continue;
    }
    const table::ColumnSummary summary = table::SummarizeColumn(plan.tasks, *field);
    const auto per_row = [rows](auto total) { return static_cast<double>(total) / rows; };
    columns[i] = {.bytes_per_row = DataSize(plan.tasks, *field).transform(per_row),
                  .nulls_fraction = summary.null_count.transform(per_row),
                  .low = shows_bounds ? summary.lower : Value(),
                  .high = shows_bounds ? summary.upper : Value(),
                  .field = field};
    if (const auto count = counts->find(field->id); count != counts->end()) {
      columns[i].distinct_values = static_cast<double>(count->second);
    }
    Narrow(columns[i], predicate);
  }
  return columns;
}

/// Follows the columns that pass unchanged from a table to the result.
class Estimator {
 public:
  explicit Estimator(Context& context) : guard_(context.guard()), analysis_(context) {}

  Estimates Of(const Relation& relation) {
    Estimates columns = std::visit([&](const auto& node) { return this->Visit(node); }, relation.node);
    columns.resize(relation.columns.size());
    return columns;
  }

 private:
  Estimates Pick(const Relation& input, std::span<const analyzer::ExpressionPtr> expressions) {
    const Estimates inputs = Of(input);
    Estimates columns(expressions.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      if (const auto* reference = std::get_if<analyzer::ColumnRef>(&expressions[i]->node)) {
        const auto found = std::ranges::find(input.columns, reference->id, &analyzer::Column::id);
        columns[i] = found == input.columns.end() ? ColumnEstimate() : inputs[found - input.columns.begin()];
      }
    }
    return columns;
  }

  Estimates Visit(const analyzer::TableScan& scan) { return EstimateScan(scan, {}, guard_); }
  Estimates Visit(const analyzer::Filter& filter) {
    const auto* scan = std::get_if<analyzer::TableScan>(&filter.input->node);
    return scan == nullptr
               ? Of(*filter.input)
               : EstimateScan(*scan, ToRowFilter(filter.condition, *filter.input, analysis_).predicate, guard_);
  }
  Estimates Visit(const analyzer::Project& project) { return Pick(*project.input, project.expressions); }
  Estimates Visit(const analyzer::Aggregate& aggregate) { return Pick(*aggregate.input, aggregate.keys); }
  Estimates Visit(const analyzer::Join& join) {
    Estimates columns = Of(*join.left);
    std::ranges::move(Of(*join.right), std::back_inserter(columns));
    if (join.kind != analyzer::Join::Kind::kInner) {
      for (ColumnEstimate& column : columns) {
        column.nulls_fraction.reset();
      }
    }
    return columns;
  }
  Estimates Visit(const analyzer::With& with) {
    named_[with.name] = with.step ? Estimates() : Of(*with.query);
    return Of(*with.body);
  }
  Estimates Visit(const analyzer::NamedScan& scan) { return named_[scan.name]; }
  /// A limit is what seals a view, whose reader must learn nothing of the rows that it hides.
  static Estimates Visit(const analyzer::Limit& /*limit*/) { return {}; }
  Estimates Visit(const auto& node) {
    if constexpr (requires { node.input; }) {
      return Of(*node.input);
    }
    return {};
  }

  const access::Guard& guard_;
  analyzer::Context analysis_;
  std::map<int, Estimates> named_;
};

/// Only what lies on a number line has a range. Trino shows a decimal's as doubles.
Value BoundText(const ColumnEstimate& column, const Value& bound) {
  if (bound.is_null()) {
    return {};
  }
  const iceberg::Type& type = column.field->type;
  if (type.id == TypeId::kDecimal) {
    return engine::ToText({analyzer::TypeKind::kDouble}, DecimalToDouble(bound.unscaled(), type.scale));
  }
  const bool has_range = !std::holds_alternative<std::string>(bound) && type.id != TypeId::kTime;
  return has_range ? Value(engine::ToText(analyzer::FromIceberg(type), bound)) : Value();
}

Row RowOf(const std::string& name, const ColumnEstimate& column, double rows) {
  if (rows == 0) {
    return {name, 0.0, 0.0, 1.0, {}, {}, {}};
  }
  return {name,
          ValueOrNull(column.bytes_per_row.transform([rows](double bytes) { return std::floor(bytes * rows); })),
          ValueOrNull(column.distinct_values.transform([rows](double count) { return std::min(count, rows); })),
          ValueOrNull(column.nulls_fraction),
          {},
          BoundText(column, column.low),
          BoundText(column, column.high)};
}

}  // namespace

Result Run(Context& context, const sql::ShowStats& statement) {
  RefuseProcedureQuery(*statement.query, "under SHOW STATS");
  const auto [relation, names] = analyzer::AnalyzeQuery(*statement.query, context);
  const auto rows = static_cast<double>(engine::EstimateRowCount(context.connection(), *relation));
  const Estimates columns = Estimator(context).Of(*relation);
  Rows result{Columns(R"(column_name varchar, data_size double, distinct_values_count double, nulls_fraction double,
                         row_count double, low_value varchar, high_value varchar)")};
  for (size_t i = 0; i < names.size(); ++i) {
    result.rows.push_back(RowOf(names[i], columns[i], rows));
  }
  result.rows.push_back({{}, {}, {}, {}, rows, {}, {}});
  return Stream(context, std::move(result));
}

}  // namespace varve::session
