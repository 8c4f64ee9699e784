#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "access/directory.h"
#include "catalog/catalog.h"
#include "catalog/sqlite.h"
#include "engine/engine.h"
#include "session/history.h"
#include "session/names.h"
#include "session/session.h"
#include "table/cleanup.h"

namespace varve {

/// What the sessions of a warehouse share. Thread-safe.
struct Warehouse::State {
 public:
  State(const std::filesystem::path& directory, const WarehouseOptions& options);

  engine::Engine& engine() { return engine_; }
  access::Directory& directory() { return directory_; }
  session::QueryHistory& history() { return history_; }

  /// Sorted.
  std::vector<std::string> CatalogNames();
  /// Null if there is none.
  std::shared_ptr<catalog::Catalog> FindCatalog(const std::string& name);
  std::vector<std::shared_ptr<catalog::Catalog>> CatalogsOtherThan(const catalog::Catalog& catalog);

  /// These return whether they changed anything. A dropped catalog's tables stay, and return with its name.
  bool CreateCatalog(const std::string& name);
  bool DropCatalog(const std::string& name);

  /// A schema's grants begin and end with it.
  void CreateSchema(const session::SchemaName& schema, const iceberg::Properties& properties);
  void DropSchema(const session::SchemaName& schema);

  table::DeletedFiles Purge(const std::shared_ptr<catalog::Catalog>& catalog, const catalog::DroppedTable& dropped,
                            bool dry_run);

 private:
  bool IsSetUp();
  std::set<std::string> QueriesBehindSnapshots();

  std::filesystem::path folder_;
  /// Early, so that it starts up while the rest is opened.
  engine::Engine engine_;
  std::shared_ptr<storage::FileSystem> files_;
  std::shared_ptr<catalog::Sqlite> database_;
  access::Directory directory_;
  session::QueryHistory history_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<catalog::Catalog>> catalogs_;
};

}  // namespace varve
