#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/sqlite.h"
#include "engine/engine.h"
#include "session/session.h"

namespace varve {

/// What the sessions of a warehouse share. Thread-safe.
struct Warehouse::State {
 public:
  State(const std::filesystem::path& directory, const WarehouseOptions& options);

  engine::Engine& engine() { return engine_; }

  /// Sorted.
  std::vector<std::string> CatalogNames();
  /// Null if there is none.
  std::shared_ptr<catalog::Catalog> FindCatalog(const std::string& name);
  std::vector<std::shared_ptr<catalog::Catalog>> CatalogsOtherThan(const catalog::Catalog& catalog);

  /// These return whether they changed anything. A dropped catalog's tables stay, and return with its name.
  bool CreateCatalog(const std::string& name);
  bool DropCatalog(const std::string& name);

 private:
  bool IsSetUp();

  std::filesystem::path directory_;
  std::shared_ptr<storage::FileSystem> files_;
  std::shared_ptr<catalog::Sqlite> database_;
  engine::Engine engine_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<catalog::Catalog>> catalogs_;
};

}  // namespace varve
