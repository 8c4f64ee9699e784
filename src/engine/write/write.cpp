#include "engine/write/write.h"

#include "analyzer/iceberg_types.h"
#include "engine/errors.h"
#include "engine/scan/lent_file.h"
#include "engine/scan/table_scan.h"
#include "engine/write/sink.h"

namespace varve::engine {
namespace {

using analyzer::TableScan;

/// Part of a write runs outside any query, where nothing else would put DuckDB's errors into our words.
template <typename Body>
auto WithOurErrors(const Body& body) {
  try {
    return body();
  } catch (const duckdb::Exception& exception) {
    throw ToError(duckdb::ErrorData(exception));
  }
}

/// Moves the files of which the predicate matches every row from `plan` to `write`, and counts their rows.
int64_t DropCoveredFiles(Connection::State& connection, const table::Table& table, table::ScanPlan& plan,
                         table::Write& write) {
  const auto covered = std::ranges::stable_partition(plan.tasks, std::not_fn(&table::ScanTask::covered));
  // Counting reads delete files, perhaps before any scan has run.
  LentFile::Register(connection.client());
  int64_t row_count = 0;
  for (const table::ScanTask& task : covered) {
    connection.ThrowIfCanceled();
    row_count += CountLiveRows(connection.client(), table, plan, task);
    write.removed.push_back(task.file);
  }
  plan.tasks.erase(covered.begin(), covered.end());
  return row_count;
}

int64_t InsertRows(Connection::State& connection, table::Transaction& transaction, const analyzer::Change& change,
                   table::Write& write) {
  Sink::Outcome outcome = Sink(connection, transaction, change).Run();
  write.added = std::move(outcome.data_files);
  return outcome.row_count;
}

int64_t ChangeRows(Connection::State& connection, table::Transaction& transaction, const analyzer::Change& change,
                   table::Write& write) {
  const table::TableVersion& version = *change.target;
  const auto plan = std::make_shared<table::ScanPlan>(table::PlanScan(version, change.read.predicate));
  int64_t dropped_rows = 0;
  if (change.may_drop_files && change.read.exact) {
    dropped_rows = DropCoveredFiles(connection, version, *plan, write);
    if (plan->tasks.empty()) {
      return dropped_rows;
    }
  }
  const TargetFiles target(connection.client(), plan);
  Sink::Outcome outcome = Sink(connection, transaction, change).Run();
  write.added = std::move(outcome.data_files);
  WriteDeletes(connection, transaction, version, *plan, outcome.deletes, change.may_drop_files, write);
  return dropped_rows + outcome.row_count;
}

/// Inserts every row that a scan of the TargetFiles finds.
analyzer::Change CopyOfTargetFiles(const table::TableVersion& version) {
  TableScan scan{std::make_shared<const table::TableVersion>(version)};
  std::vector<analyzer::Column> columns;
  const auto add = [&](int id, analyzer::Type type) {
    scan.fields.push_back(id);
    columns.push_back({static_cast<analyzer::ColumnId>(columns.size()), std::move(type)});
  };
  for (const iceberg::Field& field : version.schema.fields()) {
    add(field.id, analyzer::FromIceberg(field.type));
  }
  add(TableScan::kFile, {analyzer::TypeKind::kBigint});
  return {.target = scan.table,
          .rows = std::make_shared<const analyzer::Relation>(std::move(columns), scan),
          .value_count = version.schema.fields().size()};
}

}  // namespace

int64_t ApplyChange(Connection& connection, table::Transaction& transaction, const analyzer::Change& change) {
  table::CheckWritable(*change.target);
  const bool reads_target = change.file_column || !change.read.predicate.is_false();
  table::Write write{.kind = reads_target ? table::WriteKind::kRowDelta : table::WriteKind::kAppend,
                     .filter = change.read.predicate};
  const int64_t row_count = WithOurErrors([&] {
    return change.file_column ? ChangeRows(connection.state(), transaction, change, write)
                              : InsertRows(connection.state(), transaction, change, write);
  });
  connection.ThrowIfCanceled();
  table::StageWrite(transaction, *change.target, std::move(write));
  return row_count;
}

RewriteCounts RewriteFiles(Connection& connection, table::Transaction& transaction, const table::TableVersion& version,
                           table::ScanPlan files) {
  table::CheckWritable(version);
  table::Write write{.kind = table::WriteKind::kRewrite};
  RewriteCounts counts{.removed_data_files = std::ssize(files.tasks)};
  for (const table::ScanTask& task : files.tasks) {
    write.removed.push_back(task.file);
    counts.removed_bytes += task.file.entry().file_size;
  }
  if (!files.tasks.empty()) {
    const TargetFiles target(connection.state().client(), std::make_shared<const table::ScanPlan>(std::move(files)));
    WithOurErrors([&] { return InsertRows(connection.state(), transaction, CopyOfTargetFiles(version), write); });
  }
  counts.added_data_files = std::ssize(write.added);
  connection.ThrowIfCanceled();
  table::StageWrite(transaction, version, std::move(write));
  return counts;
}

}  // namespace varve::engine
