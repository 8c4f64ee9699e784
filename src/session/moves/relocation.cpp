#include "session/moves/relocation.h"

#include <set>

#include "base/error.h"
#include "engine/write/position_files.h"
#include "session/moves/placement.h"
#include "session/warehouse.h"
#include "storage/local_file_system.h"

namespace varve::session {
namespace {

/// A local table needs nothing of its catalog, which may have been dropped or lack a variable for its store.
std::shared_ptr<storage::FileSystem> FilesFor(Warehouse::State& warehouse, const Listing& listing, const Move& move) {
  try {
    const std::optional<catalog::Definition> definition = warehouse.DefinitionOf(listing.catalog);
    if (const auto found =
            definition && catalog::IsEmbedded(*definition) ? warehouse.FindCatalog(listing.catalog) : nullptr) {
      return found->files();
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kInvalidCatalogProperty) {
      throw;
    }
  }
  return storage::MakeMovedFileSystem(storage::MakeLocalFileSystem(), move.paths, {});
}

void RelocateAll(Warehouse::State& warehouse, const Move& move, bool skips_broken,
                 const std::function<void()>& check_canceled, RelocationReport& report) {
  Placement& placement = warehouse.placement();
  engine::Connection connection(warehouse.engine());
  connection.Begin({});
  const table::RelocationSettings settings{.move = move.paths,
                                           .is_copy = move.is_copy,
                                           .skips_broken = skips_broken,
                                           .cache = warehouse.engine().cache(),
                                           .positions = engine::MakePositionFiles(connection),
                                           .check_canceled = check_canceled};
  report.former_roots = move.paths.former_roots;
  std::map<std::string, std::shared_ptr<storage::FileSystem>> files;
  std::set<std::string> seen;
  for (const Listing& listing : placement.Unsettled()) {
    if (!seen.insert(listing.metadata_location).second) {
      continue;
    }
    if (!files.contains(listing.catalog)) {
      files[listing.catalog] = FilesFor(warehouse, listing, move);
    }
    table::Relocated result;
    try {
      result = table::Relocate(listing.kind, listing.metadata_location, files[listing.catalog], settings);
    } catch (const Error& error) {
      if (InfoOf(error.kind()).fault == Fault::kInternal || error.kind() == ErrorKind::kUserCanceled) {
        throw;
      }
      // One broken table, or one store that is out of reach, must not keep all others from being changed.
      report.failures.push_back(fmt::format("{}: {}", listing.ToString(), error.what()));
      continue;
    }
    placement.Settle(listing.metadata_location, result.metadata_location, result.superseded);
    ++report.relocated;
    if (result.is_shared) {
      report.shared.push_back(listing.ToString());
    }
  }
}

}  // namespace

RelocationReport Relocate(Warehouse::State& warehouse, bool skips_broken) {
  RelocationReport report{.root = warehouse.placement().root()};
  const auto go_on = [] {};
  warehouse.placement().Relocate(false, go_on,
                                 [&](const Move& move) { RelocateAll(warehouse, move, skips_broken, go_on, report); });
  return report;
}

void EnsureInPlace(Warehouse::State& warehouse, const std::function<void()>& check_canceled) {
  warehouse.placement().CheckStillHere();
  warehouse.placement().Relocate(true, check_canceled, [&](const Move& move) {
    RelocationReport report;
    RelocateAll(warehouse, move, false, check_canceled, report);
  });
}

}  // namespace varve::session
