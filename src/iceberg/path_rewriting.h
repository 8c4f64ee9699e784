#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "iceberg/data_file.h"
#include "iceberg/snapshot.h"

/// Changes the paths by which a table's files name each other, and keeps all else as its writer left it. Each function
/// gives a file's new bytes, or nothing if no path in it changes. Errors name the file's `location`.
namespace varve::iceberg {

/// What becomes of paths.
struct NewPaths {
  /// Of any file or folder.
  std::function<std::string(std::string_view)> path_of;
  /// Null unless the file was written anew, and so has another size and, if it holds positions, other bounds.
  std::function<const DataFile*(std::string_view)> rewritten;
};

std::optional<std::string> RewriteManifest(std::string_view bytes, std::string_view location, const NewPaths& paths);
std::optional<std::string> RewriteManifestList(std::string_view bytes, std::string_view location,
                                               const NewPaths& paths);

/// A Puffin file of deletion vectors. They stay at their offsets.
std::optional<std::string> RewritePuffin(std::string_view bytes, std::string_view location, const NewPaths& paths);

/// By how many bytes the files that a snapshot's summary counts have grown.
struct SizeGrowth {
  int64_t added = 0;
  int64_t removed = 0;
  int64_t total = 0;
};

/// The metadata file of a table or a view, gzipped if it was. `growth` is by snapshot id.
std::optional<std::string> RewriteMetadata(std::string bytes, std::string_view location, const NewPaths& paths,
                                           const std::map<int64_t, SizeGrowth>& growth);

/// The same file with one more property.
std::string WithTableProperty(std::string bytes, std::string_view location, std::string_view key,
                              std::string_view value);

}  // namespace varve::iceberg
