#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "storage/file_system.h"

namespace varve::storage {

/// The local disk. It takes `/x`, `file:/x` and `file:///x`, and spells them all `file:///x`.
std::shared_ptr<FileSystem> MakeLocalFileSystem();

/// The absolute path that such a location names. Refuses other schemes and relative paths with kNotSupported.
std::string LocalPath(std::string_view location);

}  // namespace varve::storage
