#include "engine/write/row_copies.h"

#include "analyzer/iceberg_types.h"
#include "analyzer/verbatim.h"
#include "base/parallel.h"
#include "engine/scan/lent_file.h"
#include "engine/scan/lineage.h"
#include "engine/scan/table_scan.h"
#include "engine/write/sink.h"

namespace varve::engine {

namespace {

using analyzer::TableScan;
using roaring::Roaring;

/// Gives `writer` the row groups that lose no row and that it can copy as they are, and leaves the rest in `files`.
void CopyWholeRowGroups(Connection::State& connection, const table::Table& table, table::ScanPlan& files,
                        const DeletedPositions* left_out, DataWriter& writer) {
  std::vector<std::vector<parquet::StoredGroup>> groups(files.tasks.size());
  ParallelFor(groups.size(), [&](size_t i) {
    connection.ThrowIfCanceled();
    groups[i] = writer.FindStoredGroups(files.tasks[i].file);
  });
  LentFile::Register(connection.client());
  std::vector<table::TaskDifference> rest(files.tasks.size(), {.added = true});
  for (size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].empty()) {
      continue;
    }
    const table::ScanTask& task = files.tasks[i];
    Roaring rows = LiveRows(connection.client(), table, files, task);
    if (left_out != nullptr) {
      rows -= left_out->at(i);
    }
    bool is_any_copied = false;
    for (parquet::StoredGroup& group : groups[i]) {
      if (const uint64_t end = group.first_row + group.outline.row_count; rows.containsRange(group.first_row, end)) {
        rows.removeRange(group.first_row, end);
        writer.AddStored(task.file, std::move(group));
        is_any_copied = true;
      }
    }
    if (is_any_copied) {
      rest[i].positions = std::make_shared<const Roaring>(std::move(rows));
    }
  }
  if (std::ranges::any_of(rest, [](const table::TaskDifference& task) { return task.positions != nullptr; })) {
    files.differences = std::move(rest);
  }
}

}  // namespace

void NoteCopiedLineage(const table::FileRef& file, table::Write& write) {
  if (file.entry().first_row_id >= 0) {
    write.newest_copied_row_id = std::max(write.newest_copied_row_id.value_or(0), file.entry().first_row_id);
  }
}

analyzer::Change CopyOfTargetFiles(const table::TableVersion& version) {
  TableScan scan{std::make_shared<const table::TableVersion>(version)};
  std::vector<analyzer::Column> columns;
  const auto add = [&](int id, analyzer::Type type) {
    scan.fields.push_back(id);
    columns.push_back({static_cast<analyzer::ColumnId>(columns.size()), std::move(type)});
  };
  for (const iceberg::Field& field : version.schema.fields()) {
    add(analyzer::VerbatimColumn(field), analyzer::FromIceberg(field.type));
  }
  analyzer::Change change{.target = scan.table, .value_count = columns.size(), .file_column = columns.size()};
  add(TableScan::kFile, {analyzer::TypeKind::kBigint});
  add(TableScan::kPosition, {analyzer::TypeKind::kBigint});
  if (version.metadata->has_row_lineage()) {
    change.lineage_column = columns.size();
    for (const iceberg::Field& field : LineageFields()) {
      add(field.id, {analyzer::TypeKind::kBigint});
    }
  }
  change.rows = std::make_shared<const analyzer::Relation>(std::move(columns), scan);
  return change;
}

void CopyRows(Connection::State& connection, const table::TableVersion& version, table::ScanPlan files,
              const DeletedPositions* left_out, DataWriter& writer) {
  CopyWholeRowGroups(connection, version, files, left_out, writer);
  analyzer::Change copy = CopyOfTargetFiles(version);
  if (left_out == nullptr) {
    copy.file_column.reset();
  }
  const TargetFiles target(connection.client(), std::make_shared<const table::ScanPlan>(std::move(files)));
  Sink(connection, copy, &writer, left_out).Run();
}

void ReplaceFiles(Connection::State& connection, const table::TableVersion& version, const table::ScanPlan& plan,
                  DeletedPositions deletes, DataWriter& writer, table::Write& write) {
  table::ScanPlan partial{.delete_files = plan.delete_files};
  DeletedPositions left_out;
  for (auto& [index, positions] : deletes) {
    const table::ScanTask& task = plan.tasks[index];
    write.removed.push_back(task.file);
    if (std::cmp_less(positions.cardinality(), CountLiveRows(connection.client(), version, plan, task))) {
      left_out.emplace(partial.tasks.size(), std::move(positions));
      partial.tasks.push_back(task);
    }
  }
  if (!partial.tasks.empty()) {
    CopyRows(connection, version, std::move(partial), &left_out, writer);
  }
}

}  // namespace varve::engine
