#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "table/cleanup.h"

/// Finds out which files belong to which tables.
namespace varve::table {

/// A file's kind, as the counter for it.
using FileKind = int64_t DeletedFiles::*;

/// Files by their normalized locations.
using FileSet = std::unordered_map<std::string, FileKind>;

/// What to do about a manifest or manifest list that is missing or corrupt.
enum class IfBroken : uint8_t { kFail, kSkip };

/// All that a table reaches: its snapshots' files, its statistics, and its metadata file and those in its log.
FileSet FilesOf(const Table& table, IfBroken if_broken);

/// FilesOf the newest version of `table`, and a kTransactionConflict if it has been dropped or renamed.
FileSet FilesOfNewest(const Table& table);

/// All the tables but `table` in its catalog and the others, dropped ones too, as far as their metadata is readable.
/// `dropped_id` is that of `table`, if it has been dropped.
std::vector<Table> OtherTables(const Table& table, const Catalogs& other_catalogs,
                               std::optional<int64_t> dropped_id = std::nullopt);

inline std::string_view NameOf(std::string_view location) { return location.substr(location.rfind('/') + 1); }
inline std::string_view FolderOf(std::string_view location) { return location.substr(0, location.rfind('/')); }

inline bool IsMetadataFile(std::string_view location) {
  return location.ends_with(".metadata.json") || location.ends_with(".metadata.json.gz");
}

/// Whether a normalized location is `folder` or lies under it.
bool IsWithin(std::string_view location, std::string_view folder);

/// What tells whether a table may reach the files of another.
class Footprint {
 public:
  explicit Footprint(const Table& table);

  /// Whether it is the other's twin, shares a folder with it, or has had files added.
  bool MayReachFilesOf(const Footprint& other) const;

 private:
  std::string uuid_;
  std::vector<std::string> folders_;
  bool has_added_files_;
};

/// Takes out of `doomed` the files that were added to `table` from outside, and all that is reached by those of
/// `others` that may reach its files.
void SpareSharedFiles(FileSet& doomed, const Table& table, std::span<const Table> others);

/// Counts the files and, unless it is a dry run, deletes them.
DeletedFiles DeleteFiles(storage::FileSystem& file_system, const FileSet& doomed, bool dry_run);

bool AllowsGarbageCollection(const Table& table);

/// Fails with kIcebergGcDisabled if it does not.
void CheckGarbageCollection(const Table& table);

/// Runs `read`, and tells whether it got through without meeting a file that is missing, corrupt or not supported.
bool TryToRead(const std::function<void()>& read);

}  // namespace varve::table
