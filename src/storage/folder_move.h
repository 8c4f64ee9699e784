#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/file_system.h"

namespace varve::storage {

/// A local folder that was moved or copied, perhaps many times, and whose files may still name each other by any of
/// the paths that it had. Paths have no scheme and no trailing slash.
struct FolderMove {
  std::string root;
  std::vector<std::string> former_roots;

  /// Where the file is now, in the same spelling. One that was never in the folder is where it was.
  std::string Apply(std::string_view location) const;

  /// Whether a folder, which need not exist, lies within this one, and no link on the way leads out of it.
  bool Holds(std::string_view folder) const;
};

/// Reaches the moved folder through `files`, by old locations or new, and never goes to an old one. It refuses with
/// kNotSupported to make a file at an old location, and to change anything in the `frozen` folders.
std::shared_ptr<FileSystem> MakeMovedFileSystem(std::shared_ptr<FileSystem> files, FolderMove move,
                                                std::vector<std::string> frozen);

}  // namespace varve::storage
