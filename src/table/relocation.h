#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "storage/folder_move.h"
#include "table/manifests.h"

/// Makes a table or a view of a warehouse that has moved name its files by where they are now.
namespace varve::table {

/// The rows of a position delete file, by the path of their data file.
using PositionLists = std::map<std::string, std::vector<int64_t>>;

/// What relocation needs of the layers that read and write Parquet.
struct PositionFiles {
  std::function<PositionLists(const Table& table, const FileRef& file)> read;
  std::function<iceberg::DataFile(storage::FileSystem& files, const std::string& location, const PositionLists& rows)>
      write;
};

struct RelocationSettings {
  storage::FolderMove move;
  /// Whether the original may still be in use, so that files outside the folder are its too.
  bool is_copy = false;
  /// Gives up on files that are missing or corrupt, and so on the versions that need them.
  bool skips_broken = false;
  std::shared_ptr<FileCache> cache;
  PositionFiles positions;
  /// Called before each file. It may throw.
  std::function<void()> check_canceled;
};

struct Relocated {
  /// The old one if nothing had to change.
  std::string metadata_location;
  /// The files in the folder that are of no use once the catalog points there, by their locations now.
  std::vector<std::string> superseded;
  /// Whether the table has given up the right to delete its files, because the original has them too.
  bool is_shared = false;
};

/// Writes anew, under other names and only within the folder, each file that holds an old path, and makes them durable.
/// It changes no file that is in use. The names depend only on `metadata_location`, so that an attempt replaces what
/// an earlier one left; two must not run at once. `files` follows the move.
Relocated Relocate(catalog::EntryKind kind, const std::string& metadata_location,
                   const std::shared_ptr<storage::FileSystem>& files, const RelocationSettings& settings);

}  // namespace varve::table
