#include "table/conflicts.h"

#include <algorithm>

#include "base/error.h"
#include "table/delete_index.h"
#include "table/scan_plan.h"
#include "table/table_filter.h"

namespace varve::table {
namespace {

using iceberg::EntryStatus;
using iceberg::FileContent;
using iceberg::Match;

/// Goes through other writers' snapshots, and fails at the first change to what was read.
class ConflictFinder {
 public:
  ConflictFinder(const Table& table, const ReadSet& read)
      : table_(table), read_(read), filter_(*table.metadata, read.rows) {}

  void Examine(const iceberg::SnapshotPtr& snapshot) {
    const ManifestListPtr manifests = LoadManifestList(table_, snapshot);
    for (const iceberg::ManifestFile& file : *manifests) {
      if (file.added_snapshot_id == snapshot->id && file.added.files + file.deleted.files > 0) {
        Examine(*snapshot, LoadManifest(table_, file));
      }
    }
  }

  /// New deletes conflict only if they apply to a file that was read, which takes the files at `head` to tell.
  void ExamineNewDeletes(const TableVersion& head) {
    if (!deleted_rows_.empty() && !read_.rows.is_false()) {
      for (ScanTask& task : PlanScan(head, read_.rows).tasks) {
        compacted_.push_back(std::move(task.file));
      }
      CheckNoneApplies(deleted_rows_, compacted_);
    }
    if (!new_deletes_.empty() && !read_.files.empty()) {
      std::vector<FileRef> files = LiveFiles(head, *LoadManifestList(head, head.snapshot), [](const auto& manifest) {
        return manifest.content == iceberg::ManifestContent::kData;
      });
      std::erase_if(files, [&](const FileRef& file) { return !read_.files.contains(file.entry().path); });
      CheckNoneApplies(new_deletes_, files);
    }
  }

 private:
  void Examine(const iceberg::Snapshot& snapshot, const ManifestPtr& manifest) {
    const bool keeps_rows = snapshot.operation == "replace";
    const std::vector<Match> matches = filter_.For(manifest->spec_id()).Judge(*manifest);
    const auto entries = manifest->entries();
    for (uint32_t i = 0; i < entries.size(); ++i) {
      const iceberg::ManifestEntry& entry = entries[i];
      if (entry.status == EntryStatus::kExisting || entry.snapshot_id != snapshot.id) {
        continue;
      }
      const bool added = entry.status == EntryStatus::kAdded;
      if (!added && read_.files.contains(entry.path)) {
        FailWithConflict(table_, fmt::format("{} a file that this one changes, in snapshot {}",
                                             keeps_rows ? "compacted" : "removed", snapshot.id));
      }
      if (entry.content != FileContent::kData) {
        if (added) {
          new_deletes_.push_back({manifest, i});
        }
        if (added && !keeps_rows) {
          deleted_rows_.push_back({manifest, i});
        }
      } else if (matches[i] != Match::kNone && !keeps_rows) {
        FailWithConflict(table_, fmt::format("{} rows that this one may depend on, in snapshot {}",
                                             added ? "added" : "deleted", snapshot.id));
      } else if (matches[i] != Match::kNone && !added) {
        compacted_.push_back({manifest, i});
      }
    }
  }

  void CheckNoneApplies(std::span<const FileRef> deletes, std::span<const FileRef> data_files) const {
    const DeleteIndex index(*table_.metadata, deletes);
    for (const FileRef& file : data_files) {
      if (const std::vector<uint32_t> found = index.For(file); !found.empty()) {
        FailWithConflict(table_, fmt::format("deleted or updated rows that this one may depend on, in snapshot {}",
                                             deletes[found.front()].entry().snapshot_id));
      }
    }
  }

  const Table& table_;
  const ReadSet& read_;
  TableFilter filter_;
  /// All delete files that were added, and those of them that compaction did not add.
  std::vector<FileRef> new_deletes_;
  std::vector<FileRef> deleted_rows_;
  /// Matching data files that are no longer at the head, though their rows may be.
  std::vector<FileRef> compacted_;
};

}  // namespace

void CheckUnchanged(const iceberg::TableMetadata& earlier, const Table& current, std::string_view branch,
                    const ReadSet& read) {
  const iceberg::SnapshotPtr start = earlier.HeadOf(branch);
  const TableVersion head{current, current.metadata->HeadOf(branch), current.metadata->schema()};
  const auto snapshots =
      SnapshotsSince(*current.metadata, start ? std::optional(start->id) : std::nullopt, head.snapshot);
  if (!snapshots) {
    FailWithConflict(current,
                     fmt::format("rolled back, replaced or dropped branch '{}', or expired its history", branch));
  }
  ConflictFinder finder(current, read);
  for (const iceberg::SnapshotPtr& snapshot : *snapshots) {
    finder.Examine(snapshot);
  }
  finder.ExamineNewDeletes(head);
}

void FailWithConflict(const Table& table, std::string_view cause) {
  Fail(ErrorKind::kTransactionConflict,
       "Cannot commit to table '{}': meanwhile, another transaction {}. Nothing was changed; run it again",
       table.FullName(), cause);
}

}  // namespace varve::table
