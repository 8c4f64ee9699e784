#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "session/session.h"

namespace varve::session {

/// A folder that has this file is not yet a warehouse.
inline constexpr std::string_view kUnfinishedBackupFile = ".unfinished-backup";

struct BackupReport {
  int64_t files = 0;
  uint64_t bytes = 0;
  /// The tables with files outside the warehouse's folder, and the catalogs that servers keep.
  std::vector<std::string> left_out;
};

/// Copies the warehouse's folder as it is at one moment, while others go on using it. `target` must be new, empty, or
/// an unfinished backup, which is then begun again.
BackupReport Backup(Warehouse::State& warehouse, const std::filesystem::path& target);

}  // namespace varve::session
