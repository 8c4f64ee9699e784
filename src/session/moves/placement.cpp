#include "session/moves/placement.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/error.h"
#include "base/ids.h"
#include "storage/local_file_system.h"
#include "storage/relocation.h"
#include "table/reachable_files.h"

namespace varve::session {
namespace {

namespace fs = std::filesystem;
using Row = catalog::Database::Row;
using table::Flag;
using table::FolderOf;

// The kinds of fact in the table varve_placement.
constexpr std::string_view kRoot = "root";
constexpr std::string_view kIdentity = "identity";
constexpr std::string_view kFormerRoot = "former root";
/// Is there if the original may still be in use.
constexpr std::string_view kCopy = "copy";
/// A metadata location whose table has not been relocated.
constexpr std::string_view kUnsettled = "unsettled";
/// A file that nothing needs but readers from before the relocation, as a path under the root.
constexpr std::string_view kSuperseded = "superseded";

constexpr std::chrono::milliseconds kPause{10};

std::string IdentityOf(const fs::path& folder) {
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 ? fmt::format("{}:{}", status.st_dev, status.st_ino) : "";
}

/// Devices may be numbered anew at each boot.
bool HaveSameInode(std::string_view one, std::string_view other) {
  return one.substr(one.find(':') + 1) == other.substr(other.find(':') + 1);
}

std::string OnlyValue(const auto& facts, std::string_view kind) {
  const auto found = facts.find(kind);
  return found == facts.end() ? "" : *found->second.begin();
}

bool Exists(const std::string& path) {
  std::error_code error;
  return fs::exists(path, error);
}

/// The root that a warehouse had when it wrote this file, if what is now under `root` shows that it was another.
/// Tables' folders and metadata files have random names, so they are not found by chance.
std::optional<std::string> RootBehind(const Listing& listing, const std::string& root, bool trusts_any_layout) {
  const std::string path = storage::LocalPath(listing.metadata_location);
  const std::string catalog_folder = "/" + storage::EscapeSegment(listing.catalog) + "/";
  for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const std::string rest = path.substr(slash);
    // CATALOG/SCHEMA/TABLE-ID/metadata/FILE. The folder decides, so that a missing file is not sought in the original.
    const bool is_usual = rest.starts_with(catalog_folder) && std::ranges::count(rest, '/') >= 4;
    std::error_code error;
    if ((is_usual ? Exists(root + std::string(FolderOf(rest))) : trusts_any_layout && Exists(root + rest)) &&
        fs::weakly_canonical(root + rest, error) != path) {
      return path.substr(0, slash);
    }
  }
  return std::nullopt;
}

bool IsLocal(std::string_view location) { return storage::PathUnder("file:///", location) && location.contains('/'); }

/// A purge that came meanwhile could not remove the table's folder.
void RemoveEmptyTableFolders(const fs::path& root, fs::path folder) {
  constexpr int kSchemaDepth = 2;
  std::error_code error;
  while (std::distance(folder.begin(), folder.end()) > kSchemaDepth && fs::remove(root / folder, error)) {
    folder = folder.parent_path();
  }
}

}  // namespace

std::string Listing::ToString() const {
  return fmt::format("{}.{}{}", catalog, name.ToString(), is_dropped ? " (dropped)" : "");
}

std::vector<Listing> ListingsIn(catalog::Database& database) {
  std::vector<Listing> listings;
  for (const Row& row : database.Query(
           "SELECT catalog_name, table_namespace, table_name, iceberg_type IS 'VIEW', metadata_location, 0 "
           "FROM iceberg_tables WHERE metadata_location IS NOT NULL UNION ALL "
           "SELECT catalog_name, table_namespace, table_name, 0, metadata_location, 1 FROM varve_dropped_tables "
           "ORDER BY 6, 1, 2, 3, 5")) {
    listings.push_back({row[0].bytes(),
                        {row[1].bytes(), row[2].bytes()},
                        row[3].integer() != 0 ? catalog::EntryKind::kView : catalog::EntryKind::kTable,
                        row[4].bytes(),
                        row[5].integer() != 0});
  }
  return listings;
}

Placement::Placement(const fs::path& directory, std::shared_ptr<catalog::Sqlite> database)
    : database_(std::move(database)),
      // The path may pass through a folder that does not exist, as `missing/../lake` does.
      root_(fs::canonical(fs::weakly_canonical(fs::absolute(directory)))),
      identity_(IdentityOf(root_)),
      is_writable_(access(root_.c_str(), W_OK) == 0 && access((root_ / kDatabaseFile).c_str(), W_OK) == 0) {
  facts_ = ReadFacts();
  std::string recorded = OnlyValue(facts_, kRoot);
  if (recorded.empty()) {
    const std::set<std::string> inferred = InferRoots();
    recorded = inferred.size() == 1 ? *inferred.begin() : "";
  }
  // The same folder under another name is no move. A copy never looks at its original to find out.
  if (!recorded.empty() && recorded != root_ &&
      (fs::absolute(directory / "").lexically_normal() == fs::path(recorded) / "" ||
       HaveSameInode(OnlyValue(facts_, kIdentity), identity_)) &&
      IdentityOf(recorded) == identity_) {
    root_ = recorded;
  }

  move_ = Survey(facts_);
  if (!is_writable_) {
    return;
  }
  if (!move_ && (OnlyValue(facts_, kRoot) != root_ || OnlyValue(facts_, kIdentity) != identity_)) {
    try {
      database_->Transact([this] {
        // Another process may have begun to relocate it.
        facts_ = ReadFacts();
        move_ = Survey(facts_);
        if (!move_) {
          NoteRoot();
        }
      });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a full disk must not keep anybody from reading.
    }
  }
  if (move_) {
    locks_.emplace(root_ / kMoveLockFile).Raise(Flag::kReading);
  } else if (facts_.contains(kSuperseded)) {
    locks_.emplace(root_ / kMoveLockFile);
    DeleteSuperseded();
    locks_.reset();
  }
}

Placement::~Placement() {
  if (locks_) {
    DeleteSuperseded();
  }
}

// Of the superseded files, which may be many, it reads only one.
Placement::Facts Placement::ReadFacts() {
  Facts facts;
  if (database_->Query("SELECT 1 FROM sqlite_schema WHERE name = 'varve_placement'").empty()) {
    return facts;
  }
  for (const Row& row :
       database_->Query("SELECT kind, value FROM varve_placement WHERE kind < ?1 OR kind > ?1 UNION ALL "
                        "SELECT * FROM (SELECT kind, value FROM varve_placement WHERE kind = ?1 LIMIT 1)",
                        {std::string(kSuperseded)})) {
    facts[row[0].bytes()].insert(row[1].bytes());
  }
  return facts;
}

void Placement::Note(std::string_view kind, const std::string& value) {
  database_->Execute("INSERT OR IGNORE INTO varve_placement VALUES (?, ?)", {std::string(kind), value});
}

void Placement::NoteRoot() {
  database_->Execute(
      "CREATE TABLE IF NOT EXISTS varve_placement (kind TEXT, value TEXT, PRIMARY KEY (kind, value)) WITHOUT ROWID");
  database_->Execute("DELETE FROM varve_placement WHERE kind <> ?", {std::string(kSuperseded)});
  Note(kRoot, root_);
  Note(kIdentity, identity_);
}

// Earlier releases recorded no root, and other engines may have reached the folder by another name.
std::set<std::string> Placement::InferRoots() {
  std::vector<Listing> listings = ListingsIn(*database_);
  std::erase_if(listings, [](const Listing& listing) { return !IsLocal(listing.metadata_location); });
  const size_t in_place = std::erase_if(listings, [this](const Listing& listing) {
    const std::string path = storage::LocalPath(listing.metadata_location);
    return storage::PathUnder(root_.native(), path) && Exists(std::string(FolderOf(path)));
  });
  std::set<std::string> roots;
  for (const Listing& listing : listings) {
    // Where some tables are in place, a file that is also found elsewhere is more likely somebody's spare copy.
    if (std::optional<std::string> root = RootBehind(listing, root_, in_place == 0)) {
      roots.insert(*std::move(root));
    }
  }
  return roots;
}

std::shared_ptr<const Move> Placement::Survey(const Facts& facts) {
  const std::string recorded = OnlyValue(facts, kRoot);
  Move move{.paths = {.root = root_}, .is_copy = facts.contains(kCopy), .has_begun = recorded == root_};
  std::set<std::string> former =
      facts.contains(kFormerRoot) ? facts.find(kFormerRoot)->second : std::set<std::string>();
  if (!move.has_begun) {
    former.merge(InferRoots());
    former.insert(recorded);
    move.is_copy |= OnlyValue(facts, kIdentity) != identity_;
  }
  former.erase("");
  former.erase(root_);
  if (former.empty()) {
    return nullptr;
  }
  move.paths.former_roots.assign(former.begin(), former.end());
  if (move.is_copy) {
    for (const Listing& listing : move.has_begun ? Unsettled(facts, move.paths) : ListingsIn(*database_)) {
      const std::string location = move.paths.Apply(listing.metadata_location);
      if (const std::string_view folder = FolderOf(location); !move.paths.Holds(folder)) {
        move.frozen.emplace_back(folder.ends_with("/metadata") ? FolderOf(folder) : folder);
      }
    }
  }
  return std::make_shared<const Move>(std::move(move));
}

std::shared_ptr<const Move> Placement::move() {
  std::unique_lock lock(mutex_);
  if (!move_) {
    return nullptr;
  }
  // A thread may come here within a transaction, so this lock is never held while waiting for the database.
  lock.unlock();
  Facts facts = ReadFacts();
  lock.lock();
  if (facts == facts_) {
    return move_;
  }
  lock.unlock();
  std::shared_ptr<const Move> surveyed = Survey(facts);
  lock.lock();
  if (move_) {
    facts_ = std::move(facts);
    move_ = surveyed;
  }
  return surveyed;
}

void Placement::CheckStillHere() {
  if (IdentityOf(root_) != identity_) {
    Fail(ErrorKind::kIcebergFilesystemError,
         "The warehouse was moved away from '{}' while it was open. Open it again where it is now", root_.string());
  }
  if (const std::string recorded = OnlyValue(ReadFacts(), kRoot); !recorded.empty() && recorded != root_ && !move()) {
    Fail(ErrorKind::kIcebergFilesystemError,
         "Another process reaches the warehouse as '{}', and has relocated it there. Use one path at a time, and open "
         "it again",
         recorded);
  }
}

void Placement::Relocate(bool once, const std::function<void()>& wait,
                         const std::function<void(const Move&)>& relocate) {
  if (!move()) {
    return;
  }
  if (!is_writable_) {
    Fail(ErrorKind::kIcebergFilesystemError, "Cannot relocate the warehouse to '{}', which is read-only",
         root_.string());
  }
  std::unique_lock turn(relocating_, std::defer_lock);
  while (!turn.try_lock_for(kPause)) {
    wait();
  }
  if (once && has_tried_) {
    return;
  }
  const std::unique_ptr<table::LockFile, decltype([](table::LockFile* locks) { locks->Lower(Flag::kWriting); })> lower(
      &*locks_);
  // Two that raise the flag at once both step back, for different times.
  for (locks_->Raise(Flag::kWriting); locks_->IsRaised(Flag::kWriting); locks_->Raise(Flag::kWriting)) {
    locks_->Lower(Flag::kWriting);
    wait();
    std::this_thread::sleep_for(kPause + std::chrono::milliseconds(RandomId() % kPause.count()));
  }
  if (const std::shared_ptr<const Move> found = move()) {
    if (!found->has_begun) {
      Begin(*found);
    }
    relocate(*found);
    database_->Transact([this] {
      if (Unsettled().empty()) {
        NoteRoot();
      }
    });
  }
  has_tried_ = true;
}

void Placement::Begin(const Move& move) {
  const fs::path file = root_ / kDatabaseFile;
  if (move.is_copy && (fs::is_symlink(file) || fs::hard_link_count(file) > 1)) {
    Fail(ErrorKind::kNotSupported,
         "'{}' is a link, so changing it would change another warehouse too. Put a real copy in its place",
         file.string());
  }
  database_->Transact([&] {
    NoteRoot();
    for (const std::string& root : move.paths.former_roots) {
      Note(kFormerRoot, root);
    }
    if (move.is_copy) {
      Note(kCopy, "");
    }
    for (const Listing& listing : ListingsIn(*database_)) {
      Note(kUnsettled, listing.metadata_location);
    }
    for (const Row& row : database_->Query("SELECT rowid, property_value FROM iceberg_namespace_properties "
                                           "WHERE property_key = 'location' AND property_value IS NOT NULL")) {
      database_->Execute("UPDATE iceberg_namespace_properties SET property_value = ? WHERE rowid = ?",
                         {move.paths.Apply(row[1].bytes()), row[0]});
    }
    // A catalog that a server keeps is the same one for every copy.
    for (const Row& row : database_->Query(
             "SELECT rowid, value FROM varve_catalog_properties WHERE name LIKE '%.default-warehouse-dir' AND "
             "catalog_name NOT IN (SELECT catalog_name FROM varve_catalog_properties WHERE name = "
             "'iceberg.catalog.type')")) {
      database_->Execute("UPDATE varve_catalog_properties SET value = ? WHERE rowid = ?",
                         {move.paths.Apply(row[1].bytes()), row[0]});
    }
  });
}

std::vector<Listing> Placement::Unsettled() {
  const std::shared_ptr<const Move> found = move();
  return found ? Unsettled(ReadFacts(), found->paths) : std::vector<Listing>();
}

std::vector<Listing> Placement::Unsettled(const Facts& facts, const storage::FolderMove& paths) {
  const auto noted = facts.find(kUnsettled);
  std::vector<Listing> listings = ListingsIn(*database_);
  // Another engine may have committed at the old path meanwhile.
  std::erase_if(listings, [&](const Listing& listing) {
    const std::string& location = listing.metadata_location;
    return (noted == facts.end() || !noted->second.contains(location)) && paths.Apply(location) == location;
  });
  return listings;
}

void Placement::Settle(const std::string& from, const std::string& to, std::span<const std::string> superseded) {
  database_->Transact([&] {
    database_->Execute("DELETE FROM varve_placement WHERE kind = ? AND value = ?", {std::string(kUnsettled), from});
    if (to == from) {
      return;
    }
    const int64_t changed =
        database_->Execute(
            "UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = NULL "
            "WHERE metadata_location = ?",
            {to, from}) +
        database_->Execute("UPDATE varve_dropped_tables SET metadata_location = ? WHERE metadata_location = ?",
                           {to, from});
    for (const std::string& location : superseded.first(changed > 0 ? superseded.size() : 0)) {
      Note(kSuperseded, std::string(storage::PathUnder(root_.native(), location).value().substr(1)));
    }
  });
}

void Placement::DeleteSuperseded() noexcept {
  try {
    // Of two that leave at once, one must find the other gone.
    locks_->Lower(Flag::kReading);
    // A table that is not yet settled may share files with one that is.
    if (move() || locks_->IsRaised(Flag::kReading)) {
      return;
    }
    CheckStillHere();
    std::vector<std::string> files;
    std::set<fs::path> folders;
    for (const Row& row :
         database_->Query("SELECT value FROM varve_placement WHERE kind = ?", {std::string(kSuperseded)})) {
      files.push_back(root_ / row[0].bytes());
      folders.insert(fs::path(row[0].bytes()).parent_path());
    }
    storage::MakeLocalFileSystem()->Remove(files);
    for (const fs::path& folder : folders) {
      RemoveEmptyTableFolders(root_, folder);
    }
    database_->Execute("DELETE FROM varve_placement WHERE kind = ?", {std::string(kSuperseded)});
  } catch (const std::exception&) {
    return;  // Whoever opens the warehouse next tries again.
  }
}

}  // namespace varve::session
