#include "engine/write/write.h"

#include <array>
#include <utility>
#include "engine/scan/lent_file.h"
#include "engine/scan/table_scan.h"
#include "engine/write/our_errors.h"
#include "engine/write/row_copies.h"
#include "engine/write/sink.h"
#include "table/write_modes.h"

namespace varve::engine {
namespace {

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

/// As table properties name it.
std::string_view NameOf(analyzer::RowCommand command) {
  constexpr std::array kNames = {"delete", "update", "merge"};
  return kNames[std::to_underlying(command)];
}

int64_t InsertRows(Connection::State& connection, table::Transaction& transaction, const analyzer::Change& change,
                   table::Write& write) {
  write.serializable = table::IsSerializable(*change.target->metadata, "insert");
  DataWriter writer(connection, transaction, *change.target, change.lineage_column.has_value());
  write.sketches = writer.StartSketches(change.target->schema);
  const int64_t row_count = Sink(connection, change, &writer).Run().row_count;
  write.added = writer.Finish();
  return row_count;
}

Sink::Outcome RunOnFiles(Connection::State& connection, const analyzer::Change& change,
                         std::shared_ptr<const table::ScanPlan> plan, DataWriter* writer) {
  const TargetFiles target(connection.client(), std::move(plan));
  return Sink(connection, change, change.value_count > 0 ? writer : nullptr).Run();
}

int64_t ChangeRows(Connection::State& connection, table::Transaction& transaction, const analyzer::Change& change,
                   table::Write& write) {
  const table::TableVersion& version = *change.target;
  const bool copies = table::CopiesOnWrite(*version.metadata, NameOf(change.command));
  write.serializable = table::IsSerializable(*version.metadata, NameOf(change.command));
  const auto plan = std::make_shared<table::ScanPlan>(table::PlanScan(version, change.read.predicate));
  int64_t dropped_rows = 0;
  if (change.may_drop_files && change.read.exact) {
    dropped_rows = DropCoveredFiles(connection, version, *plan, write);
    if (plan->tasks.empty()) {
      return dropped_rows;
    }
  }
  const bool keeps_lineage = change.lineage_column || (copies && version.metadata->has_row_lineage());
  std::optional<DataWriter> writer;
  if (change.value_count > 0 || copies) {
    writer.emplace(connection, transaction, version, keeps_lineage);
  }
  if (change.value_count > 0) {
    write.sketches = writer->StartSketches(version.schema);
  }
  Sink::Outcome outcome = RunOnFiles(connection, change, plan, writer ? &*writer : nullptr);
  if (keeps_lineage) {
    for (const auto& [index, positions] : outcome.deletes) {
      NoteCopiedLineage(plan->tasks[index].file, write);
    }
  }
  if (copies) {
    ReplaceFiles(connection, version, *plan, std::move(outcome.deletes), writer.value(), write);
  } else {
    WriteDeletes(connection, transaction, version, *plan, outcome.deletes, change.may_drop_files, write);
  }
  if (writer) {
    std::ranges::move(writer->Finish(), std::back_inserter(write.added));
  }
  return dropped_rows + outcome.row_count;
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
    NoteCopiedLineage(task.file, write);
  }
  if (!files.tasks.empty()) {
    write.added = WithOurErrors([&] {
      DataWriter writer(connection.state(), transaction, version, version.metadata->has_row_lineage());
      CopyRows(connection.state(), version, std::move(files), nullptr, writer);
      return writer.Finish();
    });
  }
  counts.added_data_files = std::ssize(write.added);
  connection.ThrowIfCanceled();
  table::StageWrite(transaction, version, std::move(write));
  return counts;
}

}  // namespace varve::engine
