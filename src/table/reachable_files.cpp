#include "table/reachable_files.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "iceberg/provenance.h"
#include "table/manifests.h"
#include "table/registration.h"

namespace varve::table {
namespace {

FileKind KindOf(iceberg::FileContent content) {
  if (content == iceberg::FileContent::kData) {
    return &DeletedFiles::data_files;
  }
  return content == iceberg::FileContent::kPositionDeletes ? &DeletedFiles::position_delete_files
                                                           : &DeletedFiles::equality_delete_files;
}

std::array<std::string, 3> FoldersOf(const Table& table) {
  const iceberg::TableMetadata& metadata = *table.metadata;
  return {table.files->Normalize(metadata.location), table.files->Normalize(metadata.DataFolder()),
          table.files->Normalize(metadata.MetadataFolder())};
}

/// The manifest lists, manifests and live files of all snapshots.
FileSet FilesOfSnapshots(const Table& table, IfBroken if_broken) {
  PrefetchHistory(table);
  FileSet files;
  const auto add = [&](std::string_view location, FileKind kind) {
    return files.try_emplace(table.files->Normalize(location), kind).second;
  };
  const auto read = [&](const std::function<void()>& step) {
    if (if_broken == IfBroken::kSkip) {
      TryToRead(step);
    } else {
      step();
    }
  };
  const auto add_manifest = [&](const iceberg::ManifestFile& file) {
    if (!add(file.path, &DeletedFiles::manifests) || file.live_files() == 0) {
      return;
    }
    const ManifestPtr manifest = LoadManifest(table, file);
    for (const iceberg::ManifestEntry& entry : manifest->entries()) {
      if (entry.is_live()) {
        add(entry.path, KindOf(entry.content));
      }
    }
  };
  for (const iceberg::SnapshotPtr& snapshot : table.metadata->snapshots) {
    read([&] {
      if (!snapshot->manifest_list.empty()) {
        add(snapshot->manifest_list, &DeletedFiles::manifest_lists);
      }
      const ManifestListPtr manifests = LoadManifestList(table, snapshot);
      for (const iceberg::ManifestFile& file : *manifests) {
        read([&] { add_manifest(file); });
      }
    });
  }
  return files;
}

/// A catalog's server may keep others' schemas and tables from us.
void ReadIfAllowed(const std::function<void()>& read) {
  try {
    TryToRead(read);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kPermissionDenied) {
      throw;
    }
  }
}

/// Each with its metadata file, if the catalog tells that in a listing.
std::map<catalog::TableName, std::string> TablesOf(catalog::Catalog& catalog) {
  if (auto locations = catalog.MetadataLocations()) {
    return *std::move(locations);
  }
  std::map<catalog::TableName, std::string> tables;
  for (const std::string& schema : catalog.ListNamespaces()) {
    ReadIfAllowed([&] {
      for (const catalog::Entry& entry : catalog.List(schema)) {
        if (entry.kind == catalog::EntryKind::kTable) {
          tables.emplace(catalog::TableName{schema, entry.name}, "");
        }
      }
    });
  }
  return tables;
}

}  // namespace

FileSet FilesOf(const Table& table, IfBroken if_broken) {
  const iceberg::TableMetadata& metadata = *table.metadata;
  FileSet files = FilesOfSnapshots(table, if_broken);
  for (const auto* list : {&metadata.statistics, &metadata.partition_statistics}) {
    for (const iceberg::StatisticsFile& file : *list) {
      files.try_emplace(table.files->Normalize(file.path), &DeletedFiles::statistics_files);
    }
  }
  for (const iceberg::MetadataLogEntry& entry : metadata.metadata_log) {
    files.try_emplace(table.files->Normalize(entry.location), &DeletedFiles::metadata_files);
  }
  if (!metadata.metadata_location.empty()) {
    files.try_emplace(table.files->Normalize(metadata.metadata_location), &DeletedFiles::metadata_files);
  }
  return files;
}

FileSet FilesOfNewest(const Table& table) {
  Table newest = table;
  const auto advance = [&] {
    iceberg::TableMetadataPtr current = table.catalog->FindTable(table.name);
    if (!current || current->uuid != table.metadata->uuid) {
      Fail(ErrorKind::kTransactionConflict, "Table '{}' was dropped or renamed meanwhile, so no file was deleted",
           table.FullName());
    }
    return std::exchange(newest.metadata, current)->metadata_location != current->metadata_location;
  };
  advance();
  while (true) {
    try {
      return FilesOf(newest, IfBroken::kFail);
    } catch (const Error& error) {
      // If the table has moved on, an expiry took the file.
      if (error.kind() != ErrorKind::kFileNotFound || !advance()) {
        throw;
      }
    }
  }
}

std::vector<Table> OtherTables(const Table& table, const Catalogs& other_catalogs, std::optional<int64_t> dropped_id) {
  std::vector<Table> tables;
  Catalogs catalogs = other_catalogs;
  catalogs.push_back(table.catalog);
  for (const std::shared_ptr<catalog::Catalog>& catalog : catalogs) {
    const bool is_own = catalog == table.catalog;
    const auto add = [&](const catalog::TableName& name, iceberg::TableMetadataPtr metadata) {
      if (metadata) {
        tables.push_back(FollowCopy({catalog, name, catalog->files(), table.cache, std::move(metadata)}));
      }
    };
    // Cleaning up on the local disk does not depend on the stores of other catalogs.
    const auto is_near = [&](const std::string& location) {
      return is_own || table.files->IsRemote(table.metadata->location) || !catalog->files()->IsRemote(location);
    };
    for (const auto& [name, location] : TablesOf(*catalog)) {
      if (is_near(location) && (!is_own || dropped_id || name != table.name)) {
        ReadIfAllowed([&] { add(name, catalog->FindTable(name)); });
      }
    }
    for (const catalog::DroppedTable& dropped : catalog->ListDroppedTables()) {
      if (is_near(dropped.metadata_location) && (!is_own || dropped.id != dropped_id)) {
        TryToRead([&] { add(dropped.name, iceberg::ReadTableMetadata(*catalog->files(), dropped.metadata_location)); });
      }
    }
  }
  return tables;
}

bool IsWithin(std::string_view location, std::string_view folder) {
  return location.starts_with(folder) && (location.size() == folder.size() || location[folder.size()] == '/');
}

Footprint::Footprint(const Table& table)
    : uuid_(table.metadata->uuid), has_added_files_(iceberg::HasAddedFiles(*table.metadata)) {
  TryToRead([&] {
    const auto folders = FoldersOf(table);
    for (const std::string& folder : folders) {
      if (folders_.empty() || !IsWithin(folder, folders_.front())) {
        folders_.push_back(folder);
      }
    }
  });
}

bool Footprint::MayReachFilesOf(const Footprint& other) const {
  const auto is_shared = [&](const std::string& ours) {
    return std::ranges::any_of(
        other.folders_, [&](const std::string& theirs) { return IsWithin(ours, theirs) || IsWithin(theirs, ours); });
  };
  return has_added_files_ || uuid_ == other.uuid_ || std::ranges::any_of(folders_, is_shared);
}

void SpareSharedFiles(FileSet& doomed, const Table& table, std::span<const Table> others) {
  if (iceberg::HasAddedFiles(*table.metadata)) {
    std::erase_if(doomed, [folders = FoldersOf(table)](const auto& file) {
      return std::ranges::none_of(folders, [&](const std::string& folder) { return IsWithin(file.first, folder); });
    });
  }
  const Footprint footprint(table);
  for (const Table& other : others) {
    if (Footprint(other).MayReachFilesOf(footprint)) {
      for (const auto& [location, kind] : FilesOf(other, IfBroken::kSkip)) {
        doomed.erase(location);
      }
    }
  }
}

DeletedFiles DeleteFiles(storage::FileSystem& file_system, const FileSet& doomed, bool dry_run) {
  DeletedFiles deleted;
  std::vector<std::string> locations;
  locations.reserve(doomed.size());
  for (const auto& [location, kind] : doomed) {
    ++(deleted.*kind);
    locations.push_back(location);
  }
  if (!dry_run) {
    file_system.Remove(locations);
  }
  return deleted;
}

bool AllowsGarbageCollection(const Table& table) { return table.metadata->BooleanProperty("gc.enabled", true); }

void CheckGarbageCollection(const Table& table) {
  if (!AllowsGarbageCollection(table)) {
    Fail(ErrorKind::kIcebergGcDisabled,
         "Cannot delete files of table '{}': its property gc.enabled is false, so other tables may share them",
         table.FullName());
  }
}

bool TryToRead(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    constexpr std::array kBroken{ErrorKind::kFileNotFound, ErrorKind::kIcebergInvalidMetadata, ErrorKind::kNotSupported,
                                 ErrorKind::kSchemaNotFound};
    if (!std::ranges::contains(kBroken, error.kind())) {
      throw;
    }
    return false;
  }
}

}  // namespace varve::table
