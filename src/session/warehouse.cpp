#include "session/warehouse.h"

#include "base/error.h"
#include "base/ids.h"
#include "catalog/sql_catalog.h"
#include "session/listing.h"
#include "storage/local_file_system.h"

namespace varve {
namespace {

/// Tables record absolute locations, which must be the same however the warehouse is reached.
std::filesystem::path Canonical(const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::path path = std::filesystem::absolute(directory, error);
  if (!error) {
    path = std::filesystem::weakly_canonical(path, error);
  }
  if (error) {
    Fail(ErrorKind::kIcebergFilesystemError, "Cannot use '{}' as a warehouse: {}", directory.string(), error.message());
  }
  return path;
}

/// One that cannot be removed does no harm.
void RemoveEmptyFolders(const std::filesystem::path& folder) {
  std::error_code error;
  if (std::filesystem::is_directory(std::filesystem::symlink_status(folder, error))) {
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      RemoveEmptyFolders(entry->path());
    }
    std::filesystem::remove(folder, error);
  }
}

}  // namespace

Warehouse::Warehouse(const std::filesystem::path& directory, const WarehouseOptions& options)
    : state_(std::make_unique<State>(directory, options)) {}

Warehouse::~Warehouse() = default;

Warehouse::State::State(const std::filesystem::path& directory, const WarehouseOptions& options)
    : folder_(Canonical(directory)),
      engine_({options.memory_limit, folder_ / (".spill-" + RandomUuid())}),
      files_(storage::MakeLocalFileSystem()),
      database_(catalog::OpenCatalogDatabase(folder_ / "catalog.db")),
      directory_(database_),
      history_(folder_ / ".history", [this] { return QueriesBehindSnapshots(); }) {
  if (IsSetUp()) {
    return;
  }
  database_->Transact([&] {
    // Another process may have come first.
    if (IsSetUp()) {
      return;
    }
    database_->Execute("CREATE TABLE varve_catalogs (name TEXT PRIMARY KEY)");
    const SessionOptions defaults;
    CreateCatalog(*defaults.catalog);
    if (const auto first = FindCatalog(*defaults.catalog); !first->FindNamespace(*defaults.schema)) {
      first->CreateNamespace(*defaults.schema, {});
    }
  });
}

bool Warehouse::State::IsSetUp() {
  return !database_->Query("SELECT 1 FROM sqlite_master WHERE name = 'varve_catalogs'").empty();
}

std::vector<std::string> Warehouse::State::CatalogNames() {
  std::vector<std::string> names;
  for (const catalog::Sqlite::Row& row : database_->Query("SELECT name FROM varve_catalogs ORDER BY name")) {
    names.push_back(row[0].bytes());
  }
  return names;
}

std::shared_ptr<catalog::Catalog> Warehouse::State::FindCatalog(const std::string& name) {
  if (database_->Query("SELECT 1 FROM varve_catalogs WHERE name = ?", {name}).empty()) {
    return nullptr;
  }
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<catalog::Catalog>& catalog = catalogs_[name];
  if (!catalog) {
    catalog = catalog::MakeSqlCatalog(database_, name, folder_ / storage::EscapeSegment(name), files_);
  }
  return catalog;
}

std::vector<std::shared_ptr<catalog::Catalog>> Warehouse::State::CatalogsOtherThan(const catalog::Catalog& catalog) {
  std::vector<std::shared_ptr<catalog::Catalog>> others;
  for (const std::string& name : CatalogNames()) {
    if (auto other = FindCatalog(name); other && other.get() != &catalog) {
      others.push_back(std::move(other));
    }
  }
  return others;
}

bool Warehouse::State::CreateCatalog(const std::string& name) {
  return database_->Execute("INSERT OR IGNORE INTO varve_catalogs VALUES (?)", {name}) > 0;
}

bool Warehouse::State::DropCatalog(const std::string& name) {
  return database_->Execute("DELETE FROM varve_catalogs WHERE name = ?", {name}) > 0;
}

void Warehouse::State::CreateSchema(const session::SchemaName& schema, const iceberg::Properties& properties) {
  database_->Transact([&] {
    schema.catalog->CreateNamespace(schema.name, properties);
    directory_.RevokeAll(session::AccessObject(schema));
  });
}

void Warehouse::State::DropSchema(const session::SchemaName& schema) {
  database_->Transact([&] {
    schema.catalog->DropNamespace(schema.name);
    directory_.RevokeAll(session::AccessObject(schema));
  });
}

table::DeletedFiles Warehouse::State::Purge(const std::shared_ptr<catalog::Catalog>& catalog,
                                            const catalog::DroppedTable& dropped, bool dry_run) {
  const table::DeletedFiles deleted =
      table::PurgeDroppedTable(catalog, CatalogsOtherThan(*catalog), engine_.cache(), dropped, dry_run);
  // Only a folder that the catalog picked is certain to be the table's alone.
  if (!dry_run && dropped.metadata_location.starts_with(files_->Normalize(folder_.string()))) {
    const auto folder =
        std::filesystem::path(storage::LocalPath(dropped.metadata_location)).parent_path().parent_path();
    if (folder.parent_path().parent_path() == folder_ / storage::EscapeSegment(catalog->name())) {
      RemoveEmptyFolders(folder);
    }
  }
  return deleted;
}

std::set<std::string> Warehouse::State::QueriesBehindSnapshots() {
  std::set<std::string> ids;
  const auto add = [&ids](const std::function<iceberg::TableMetadataPtr()>& load) {
    session::UnlessUnreadable([&] {
      for (const iceberg::TableMetadataPtr table = load(); const iceberg::SnapshotPtr& snapshot : table->snapshots) {
        ids.insert(snapshot->Summary()[std::string(session::kQueryIdEntry)]);
      }
    });
  };
  for (const std::string& name : CatalogNames()) {
    const std::shared_ptr<catalog::Catalog> catalog = FindCatalog(name);
    for (const std::string& schema : catalog->ListNamespaces()) {
      for (const catalog::Entry& entry : catalog->List(schema)) {
        add([&] { return catalog->LoadTable({schema, entry.name}); });
      }
    }
    for (const catalog::DroppedTable& dropped : catalog->ListDroppedTables()) {
      add([&] { return iceberg::ReadTableMetadata(*catalog->files(), dropped.metadata_location); });
    }
  }
  return ids;
}

}  // namespace varve
