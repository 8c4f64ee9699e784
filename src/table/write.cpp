#include "table/write.h"

#include <algorithm>

#include "base/error.h"
#include "base/ids.h"
#include "table/delete_index.h"
#include "table/scan_plan.h"
#include "table/schema_fit.h"
#include "table/snapshot_builder.h"
#include "table/statistics.h"

namespace varve::table {
namespace {

using iceberg::DataFile;
using iceberg::FileContent;

/// Other engines look for conflicts only in snapshots of certain operations, so this must be the narrowest that is
/// true.
std::string OperationOf(const Write& write) {
  if (write.kind == WriteKind::kRewrite) {
    return "replace";
  }
  const auto data_files = std::ranges::count(write.added, FileContent::kData, &DataFile::content);
  if (std::cmp_equal(data_files, write.added.size()) && write.removed.empty()) {
    return "append";
  }
  return data_files == 0 ? "delete" : "overwrite";
}

/// The files that the write removes, and those that its position deletes may name.
ReadSet ReadSetOf(const TableVersion& version, const Write& write) {
  ReadSet read;
  if (write.kind == WriteKind::kRowDelta && write.serializable) {
    read.rows = write.filter;
  }
  for (const FileRef& file : write.removed) {
    read.files.emplace(file.entry().path);
  }

  std::set<std::string> partitions_named;
  for (const DataFile& file : write.added) {
    if (file.content != FileContent::kPositionDeletes) {
      continue;
    }
    const auto paths = std::ranges::find(file.metrics, iceberg::kDeleteFilePathId, &iceberg::ColumnMetrics::field_id);
    if (file.referenced_data_file) {
      read.files.insert(*file.referenced_data_file);
    } else if (paths != file.metrics.end() && paths->lower_bound && paths->lower_bound == paths->upper_bound) {
      read.files.insert(*paths->lower_bound);
    } else {
      partitions_named.insert(PartitionKey(file.spec_id, file.partition));
    }
  }
  if (!partitions_named.empty()) {
    for (const ScanTask& task : PlanScan(version, write.filter).tasks) {
      if (partitions_named.contains(PartitionKey(task.file.spec_id(), task.file.partition()))) {
        read.files.emplace(task.file.entry().path);
      }
    }
  }
  return read;
}

/// Files are read by field id, so they outlive most changes of schema, as if they had been committed first.
void CheckStillWritable(const TableVersion& version, WriteKind kind, const Table& table) {
  const iceberg::TableMetadata& current = *table.metadata;
  const iceberg::SnapshotRef* ref = current.FindRef(*version.branch);
  if (ref != nullptr ? ref->kind != iceberg::RefKind::kBranch : version.branch != iceberg::kMainBranch) {
    FailWithConflict(table, fmt::format("dropped branch '{}'", *version.branch));
  }
  // Position delete files, and rows copied without their lineage, have no place in the newer version.
  if (kind != WriteKind::kAppend && current.format_version != version.metadata->format_version) {
    FailWithConflict(table, "changed its format version");
  }
  if (current.schema().SameAs(version.schema)) {
    return;
  }
  if (const auto misfit = FindMisfit(version.schema, current.schema())) {
    FailWithConflict(table, "changed its columns, which the new rows do not fit: " + *misfit);
  }
  // Rows that were copied lack the values of any column that has come back.
  if (kind != WriteKind::kAppend && current.current_schema_id < version.schema.id()) {
    FailWithConflict(table, "went back to earlier columns");
  }
  if (version.snapshot && !SnapshotsSince(current, version.snapshot->id, current.HeadOf(*version.branch))) {
    FailWithConflict(table, "replaced it, or rolled it back to other columns");
  }
}

/// Snapshots that were staged earlier in the transaction get new row ids and sequence numbers after a lost race, and
/// copies of the old ones would then be another writer's.
void CheckLineageStands(const TableVersion& version, int64_t newest_copied_row_id, const Table& table) {
  for (iceberg::SnapshotPtr read = version.snapshot; read;
       read = read->parent_id ? version.metadata->snapshots.Find(*read->parent_id) : nullptr) {
    const iceberg::SnapshotPtr now = table.metadata->snapshots.Find(read->id);
    if (!now || now->sequence_number == read->sequence_number) {
      return;
    }
    if (read->first_row_id.value_or(0) <= newest_copied_row_id) {
      FailWithConflict(table, "took the row ids of rows that this one added and then changed");
    }
  }
}

/// Whether a delete file in the manifests applies to any of the files. Only then can their removal leave one idle.
bool HaveDeletes(const Table& table, std::span<const iceberg::ManifestFile> manifests, std::span<const FileRef> files) {
  const std::vector<FileRef> deletes = LiveFiles(table, manifests, [&](const iceberg::ManifestFile& manifest) {
    return !files.empty() && manifest.content == iceberg::ManifestContent::kDeletes;
  });
  const DeleteIndex index(*table.metadata, deletes);
  return std::ranges::any_of(files, [&](const FileRef& file) { return !index.For(file).empty(); });
}

void AddSnapshot(Draft& draft, const TableVersion& version, const Write& write, int64_t snapshot_id) {
  CheckStillWritable(version, write.kind, draft.table());
  if (write.newest_copied_row_id) {
    CheckLineageStands(version, *write.newest_copied_row_id, draft.table());
  }
  SnapshotBuilder builder(draft, *version.branch, snapshot_id);
  if (!write.removed.empty()) {
    builder.Remove(write.removed, write.filter);
  }
  if (write.kind == WriteKind::kRewrite || HaveDeletes(draft.table(), builder.manifests(), write.removed)) {
    builder.RemoveIdleDeletes();
  }
  builder.Add(write.added);
  const bool is_first = write.kind == WriteKind::kAppend && !draft.metadata().HeadOf(*version.branch);
  if (builder.summary().empty() && write.summary.empty() && !is_first) {
    return;
  }
  builder.MergeSmallManifests();
  builder.Finish(OperationOf(write), write.summary);
  int64_t added_rows = 0;
  for (const DataFile& file : write.added) {
    added_rows += file.content == FileContent::kData ? file.record_count : 0;
  }
  ExtendStatistics(draft, draft.metadata().snapshots.Find(snapshot_id), write.sketches, added_rows);
}

}  // namespace

iceberg::SnapshotPtr StageWrite(Transaction& transaction, const TableVersion& version, Write write) {
  CheckWritable(version);
  if (write.serializable && write.kind != WriteKind::kRewrite) {
    transaction.DependOnNoted(version);
  } else {
    transaction.ForgetNoted();
  }
  if (write.kind == WriteKind::kAppend) {
    Check(OperationOf(write) == "append", "An append only adds data files");
  } else if (ReadSet read = ReadSetOf(version, write); !read.rows.is_false() || !read.files.empty()) {
    transaction.DependOn(version, std::move(read));
  }
  const int64_t snapshot_id = RandomId();
  transaction.Stage(version, [version, write = std::move(write), snapshot_id](Draft& draft) {
    AddSnapshot(draft, version, write, snapshot_id);
  });
  return transaction.Load(version.name).metadata->snapshots.Find(snapshot_id);
}

}  // namespace varve::table
