#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <unordered_set>

#include "base/clock.h"
#include "base/datetime.h"
#include "base/error.h"
#include "iceberg/provenance.h"
#include "table/activity.h"
#include "table/cleanup.h"
#include "table/reachable_files.h"
#include "table/transaction.h"

namespace varve::table {
namespace {

/// A writer of older files is taken to be dead, unless it is seen running.
constexpr int64_t kYoungMs = 7 * kMillisPerDay;
/// Of earlier removals, which may not have got to their files yet.
constexpr size_t kEarlierSignatures = 50;

/// Whittles the files under a table's location down to those that nothing claims.
class OrphanFinder {
 public:
  OrphanFinder(const Table& table, std::vector<storage::FileInfo> files)
      : table_(table),
        location_(table.files->Normalize(table.metadata->location)),
        data_folder_(table.files->Normalize(table.metadata->DataFolder())),
        metadata_folder_(table.files->Normalize(table.metadata->MetadataFolder())),
        files_(std::move(files)) {}

  /// Files are matched by name alone, for links can give one file several locations.
  void Spare(const FileSet& reached) {
    std::unordered_set<std::string_view> names;
    for (const auto& [location, kind] : reached) {
      names.insert(NameOf(location));
    }
    SpareIf([&](const storage::FileInfo& file) { return names.contains(NameOf(file.location)); });
  }

  void SpareTable(const Table& other) {
    TryToRead([&] {
      for (const std::string& folder :
           {other.metadata->location, other.metadata->DataFolder(), other.metadata->MetadataFolder()}) {
        SpareFolder(other.files->Normalize(folder));
      }
    });
    TryToRead([&] { Spare(FilesOf(other, IfBroken::kSkip)); });
  }

  /// Spares the tables and views that the remaining metadata files tell of.
  void SpareUnknownTables() {
    std::vector<std::string> metadata_files;
    for (const storage::FileInfo& file : files_) {
      if (IsMetadataFile(file.location)) {
        metadata_files.push_back(file.location);
      }
    }
    for (const std::string& location : metadata_files) {
      const std::string_view folder = FolderOf(location);
      SpareFolder(NameOf(folder) == "metadata" ? FolderOf(folder) : folder);
      SpareIfAnothers(location);
    }
  }

  /// A location may hold more than the table, so outside the table's two folders only Iceberg's kinds of file count.
  void SpareForeignAndYoung(int64_t older_than_ms) {
    SpareIf([&](const storage::FileInfo& file) {
      constexpr std::array kEndings{".parquet", ".avro", ".orc", ".puffin", ".stats"};
      const std::string& location = file.location;
      const bool may_be_ours = IsOwnFolder(data_folder_, location) || IsOwnFolder(metadata_folder_, location) ||
                               IsMetadataFile(location) ||
                               std::ranges::any_of(kEndings, [&](const char* end) { return location.ends_with(end); });
      return !may_be_ours || file.modified_ms >= older_than_ms || NameOf(location) == "version-hint.text";
    });
  }

  void SpareRunning(const Activity& activity) {
    SpareIf([&](const storage::FileInfo& file) { return activity.OthersMayCommit(*table_.metadata, file.location); });
  }

  const std::vector<storage::FileInfo>& files() const { return files_; }

 private:
  bool IsOwnFolder(const std::string& folder, std::string_view location) const {
    return !IsWithin(location_, folder) && IsWithin(location, folder);
  }

  void SpareIf(const std::function<bool(const storage::FileInfo&)>& spared) { std::erase_if(files_, spared); }

  /// Leaves another's folder alone, unless it is one of the table's own too.
  void SpareFolder(std::string_view folder) {
    if (!IsWithin(location_, folder) && folder != data_folder_ && folder != metadata_folder_) {
      SpareIf([&](const storage::FileInfo& file) { return IsWithin(file.location, folder); });
    }
  }

  void SpareIfAnothers(const std::string& metadata_location) {
    Table other = table_;
    try {
      other.metadata = iceberg::ReadTableMetadata(*table_.files, metadata_location);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::kFileNotFound || error.kind() == ErrorKind::kIcebergInvalidMetadata) {
        // It is gone, a view's, or the work of a writer that died. A view has no other files.
        if (TryToRead([&] { iceberg::ParseViewMetadata(table_.files->Read(metadata_location), metadata_location); })) {
          Spare({{metadata_location, &DeletedFiles::metadata_files}});
        }
        return;
      }
      // There is no telling which files such a table has, but a folder of its own has been spared whole.
      if (std::ranges::contains(files_, metadata_location, &storage::FileInfo::location)) {
        throw;
      }
      return;
    }
    if (other.metadata->uuid != table_.metadata->uuid) {
      SpareTable(other);
    }
  }

  const Table& table_;
  std::string location_;
  std::string data_folder_;
  std::string metadata_folder_;
  std::vector<storage::FileInfo> files_;
};

/// Writers on other machines cannot be seen. A commit makes them lose the race, and tells those whose files are to go.
/// Returns whether it made one.
bool StopWriters(const Table& table, const std::vector<storage::FileInfo>& doomed,
                 const std::shared_ptr<Activity>& activity) {
  std::set<std::string> signatures;
  bool has_metadata = false;
  for (const storage::FileInfo& file : doomed) {
    if (file.modified_ms > NowMillis() - kYoungMs) {
      has_metadata = has_metadata || IsMetadataFile(file.location);
      if (const std::optional<std::string_view> signature = Activity::SignatureOf(file.location)) {
        signatures.emplace(*signature);
      }
    }
  }
  if ((signatures.empty() && !has_metadata) || table.metadata->format_version < iceberg::kDefaultFormatVersion) {
    return false;
  }
  Transaction transaction(table.catalog, table.cache, activity);
  transaction.Stage(table, [&](Draft& draft) {
    std::vector<std::string> listed(signatures.begin(), signatures.end());
    const std::string earlier = draft.metadata().Property(kRemovedWritesProperty, "");
    for (const auto signature : std::views::split(earlier, ' ') | std::views::take(kEarlierSignatures)) {
      listed.emplace_back(signature.begin(), signature.end());
    }
    draft.Apply(
        {iceberg::SetProperties{{{std::string(kRemovedWritesProperty), fmt::to_string(fmt::join(listed, " "))}}}});
  });
  transaction.Commit();
  return true;
}

}  // namespace

Orphans RemoveOrphanFiles(const Table& table, const Catalogs& other_catalogs, int64_t older_than_ms, bool dry_run,
                          const std::shared_ptr<Activity>& activity) {
  CheckGarbageCollection(table);
  iceberg::RefuseChangeOfCopy(*table.metadata);
  if (!iceberg::OwnsFiles(*table.metadata)) {
    Fail(ErrorKind::kIcebergGcDisabled,
         "Cannot delete files of table '{}': it was registered, so another catalog may use them. If none does, an "
         "admin can set its property \"{}\" to true",
         table.FullName(), iceberg::kOwnsFilesProperty);
  }
  // Listing comes first, so that whatever is committed meanwhile is seen to be in use.
  OrphanFinder finder(table, table.files->List(table.metadata->location));
  Orphans orphans{.scanned_files = std::ssize(finder.files())};
  // A writer that is not running by now has either committed or given up.
  if (activity) {
    finder.SpareRunning(*activity);
  }
  const FileSet active = FilesOfNewest(table);
  orphans.active_files = std::ssize(active);
  orphans.processed_manifests = std::ranges::count(active, &DeletedFiles::manifests, &FileSet::value_type::second);

  finder.Spare(active);
  finder.SpareUnknownTables();
  finder.SpareForeignAndYoung(older_than_ms);
  if (!finder.files().empty()) {
    for (const Table& other : OtherTables(table, other_catalogs)) {
      finder.SpareTable(other);
    }
  }

  if (!dry_run && StopWriters(table, finder.files(), activity)) {
    finder.Spare(FilesOfNewest(table));
  }

  orphans.files = finder.files();
  FileSet doomed;
  for (const storage::FileInfo& file : orphans.files) {
    doomed.emplace(file.location, &DeletedFiles::data_files);
  }
  DeleteFiles(*table.files, doomed, dry_run);
  return orphans;
}

}  // namespace varve::table
