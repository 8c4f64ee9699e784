#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/file_system.h"
#include "table/table_version.h"

/// All that deletes committed files. Each function acts at once, outside any transaction, on the table's newest
/// version, and deletes nothing if it cannot read all that it must keep, or if the table does not own its files.
namespace varve::table {

class Activity;

/// The catalogs beside a table's own, whose tables may have files in the same places.
using Catalogs = std::vector<std::shared_ptr<catalog::Catalog>>;

/// Files that were deleted, or that a dry run would delete.
struct DeletedFiles {
  int64_t data_files = 0;
  int64_t position_delete_files = 0;
  int64_t equality_delete_files = 0;
  int64_t manifests = 0;
  int64_t manifest_lists = 0;
  int64_t statistics_files = 0;
  int64_t metadata_files = 0;

  int64_t total() const {
    return data_files + position_delete_files + equality_delete_files + manifests + manifest_lists + statistics_files +
           metadata_files;
  }
};

struct ExpiryOptions {
  /// A branch's own retention beats these two.
  int64_t older_than_ms = 0;
  /// By default, the table's `history.expire.min-snapshots-to-keep`.
  std::optional<int64_t> retain_last;
  /// Snapshots to expire whatever their age. No ref may point at them.
  std::vector<int64_t> snapshot_ids;
  /// Also forgets the schemas and partition specs that no remaining snapshot uses.
  bool clean_metadata = false;
  bool dry_run = false;
  /// The caller's, by which it sees the snapshots that other statements are using, and keeps them.
  std::shared_ptr<Activity> activity;
};

struct Expiry {
  std::vector<int64_t> snapshot_ids;
  std::vector<std::string> dropped_refs;
  /// The snapshots that stay only because a merge of two branches would start from them.
  std::vector<int64_t> kept_merge_bases;
  DeletedFiles deleted;
};

/// Drops lapsed refs and the snapshots that neither a retention nor a merge needs, and once that is committed, deletes
/// the files that only they reach, in this table or any that shares a folder with it. This and RemoveOrphanFiles fail
/// with kIcebergGcDisabled if the table has `gc.enabled` false.
Expiry ExpireSnapshots(const Table& table, const Catalogs& other_catalogs, const ExpiryOptions& options);

struct Orphans {
  std::vector<storage::FileInfo> files;
  int64_t processed_manifests = 0;
  int64_t active_files = 0;
  int64_t scanned_files = 0;
};

/// Deletes the files under the table's location that were last modified before `older_than_ms` and belong to nothing:
/// not to this table, nor to any table, view or dropped table that a catalog knows, nor to one that is known only by
/// its metadata files there, nor to a statement that `activity` sees running. Any other writer whose files it takes
/// will fail to commit.
Orphans RemoveOrphanFiles(const Table& table, const Catalogs& other_catalogs, int64_t older_than_ms, bool dry_run,
                          const std::shared_ptr<Activity>& activity = nullptr);

/// Forgets each dropped table for good, then deletes the files that it reaches. It spares all files of a table that has
/// `gc.enabled` false or whose metadata is unreadable, and those that another table in the same folder reaches too.
std::vector<DeletedFiles> PurgeDroppedTables(const std::shared_ptr<catalog::Catalog>& catalog,
                                             const Catalogs& other_catalogs, const std::shared_ptr<FileCache>& cache,
                                             const std::vector<catalog::DroppedTable>& dropped, bool dry_run);

/// Frees the memory that the cache holds for the files in a dropped table's folder.
void Uncache(FileCache& cache, const catalog::DroppedTable& dropped);

}  // namespace varve::table
