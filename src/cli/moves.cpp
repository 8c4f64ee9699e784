#include "cli/moves.h"

#include <fmt/ranges.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "cli/terminal_text.h"
#include "session/moves/backup.h"
#include "session/moves/placement.h"
#include "session/moves/relocation.h"

namespace varve::cli {
namespace {

/// Opening a folder would make a warehouse of it.
std::string Existing(const std::string& directory) {
  if (std::error_code error;
      !std::filesystem::exists(std::filesystem::path(directory) / session::kDatabaseFile, error) && !error) {
    Fail(ErrorKind::kNotFound, "There is no warehouse at '{}'. Name one with --warehouse", directory);
  }
  return directory;
}

void Tell(const std::string& line) { fmt::print(stderr, "{}\n", Printable(line)); }

void TellList(const std::string& heading, const std::vector<std::string>& items) {
  if (!items.empty()) {
    Tell(heading);
  }
  for (const std::string& item : items) {
    Tell("  " + item);
  }
}

}  // namespace

int Relocate(const std::string& directory, const WarehouseOptions& options, bool skips_broken) {
  const Warehouse warehouse(Existing(directory), options);
  const session::RelocationReport report = session::Relocate(warehouse.state(), skips_broken);
  if (report.former_roots.empty()) {
    Tell(fmt::format("Nothing to relocate: the warehouse is in place at {}", report.root));
    return EXIT_SUCCESS;
  }
  Tell(fmt::format("Tables and views relocated from {} to {}: {}", fmt::join(report.former_roots, " and "), report.root,
                   report.relocated));
  TellList("These have files outside the warehouse, which the original may still use, so they will delete none:",
           report.shared);
  TellList(
      "These can be read but not changed. Mend the cause and run this again, or give up on missing and corrupt files "
      "with --skip-broken:",
      report.failures);
  return report.failures.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

int Backup(const std::string& directory, const WarehouseOptions& options, const std::string& target) {
  const Warehouse warehouse(Existing(directory), options);
  const session::BackupReport report = session::Backup(warehouse.state(), target);
  Tell(fmt::format("Copied {} files, {} bytes, to {}", report.files, report.bytes, target));
  TellList("The backup lacks what these keep outside the warehouse's folder:", report.left_out);
  return EXIT_SUCCESS;
}

}  // namespace varve::cli
