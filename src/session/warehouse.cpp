#include "session/warehouse.h"

#include <unistd.h>

#include "base/error.h"
#include "catalog/sql_catalog.h"
#include "engine/spill_claim.h"
#include "session/atomically.h"
#include "session/listing.h"
#include "session/moves/backup.h"
#include "session/moves/placement.h"
#include "storage/local_file_system.h"

namespace varve {
namespace {

using session::kDatabaseFile;

/// Its owner and group keep their access, so that a team can still share the warehouse.
void HideFromOtherAccounts(const std::filesystem::path& database) {
  for (const std::string_view suffix : {"", "-wal"}) {
    const std::string file = database.string() + std::string(suffix);
    std::error_code error;
    const std::filesystem::perms others = std::filesystem::perms::others_all;
    if ((std::filesystem::status(file, error).permissions() & others) != std::filesystem::perms::none) {
      std::filesystem::permissions(file, others, std::filesystem::perm_options::remove, error);
    }
    if (error) {
      Fail(ErrorKind::kIcebergFilesystemError,
           "Cannot hide '{}' from other accounts ({}), so give secrets as ${{ENV:NAME}}", file, error.message());
    }
  }
}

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
  if (std::filesystem::exists(path / session::kUnfinishedBackupFile, error)) {
    Fail(ErrorKind::kIcebergFilesystemError, "Cannot use '{}' as a warehouse: it is a backup that was not finished",
         directory.string());
  }
  return path;
}

std::filesystem::path SpillFolder(const std::filesystem::path& warehouse) {
  std::error_code error;
  const bool is_read_only = ::access(warehouse.c_str(), W_OK) != 0 && errno != ENOENT;
  return engine::SpillClaim::NewFolder(is_read_only ? std::filesystem::temp_directory_path(error) : warehouse);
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
      engine_({options.memory_limit, SpillFolder(folder_)}),
      files_(storage::MakeLocalFileSystem()),
      database_(catalog::OpenCatalogDatabase(folder_ / kDatabaseFile)),
      placement_(std::make_unique<session::Placement>(directory, database_)),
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

Warehouse::State::~State() = default;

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

std::optional<catalog::Definition> Warehouse::State::DefinitionOf(const std::string& name) {
  std::optional<catalog::Definition> definition;
  for (const catalog::Sqlite::Row& row :
       database_->Query("SELECT p.name, p.value FROM varve_catalogs c "
                        "LEFT JOIN varve_catalog_properties p ON p.catalog_name = c.name WHERE c.name = ?",
                        {name})) {
    catalog::Definition& properties = definition ? *definition : definition.emplace();
    if (!row[0].is_null()) {
      properties.emplace(row[0].bytes(), row[1].bytes());
    }
  }
  return definition;
}

std::shared_ptr<catalog::Catalog> Warehouse::State::Open(const std::string& name, const catalog::Definition& definition,
                                                         const session::Move* move) {
  catalog::Embedding embedding{database_, placement_->root() / storage::EscapeSegment(name)};
  if (move != nullptr) {
    embedding.wrap_files = [move](std::shared_ptr<storage::FileSystem> files) {
      return storage::MakeMovedFileSystem(std::move(files), move->paths, move->frozen);
    };
  }
  return catalog::OpenCatalog(name, definition, embedding);
}

std::shared_ptr<catalog::Catalog> Warehouse::State::FindCatalog(const std::string& name) {
  const std::optional<catalog::Definition> definition = DefinitionOf(name);
  if (!definition) {
    return nullptr;
  }
  const std::shared_ptr<const session::Move> move = catalog::IsEmbedded(*definition) ? placement_->move() : nullptr;
  const std::scoped_lock lock(mutex_);
  OpenedCatalog& opened = catalogs_[name];
  // Any process may have dropped it and made it anew.
  if (!opened.catalog || opened.definition != *definition || opened.move != move) {
    opened = {*definition, move, Open(name, *definition, move.get())};
  }
  return opened.catalog;
}

std::vector<std::shared_ptr<catalog::Catalog>> Warehouse::State::EmbeddedCatalogs() {
  std::vector<std::shared_ptr<catalog::Catalog>> embedded;
  for (const std::string& name : CatalogNames()) {
    const std::optional<catalog::Definition> definition = DefinitionOf(name);
    try {
      if (auto catalog = definition && catalog::IsEmbedded(*definition) ? FindCatalog(name) : nullptr) {
        embedded.push_back(std::move(catalog));
      }
    } catch (const Error& error) {
      // This process lacks a variable that the catalog needs for its store.
      if (error.kind() != ErrorKind::kInvalidCatalogProperty) {
        throw;
      }
    }
  }
  return embedded;
}

std::vector<std::shared_ptr<catalog::Catalog>> Warehouse::State::CatalogsOtherThan(const catalog::Catalog& catalog) {
  std::vector<std::shared_ptr<catalog::Catalog>> others = EmbeddedCatalogs();
  std::erase_if(others, [&](const auto& other) { return other->name() == catalog.name(); });
  return others;
}

bool Warehouse::State::CreateCatalog(const std::string& name, const catalog::Definition& definition) {
  bool created = false;
  database_->Transact([&] {
    created = database_->Execute("INSERT OR IGNORE INTO varve_catalogs VALUES (?)", {name}) > 0;
    if (!created) {
      return;
    }
    Open(name, definition, nullptr);  // Checks the definition.
    if (catalog::Masked(definition) != definition) {
      HideFromOtherAccounts(folder_ / kDatabaseFile);
    }
    for (const auto& [key, value] : definition) {
      database_->Execute("INSERT INTO varve_catalog_properties VALUES (?, ?, ?)", {name, key, value});
    }
  });
  return created;
}

bool Warehouse::State::DropCatalog(const std::string& name) {
  bool dropped = false;
  // So that secrets do not stay in the file's free space.
  database_->Execute("PRAGMA secure_delete = ON");
  database_->Transact([&] {
    database_->Execute("DELETE FROM varve_catalog_properties WHERE catalog_name = ?", {name});
    dropped = database_->Execute("DELETE FROM varve_catalogs WHERE name = ?", {name}) > 0;
  });
  return dropped;
}

void Warehouse::State::ChangeSchema(const session::SchemaName& schema, const std::function<void()>& change) {
  session::AtomicallyIfEmbedded(*this, *schema.catalog, [&] {
    change();
    directory_.RevokeAll(session::AccessObject(schema));
  });
}

void Warehouse::State::CreateSchema(const session::SchemaName& schema, const iceberg::Properties& properties) {
  ChangeSchema(schema, [&] { schema.catalog->CreateNamespace(schema.name, properties); });
}

void Warehouse::State::DropSchema(const session::SchemaName& schema) {
  ChangeSchema(schema, [&] { schema.catalog->DropNamespace(schema.name); });
}

std::vector<table::DeletedFiles> Warehouse::State::Purge(const std::shared_ptr<catalog::Catalog>& catalog,
                                                         const std::vector<catalog::DroppedTable>& dropped,
                                                         bool dry_run) {
  std::vector<table::DeletedFiles> deleted =
      table::PurgeDroppedTables(catalog, CatalogsOtherThan(*catalog), engine_.cache(), dropped, dry_run);
  for (const catalog::DroppedTable& each : dropped) {
    // Only a folder that the catalog picked is certain to be the table's alone.
    if (!dry_run && each.metadata_location.starts_with(files_->Normalize(placement_->root().string()))) {
      const auto folder = std::filesystem::path(storage::LocalPath(each.metadata_location)).parent_path().parent_path();
      if (folder.parent_path().parent_path() == placement_->root() / storage::EscapeSegment(catalog->name())) {
        RemoveEmptyFolders(folder);
      }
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
  for (const std::shared_ptr<catalog::Catalog>& catalog : EmbeddedCatalogs()) {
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
