// ANALYZE, which counts the distinct values of a table's columns.

#include <algorithm>

#include "engine/scan/sketches.h"
#include "session/statements/properties.h"
#include "session/statements/statements.h"
#include "table/statistics.h"

namespace varve::session {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::kInvalidTableProperty;

std::vector<const iceberg::Field*> ColumnsToAnalyze(Context& context, const sql::Analyze& statement,
                                                    const table::TableVersion& version) {
  CheckDistinct(statement.properties);
  std::vector<const iceberg::Field*> columns;
  for (const sql::Property& property : statement.properties) {
    if (property.name.Folded() != "columns") {
      Fail(kInvalid, property.name.position, "ANALYZE has no property '{}'. It takes only 'columns'",
           property.name.text);
    }
    for (const std::string& name : EvaluateStrings(context, property, kInvalid)) {
      const iceberg::Field* column = version.schema.FindColumn(name);
      if (column == nullptr || !iceberg::IsSketched(column->type)) {
        Fail(kInvalid, property.name.position, "Table '{}' has no column '{}' of a primitive type", version.FullName(),
             name);
      }
      if (!std::ranges::contains(columns, column)) {
        columns.push_back(column);
      }
    }
    if (property.value) {
      if (columns.empty()) {
        Fail(kInvalid, property.name.position, "Property 'columns' must name a column");
      }
      return columns;
    }
  }
  for (const iceberg::Field& column : version.schema.fields()) {
    if (iceberg::IsSketched(column.type)) {
      columns.push_back(&column);
    }
  }
  return columns;
}

}  // namespace

Result Run(Context& context, const sql::Analyze& statement) {
  const table::TableVersion version = context.OpenBranch(statement.table, Intent::kManage);
  table::CheckWritable(version);
  const std::vector<const iceberg::Field*> columns = ColumnsToAnalyze(context, statement, version);
  if (!version.snapshot || columns.empty()) {
    return {.update_type = "ANALYZE", .update_count = 0};
  }
  const engine::SketchedRows rows = engine::SketchColumns(context.connection(), version, columns);
  context.Changes(version.catalog).Stage(version, [rows, id = version.snapshot->id](table::Draft& draft) {
    const iceberg::SnapshotPtr snapshot = draft.metadata().snapshots.Find(id);
    if (!snapshot) {
      FailWithConflict(draft.table(), "expired the snapshot that was analyzed");
    }
    table::ReplaceStatistics(draft, snapshot, rows.sketches);
  });
  return {.update_type = "ANALYZE", .update_count = rows.row_count};
}

}  // namespace varve::session
