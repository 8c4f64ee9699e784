#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "access/directory.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/sqlite.h"
#include "engine/engine.h"
#include "session/history.h"
#include "session/names.h"
#include "session/session.h"
#include "table/cleanup.h"

namespace varve {

namespace session {
class Placement;
struct Move;
}  // namespace session

/// What the sessions of a warehouse share. Thread-safe.
struct Warehouse::State {
 public:
  State(const std::filesystem::path& directory, const WarehouseOptions& options);
  ~State();

  const std::filesystem::path& folder() const { return folder_; }
  engine::Engine& engine() { return engine_; }
  access::Directory& directory() { return directory_; }
  session::QueryHistory& history() { return history_; }
  session::Placement& placement() { return *placement_; }

  /// Sorted.
  std::vector<std::string> CatalogNames();
  /// Null if there is none. Contacts no server.
  std::shared_ptr<catalog::Catalog> FindCatalog(const std::string& name);
  /// As CREATE CATALOG gave it, secrets included.
  std::optional<catalog::Definition> DefinitionOf(const std::string& name);
  /// The embedded ones, whose tables a clean-up in `catalog` spares. It does not depend on others' servers.
  std::vector<std::shared_ptr<catalog::Catalog>> CatalogsOtherThan(const catalog::Catalog& catalog);

  /// These return whether they changed anything. A dropped catalog's tables stay, and return with its definition.
  bool CreateCatalog(const std::string& name, const catalog::Definition& definition = {});
  bool DropCatalog(const std::string& name);

  /// A schema's grants begin and end with it.
  void CreateSchema(const session::SchemaName& schema, const iceberg::Properties& properties);
  void DropSchema(const session::SchemaName& schema);

  std::vector<table::DeletedFiles> Purge(const std::shared_ptr<catalog::Catalog>& catalog,
                                         const std::vector<catalog::DroppedTable>& dropped, bool dry_run);

 private:
  struct OpenedCatalog {
    catalog::Definition definition;
    std::shared_ptr<const session::Move> move;
    std::shared_ptr<catalog::Catalog> catalog;
  };

  bool IsSetUp();
  std::shared_ptr<catalog::Catalog> Open(const std::string& name, const catalog::Definition& definition,
                                         const session::Move* move);
  std::vector<std::shared_ptr<catalog::Catalog>> EmbeddedCatalogs();
  void ChangeSchema(const session::SchemaName& schema, const std::function<void()>& change);
  std::set<std::string> QueriesBehindSnapshots();

  std::filesystem::path folder_;
  /// Early, so that it starts up while the rest is opened.
  engine::Engine engine_;
  std::shared_ptr<storage::FileSystem> files_;
  std::shared_ptr<catalog::Sqlite> database_;
  std::unique_ptr<session::Placement> placement_;
  access::Directory directory_;
  session::QueryHistory history_;
  std::mutex mutex_;
  std::map<std::string, OpenedCatalog> catalogs_;
};

}  // namespace varve
