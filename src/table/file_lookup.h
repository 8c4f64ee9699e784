#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "table/delete_index.h"
#include "table/manifests.h"

namespace varve::table {

/// Finds a few files of a manifest without going through it each time, for a walk through many snapshots that share
/// manifests. Both methods give live files in the manifest's order, and may give more than were asked for.
class FileLookup {
 public:
  /// The table must outlive it.
  explicit FileLookup(const Table& table) : table_(table) {}

  /// Of a manifest of deletes, those that apply to any of `data_files`.
  std::vector<FileRef> DeletesOf(const iceberg::ManifestFile& manifest, std::span<const FileRef> data_files);

  /// Of a data manifest, the files at these paths, which are as PathSpelling gives them.
  std::vector<FileRef> DataFilesAt(const iceberg::ManifestFile& manifest, std::span<const std::string> paths);

 private:
  struct Indexed {
    std::vector<FileRef> files;
    /// It has the one that suits the manifest's content.
    std::optional<DeleteIndex> deletes;
    std::unordered_multimap<std::string, uint32_t> by_path;

    std::vector<FileRef> Pick(std::vector<uint32_t> indexes) const;
  };

  const Indexed& IndexOf(const iceberg::ManifestFile& manifest);

  const Table& table_;
  std::map<ManifestPtr, Indexed> indexed_;
};

}  // namespace varve::table
