// A file is deleted only once catalog.db no longer leads to it. So while nobody can commit, the folder holds all that
// catalog.db needs. Nearly everything is copied beforehand, and writers wait only for what has come since.

#include "session/moves/backup.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/provenance.h"
#include "session/moves/placement.h"
#include "session/warehouse.h"
#include "storage/local_file_system.h"
#include "storage/relocation.h"
#include "table/reachable_files.h"

namespace varve::session {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBufferBytes = size_t{4} << 20;
/// An open file outlives its deletion, so as many as this need not be copied while writers wait.
constexpr size_t kMaxHeldFiles = 256;
constexpr int kMaxRounds = 8;

struct Stamp {
  uint64_t size = 0;
  fs::file_time_type modified;

  bool operator==(const Stamp&) const = default;
};

/// By their paths under a folder.
using Stamps = std::map<std::string, Stamp>;

/// Nothing if the file is gone.
std::optional<Stamp> StampOf(const fs::path& file) {
  std::error_code error;
  Stamp stamp{fs::file_size(file, error)};
  if (!error) {
    stamp.modified = fs::last_write_time(file, error);
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw fs::filesystem_error("read", file, error);
  }
  return error ? std::nullopt : std::optional(stamp);
}

bool IsTransient(std::string_view name) {
  // A catalog's folder may start with the database's name too.
  const auto is_database = [name](std::string_view suffix) {
    return name == std::string(kDatabaseFile).append(suffix);
  };
  return std::ranges::any_of(std::array{"", "-wal", "-shm", "-journal"}, is_database) || name.starts_with(".spill-") ||
         name == ".running" || name == kMoveLockFile || name == kUnfinishedBackupFile || name == "lost+found";
}

/// It follows links, since a catalog's or a table's folder may be one.
void ListInto(const fs::path& root, const fs::path& folder, Stamps& stamps) {
  std::error_code error;
  for (fs::directory_iterator entry(root / folder, error), end; entry != end; entry.increment(error)) {
    const fs::path path = folder / entry->path().filename();
    std::error_code gone;
    if (folder.empty() && IsTransient(path.native())) {
      continue;
    }
    if (entry->is_directory(gone)) {
      // A link to a folder above would never end.
      if (!entry->is_symlink(gone) ||
          !storage::PathUnder(fs::canonical(*entry).native(), fs::canonical(root / folder).native())) {
        ListInto(root, path, stamps);
      }
    } else if (const auto stamp = entry->is_regular_file(gone) ? StampOf(entry->path()) : std::nullopt) {
      stamps.emplace(path, *stamp);
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw fs::filesystem_error("list", root / folder, error);
  }
}

Stamps List(const fs::path& root) {
  Stamps stamps;
  ListInto(root, "", stamps);
  return stamps;
}

/// Keeps one folder like another.
class Mirror {
 public:
  Mirror(fs::path source, fs::path target) : source_(std::move(source)), target_(std::move(target)) {}

  /// Sees what has changed, and copies all of it but the largest files, which it only opens. Gives how many changed.
  size_t Capture() {
    wanted_ = List(source_);
    std::vector<std::string> changed;
    for (const auto& [path, stamp] : wanted_) {
      if (const auto found = copied_.find(path); found == copied_.end() || found->second != stamp) {
        changed.push_back(path);
      }
    }
    std::ranges::sort(changed, std::greater(), [this](const std::string& path) { return wanted_.at(path).size; });
    for (const std::string& path : changed) {
      std::unique_ptr<storage::ReadableFile> file;
      UnlessChanged(path, [&] { file = disk_->Open((source_ / path).native()); });
      if (file && held_.size() < kMaxHeldFiles) {
        held_.emplace(path, std::move(file));
      } else if (file) {
        Copy(path, *file);
      }
    }
    return changed.size();
  }

  /// Completes the copy of what Capture saw.
  void Complete() {
    for (const auto& [path, file] : std::exchange(held_, {})) {
      Copy(path, *file);
    }
    std::erase_if(copied_, [this](const auto& file) {
      if (wanted_.contains(file.first)) {
        return false;
      }
      fs::remove(target_ / file.first);
      return true;
    });
  }

  const Stamps& copied() const { return copied_; }

 private:
  /// No table needs a file that is deleted or cut short while it is being read.
  void UnlessChanged(const std::string& path, const std::function<void()>& read) {
    try {
      read();
    } catch (const Error&) {
      if (StampOf(source_ / path) == wanted_.at(path)) {
        throw;
      }
      wanted_.erase(path);
    }
  }

  void Copy(const std::string& path, const storage::ReadableFile& file) {
    const fs::path target = target_ / path;
    copied_.erase(path);
    fs::remove(target);
    const std::unique_ptr<storage::WritableFile> copy = disk_->Create(target.native());
    std::error_code gone;
    if (const fs::perms mode = fs::status(source_ / path, gone).permissions(); !gone) {
      fs::permissions(target, mode);
    }
    for (uint64_t offset = 0; offset < file.size(); offset += buffer_.size()) {
      buffer_.resize(std::min<uint64_t>(kBufferBytes, file.size() - offset));
      UnlessChanged(path, [&] { file.Read(offset, buffer_); });
      if (!wanted_.contains(path)) {
        return;
      }
      copy->Append(buffer_);
    }
    copy->Close();
    // The removal of orphans goes by this time.
    fs::last_write_time(target, wanted_.at(path).modified);
    copied_[path] = {file.size(), wanted_.at(path).modified};
  }

  const fs::path source_;
  const fs::path target_;
  const std::shared_ptr<storage::FileSystem> disk_ = storage::MakeLocalFileSystem();
  Stamps copied_;
  Stamps wanted_;
  std::map<std::string, std::unique_ptr<storage::ReadableFile>> held_;
  std::string buffer_;
};

/// Marks the folder as an unfinished backup, and empties it of what an earlier attempt may have left torn.
void Claim(const fs::path& source, const fs::path& target, storage::FileSystem& disk) {
  const std::string real_source = fs::canonical(source);
  if (storage::PathUnder(real_source, target.native()) || storage::PathUnder(target.native(), real_source)) {
    Fail(ErrorKind::kInvalidArguments, "Cannot back up to '{}': the warehouse and its backup cannot hold each other",
         target.string());
  }
  const std::vector<std::string> marker = {target / kUnfinishedBackupFile};
  if (fs::exists(marker[0])) {
    for (const fs::directory_entry& entry : fs::directory_iterator(target)) {
      if (entry.path() != marker[0] && entry.path().filename() != "lost+found") {
        fs::remove_all(entry);
      }
    }
    return;
  }
  if (fs::create_directories(target)) {
    fs::permissions(target, fs::status(source).permissions() | fs::perms::owner_all);
  }
  if (!std::ranges::all_of(fs::directory_iterator(target),
                           [](const auto& entry) { return entry.path().filename() == "lost+found"; })) {
    Fail(ErrorKind::kAlreadyExists, "Cannot back up to '{}': it is not empty", target.string());
  }
  disk.Write(marker[0], "");
  disk.MakeDurable(marker);
}

/// A connection of its own, since SQLite copies nothing within a transaction.
void CopyDatabase(const fs::path& source, const fs::path& target, storage::FileSystem& disk) {
  const fs::path copy = target / kDatabaseFile;
  fs::remove(copy);
  // It may hold secrets, so it has its permissions before it has content.
  disk.Write(copy.native(), "");
  fs::permissions(copy, fs::status(source / kDatabaseFile).permissions() | fs::perms::owner_write);
  catalog::Sqlite(source / kDatabaseFile).Execute("VACUUM INTO ?", {copy.string()});
}

std::vector<std::string> VersionsIn(const fs::path& folder) {
  catalog::Sqlite database(folder / kDatabaseFile);
  std::vector<std::string> locations;
  std::ranges::transform(ListingsIn(database), std::back_inserter(locations), &Listing::metadata_location);
  return locations;
}

void CopyOneMoment(Placement& placement, const fs::path& target, Mirror& mirror, storage::FileSystem& disk) {
  for (int round = 1; round <= kMaxRounds; ++round) {
    const size_t changed = mirror.Capture();
    mirror.Complete();
    if (changed <= kMaxHeldFiles && round > 1) {
      break;
    }
  }
  const auto capture = [&] {
    CopyDatabase(placement.root(), target, disk);
    mirror.Capture();
  };
  if (placement.is_writable()) {
    placement.database().Transact(capture);
    mirror.Complete();
    return;
  }
  // Who may not write cannot hold writers off, and can only see that there were none.
  for (int round = 1; round <= kMaxRounds; ++round) {
    capture();
    mirror.Complete();
    if (VersionsIn(placement.root()) == VersionsIn(target)) {
      return;
    }
  }
  Fail(ErrorKind::kTransactionConflict,
       "Cannot back up '{}': its tables keep changing, and it takes write access to make their writers wait",
       placement.root().string());
}

std::vector<std::string> LeftOut(Warehouse::State& warehouse, const fs::path& target) {
  std::vector<std::string> names;
  for (const std::string& name : warehouse.CatalogNames()) {
    if (!catalog::IsEmbedded(warehouse.DefinitionOf(name).value_or(catalog::Definition()))) {
      names.push_back("catalog " + name);
    }
  }
  const std::shared_ptr<const Move> move = warehouse.placement().move();
  storage::FolderMove paths{target, move ? move->paths.former_roots : std::vector<std::string>()};
  paths.former_roots.push_back(warehouse.placement().root());
  const auto files = storage::MakeMovedFileSystem(storage::MakeLocalFileSystem(), paths, {});
  const auto is_inside = [&](const std::string& location) { return paths.Apply(location) != location; };
  catalog::Sqlite database(target / kDatabaseFile);
  for (const Listing& listing : ListingsIn(database)) {
    bool is_whole = is_inside(listing.metadata_location);
    if (is_whole && listing.kind == catalog::EntryKind::kTable) {
      table::TryToRead([&] {
        const iceberg::TableMetadataPtr table = iceberg::ReadTableMetadata(*files, listing.metadata_location);
        is_whole =
            is_inside(table->location) && !iceberg::HasAddedFiles(*table) &&
            (iceberg::CopiedFrom(*table) || (is_inside(table->DataFolder()) && is_inside(table->MetadataFolder())));
      });
    }
    if (!is_whole) {
      names.push_back(fmt::format("{} {}", Lower(catalog::NounOf(listing.kind)), listing.ToString()));
    }
  }
  return names;
}

}  // namespace

BackupReport Backup(Warehouse::State& warehouse, const fs::path& given) try {
  Placement& placement = warehouse.placement();
  const std::shared_ptr<storage::FileSystem> disk = storage::MakeLocalFileSystem();
  const fs::path target = fs::weakly_canonical(fs::absolute(given) / "x").parent_path();
  Claim(placement.root(), target, *disk);
  Mirror mirror(placement.root(), target);
  CopyOneMoment(placement, target, mirror, *disk);

  BackupReport report{.left_out = LeftOut(warehouse, target)};
  const std::vector<std::string> database = {target / kDatabaseFile};
  std::vector<std::string> written = database;
  report.bytes = fs::file_size(database[0]);
  for (const auto& [path, stamp] : mirror.copied()) {
    written.push_back(target / path);
    report.bytes += stamp.size;
  }
  report.files = std::ssize(written);
  disk->MakeDurable(written);
  fs::remove(target / kUnfinishedBackupFile);
  disk->MakeDurable(database);
  return report;
} catch (const fs::filesystem_error& error) {
  Fail(ErrorKind::kIcebergFilesystemError, "Cannot back up to '{}': '{}': {}", given.string(), error.path1().string(),
       error.code().message());
}

}  // namespace varve::session
