#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/sqlite.h"
#include "storage/folder_move.h"
#include "table/lock_file.h"

namespace varve::session {

inline constexpr std::string_view kDatabaseFile = "catalog.db";
inline constexpr std::string_view kMoveLockFile = ".move.lock";

/// A row of catalog.db that points to a metadata file: a table, a view or a dropped table.
struct Listing {
  std::string catalog;
  catalog::TableName name;
  catalog::EntryKind kind = catalog::EntryKind::kTable;
  std::string metadata_location;
  bool is_dropped = false;

  std::string ToString() const;
};

/// All of them, whether or not their catalogs are defined now.
std::vector<Listing> ListingsIn(catalog::Database& database);

/// A move whose old paths some tables still hold.
struct Move {
  storage::FolderMove paths;
  /// False only if the folder is known to have been renamed, so that no original is left.
  bool is_copy = true;
  /// Whether catalog.db has the new root.
  bool has_begun = false;
  /// Outside the warehouse, the folders of the tables that have yet to give up the right to delete there.
  std::vector<std::string> frozen;
};

/// Where a warehouse is, where its tables think that it is, and how far their relocation has come. Thread-safe.
///
/// catalog.db records the root by which tables name their files. Relocation begins with one transaction that records
/// the new root, the former ones and the rows that are yet to be seen to. Each row then changes in a transaction of its
/// own, and a last one forgets the former roots. At any point between them, the warehouse can be read or moved again.
class Placement {
 public:
  /// `directory` exists, and is as the user spelled it.
  Placement(const std::filesystem::path& directory, std::shared_ptr<catalog::Sqlite> database);
  /// Deletes what relocation has superseded, unless another process may still read it.
  ~Placement();

  /// The folder as new tables spell it.
  const std::filesystem::path& root() const { return root_; }
  catalog::Sqlite& database() const { return *database_; }
  bool is_writable() const { return is_writable_; }

  /// Null if all tables are in place, which is free to ask. It is the same object for as long as nothing changes.
  std::shared_ptr<const Move> move();

  /// Fails if the warehouse has gone elsewhere since it was opened.
  void CheckStillHere();

  /// Runs `relocate` while no other thread or process does, unless nothing is left to do or, with `once`, this process
  /// has done what it could. `wait` is called now and then meanwhile, and may throw.
  void Relocate(bool once, const std::function<void()>& wait, const std::function<void(const Move&)>& relocate);

  /// These two are for `relocate`. Settle does nothing if no row points to `from` any more.
  std::vector<Listing> Unsettled();
  void Settle(const std::string& from, const std::string& to, std::span<const std::string> superseded);

 private:
  /// The values of each kind of fact in catalog.db.
  using Facts = std::map<std::string, std::set<std::string>, std::less<>>;

  Facts ReadFacts();
  void Note(std::string_view kind, const std::string& value);
  void NoteRoot();
  std::set<std::string> InferRoots();
  std::vector<Listing> Unsettled(const Facts& facts, const storage::FolderMove& paths);
  std::shared_ptr<const Move> Survey(const Facts& facts);
  void Begin(const Move& move);
  void DeleteSuperseded() noexcept;

  const std::shared_ptr<catalog::Sqlite> database_;
  std::filesystem::path root_;
  /// The folder's device and inode, which a rename keeps.
  std::string identity_;
  bool is_writable_;
  /// Tells other processes that this one may read old files, or is relocating. Unset if the warehouse had not moved.
  std::optional<table::LockFile> locks_;

  std::timed_mutex relocating_;
  bool has_tried_ = false;

  std::mutex mutex_;
  Facts facts_;
  std::shared_ptr<const Move> move_;
};

}  // namespace varve::session
