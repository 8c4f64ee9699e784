#include <algorithm>

#include "base/error.h"
#include "iceberg/provenance.h"
#include "table/cleanup.h"
#include "table/file_cache.h"
#include "table/reachable_files.h"

namespace varve::table {
namespace {

/// To list the tables that may share files takes as long as to purge many, so one list serves this many.
constexpr size_t kPurgesPerListing = 128;

/// All tables, with what tells whether they share files.
class Listing {
 public:
  Listing(const Table& first, const Catalogs& other_catalogs) : is_remote_(IsRemote(first)) {
    constexpr int64_t kNoDroppedTable = -1;
    for (Table& table : OtherTables(first, other_catalogs, kNoDroppedTable)) {
      Footprint footprint(table);
      tables_.emplace_back(std::move(table), std::move(footprint));
    }
  }

  /// A table on the local disk is compared with fewer tables than a remote one.
  bool Serves(const Table& table) const { return uses_ < kPurgesPerListing && IsRemote(table) == is_remote_; }

  /// Those that may share files with a dropped table, less itself. If it is being purged, it leaves the list.
  std::vector<Table> Near(const Table& table, bool is_purged) {
    ++uses_;
    const auto itself = std::ranges::find_if(tables_, [&](const Entry& entry) {
      return entry.first.catalog == table.catalog && entry.first.name == table.name &&
             entry.first.metadata->metadata_location == table.metadata->metadata_location;
    });
    const Footprint footprint(table);
    std::vector<Table> near;
    for (auto entry = tables_.begin(); entry != tables_.end(); ++entry) {
      if (entry != itself && entry->second.MayReachFilesOf(footprint)) {
        near.push_back(entry->first);
      }
    }
    if (is_purged && itself != tables_.end()) {
      std::swap(*itself, tables_.back());
      tables_.pop_back();
    }
    return near;
  }

 private:
  using Entry = std::pair<Table, Footprint>;

  static bool IsRemote(const Table& table) { return table.files->IsRemote(table.metadata->location); }

  bool is_remote_;
  std::vector<Entry> tables_;
  size_t uses_ = 0;
};

}  // namespace

std::vector<DeletedFiles> PurgeDroppedTables(const std::shared_ptr<catalog::Catalog>& catalog,
                                             const Catalogs& other_catalogs, const std::shared_ptr<FileCache>& cache,
                                             const std::vector<catalog::DroppedTable>& dropped, bool dry_run) {
  std::vector<DeletedFiles> deleted;
  deleted.reserve(dropped.size());
  std::optional<Listing> listing;
  for (const catalog::DroppedTable& each : dropped) {
    Table table{catalog, each.name, catalog->files(), cache};
    FileSet doomed;
    if (TryToRead([&] { table.metadata = iceberg::ReadTableMetadata(*table.files, each.metadata_location); }) &&
        AllowsGarbageCollection(table) && iceberg::OwnsFiles(*table.metadata)) {
      doomed = FilesOf(table, IfBroken::kSkip);
      // An old list may only show that no table is near: one that is may have changed, and lost the files listed there.
      std::vector<Table> near;
      if (!listing || !listing->Serves(table) || !listing->Near(table, !dry_run).empty()) {
        near = listing.emplace(table, other_catalogs).Near(table, !dry_run);
      }
      SpareSharedFiles(doomed, table, near);
    } else {
      listing.reset();  // It may have this table, which is about to go.
    }
    if (!dry_run) {
      catalog->ForgetDroppedTable(each.id);
    }
    try {
      deleted.push_back(DeleteFiles(*table.files, doomed, dry_run));
    } catch (const Error& error) {
      Fail(error.kind(), "Table '{}' is gone for good, but some of its files are left under {}. {}", table.FullName(),
           table.metadata ? table.metadata->location : each.metadata_location, error.what());
    }
    Uncache(*cache, each);
  }
  return deleted;
}

void Uncache(FileCache& cache, const catalog::DroppedTable& dropped) {
  if (const std::string_view folder = FolderOf(dropped.metadata_location); NameOf(folder) == "metadata") {
    cache.Forget(FolderOf(folder));
  }
}

}  // namespace varve::table
