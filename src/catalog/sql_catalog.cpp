#include "catalog/sql_catalog.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "catalog/metadata_files.h"

namespace varve::catalog {
namespace {

using iceberg::Properties;
using iceberg::TableMetadata;
using iceberg::TableMetadataPtr;
using iceberg::ViewMetadata;
using iceberg::ViewMetadataPtr;

/// The layout has no table of namespaces: this property's row keeps an empty one in being.
constexpr std::string_view kExistsProperty = "exists";
constexpr size_t kMaxCachedTables = 1024;

void CreateLayout(Sqlite& database) {
  database.Execute(R"(CREATE TABLE IF NOT EXISTS iceberg_tables (
      catalog_name VARCHAR(255) NOT NULL, table_namespace VARCHAR(255) NOT NULL, table_name VARCHAR(255) NOT NULL,
      metadata_location VARCHAR(1000), previous_metadata_location VARCHAR(1000), iceberg_type VARCHAR(5),
      PRIMARY KEY (catalog_name, table_namespace, table_name)))");
  // Another engine may have made the table in the layout from before views.
  if (database.Query("SELECT 1 FROM pragma_table_info('iceberg_tables') WHERE name = 'iceberg_type'").empty()) {
    database.Execute("ALTER TABLE iceberg_tables ADD COLUMN iceberg_type VARCHAR(5)");
  }
  database.Execute(R"(CREATE TABLE IF NOT EXISTS iceberg_namespace_properties (
      catalog_name VARCHAR(255) NOT NULL, namespace VARCHAR(255) NOT NULL, property_key VARCHAR(255) NOT NULL,
      property_value VARCHAR(1000), PRIMARY KEY (catalog_name, namespace, property_key)))");
  database.Execute(R"(CREATE TABLE IF NOT EXISTS varve_dropped_tables (
      id INTEGER PRIMARY KEY AUTOINCREMENT, catalog_name TEXT NOT NULL, table_namespace TEXT NOT NULL,
      table_name TEXT NOT NULL, uuid TEXT NOT NULL, metadata_location TEXT NOT NULL, dropped_at_ms INTEGER NOT NULL))");
  database.Execute(fmt::format("PRAGMA user_version = {}", kWarehouseVersion));
}

std::string TextOf(const Value& value) { return value.is_null() ? "" : value.bytes(); }
EntryKind KindOfType(const Value& type) { return TextOf(type) == "VIEW" ? EntryKind::kView : EntryKind::kTable; }
std::string_view NounOf(EntryKind kind) { return kind == EntryKind::kView ? "View" : "Table"; }

/// The metadata files that a commit pushed off the log, if the table wants them deleted.
std::vector<std::string> ForgottenVersions(const TableMetadata& before, const TableMetadata& after) {
  std::vector<std::string> locations;
  if (!after.BooleanProperty("write.metadata.delete-after-commit.enabled", false)) {
    return locations;
  }
  for (const iceberg::MetadataLogEntry& entry : before.metadata_log) {
    if (entry.location.contains(".metadata.json") &&
        !std::ranges::contains(after.metadata_log, entry.location, &iceberg::MetadataLogEntry::location)) {
      locations.push_back(entry.location);
    }
  }
  return locations;
}

class SqlCatalog final : public Catalog {
 public:
  SqlCatalog(std::shared_ptr<Sqlite> database, std::string name, const std::string& location,
             std::shared_ptr<storage::FileSystem> files)
      : database_(std::move(database)),
        name_(std::move(name)),
        location_(files->Normalize(location)),
        files_(std::move(files)) {}

  const std::string& name() const override { return name_; }
  const std::shared_ptr<storage::FileSystem>& files() const override { return files_; }

  std::vector<std::string> ListNamespaces() override {
    std::set<std::string> names;
    for (const Sqlite::Row& row :
         database_->Query("SELECT namespace FROM iceberg_namespace_properties WHERE catalog_name = ?1 "
                          "UNION SELECT table_namespace FROM iceberg_tables WHERE catalog_name = ?1",
                          {name_})) {
      const std::string& schema = row[0].bytes();
      for (size_t dot = schema.find('.', 1); dot != std::string::npos; dot = schema.find('.', dot + 1)) {
        names.insert(schema.substr(0, dot));
      }
      names.insert(schema);
    }
    return {names.begin(), names.end()};
  }

  std::optional<Properties> FindNamespace(const std::string& schema) override {
    const std::vector<Sqlite::Row> rows = database_->Query(
        "SELECT property_key, property_value FROM iceberg_namespace_properties WHERE catalog_name = ? AND namespace = "
        "?",
        {name_, schema});
    if (rows.empty() && !HoldsAnything(schema)) {
      return std::nullopt;
    }
    Properties properties;
    for (const Sqlite::Row& row : rows) {
      if (row[0].bytes() != kExistsProperty) {
        properties.emplace(row[0].bytes(), TextOf(row[1]));
      }
    }
    return properties;
  }

  void CreateNamespace(const std::string& schema, const Properties& properties) override {
    if (schema.empty()) {
      Fail(ErrorKind::kInvalidArguments, "A schema needs a name");
    }
    database_->Transact([&] {
      if (FindNamespace(schema)) {
        Fail(ErrorKind::kSchemaAlreadyExists, "Schema '{}.{}' already exists", name_, schema);
      }
      SetNamespaceProperties(schema, properties);
    });
  }

  void UpdateNamespace(const std::string& schema, const Properties& updates,
                       std::span<const std::string> removals) override {
    database_->Transact([&] {
      RequireNamespace(schema);
      for (const std::string& key : removals) {
        database_->Execute(
            "DELETE FROM iceberg_namespace_properties WHERE catalog_name = ? AND namespace = ? AND property_key = ?",
            {name_, schema, key});
      }
      SetNamespaceProperties(schema, updates);
    });
  }

  void DropNamespace(const std::string& schema) override {
    database_->Transact([&] {
      RequireNamespace(schema);
      if (HoldsAnything(schema)) {
        Fail(ErrorKind::kSchemaNotEmpty, "Cannot drop non-empty schema '{}.{}'", name_, schema);
      }
      database_->Execute("DELETE FROM iceberg_namespace_properties WHERE catalog_name = ? AND namespace = ?",
                         {name_, schema});
    });
  }

  std::vector<Entry> List(const std::string& schema) override {
    std::vector<Entry> entries;
    for (const Sqlite::Row& row : database_->Query("SELECT table_name, iceberg_type FROM iceberg_tables "
                                                   "WHERE catalog_name = ? AND table_namespace = ? ORDER BY table_name",
                                                   {name_, schema})) {
      entries.push_back({row[0].bytes(), KindOfType(row[1])});
    }
    if (entries.empty()) {
      RequireNamespace(schema);
    }
    return entries;
  }

  std::optional<EntryKind> KindOf(const TableName& name) override {
    return FindPointer(name).transform([](const Pointer& pointer) { return pointer.kind; });
  }

  TableMetadataPtr FindTable(const TableName& name) override {
    std::optional<std::string> location = FindLocation(EntryKind::kTable, name);
    while (location) {
      if (TableMetadataPtr cached = Cached(name); cached && cached->metadata_location == *location) {
        return cached;
      }
      try {
        return Cache(name, iceberg::ReadTableMetadata(*files_, *location));
      } catch (const Error& error) {
        // Later commits may have deleted the file since we learned its name.
        const std::optional<std::string> tried = std::exchange(location, FindLocation(EntryKind::kTable, name));
        if (error.kind() != ErrorKind::kFileNotFound || location == tried) {
          throw;
        }
      }
    }
    return nullptr;
  }

  std::map<TableName, std::string> MetadataLocations() override {
    std::map<TableName, std::string> locations;
    for (const Sqlite::Row& row :
         database_->Query("SELECT table_namespace, table_name, metadata_location, iceberg_type FROM iceberg_tables "
                          "WHERE catalog_name = ?",
                          {name_})) {
      if (KindOfType(row[3]) == EntryKind::kTable) {
        locations[{row[0].bytes(), row[1].bytes()}] = TextOf(row[2]);
      }
    }
    return locations;
  }

  std::string NewLocation(const TableName& name) override {
    const Properties properties = RequireNamespace(name.schema);
    const auto chosen = properties.find("location");
    const std::string folder = chosen == properties.end()
                                   ? fmt::format("{}/{}", location_, storage::EscapeSegment(name.schema))
                                   : files_->Normalize(chosen->second);
    std::string random = RandomUuid();
    std::erase(random, '-');
    return fmt::format("{}/{}-{}", folder, storage::EscapeSegment(name.name), random);
  }

  std::vector<TableMetadataPtr> Commit(std::span<const TableCommit> commits,
                                       std::span<const std::string> new_files) override {
    std::vector<TableMetadataPtr> bases;
    bases.reserve(commits.size());
    int64_t time = 0;
    for (const TableCommit& commit : commits) {
      Check(std::ranges::count(commits, commit.table, &TableCommit::table) == 1, "A commit names each table once");
      bases.push_back(BaseOf(commit));
      time = std::max(time, iceberg::NextCommitTime(bases.back().get(), commit.change));
    }

    MetadataFiles written(*files_);
    std::vector<TableMetadataPtr> tables = bases;
    std::vector<std::string> forgotten;
    for (size_t i = 0; i < commits.size(); ++i) {
      const TableMetadata* base = bases[i].get();
      TableMetadata table = iceberg::ApplyChange(base, commits[i].change, time);
      if (commits[i].change.updates.empty()) {
        continue;
      }
      // Also for a new table, so that none is made with a property that its next commit would refuse.
      std::ranges::move(ForgottenVersions(base == nullptr ? table : *base, table), std::back_inserter(forgotten));
      table.metadata_location =
          written.Write(table.MetadataFolder(), base == nullptr ? "" : base->metadata_location, ToJson(table));
      tables[i] = std::make_shared<const TableMetadata>(std::move(table));
    }

    written.Publish(new_files, [&] {
      database_->Transact([&] {
        for (size_t i = 0; i < commits.size(); ++i) {
          if (bases[i]) {
            Swap(EntryKind::kTable, commits[i].table, bases[i]->metadata_location, tables[i]->metadata_location);
          } else {
            Insert(EntryKind::kTable, commits[i].table, tables[i]->metadata_location);
          }
        }
        std::erase_if(forgotten, [this](const std::string& location) { return IsPointedTo(location); });
      });
    });
    for (size_t i = 0; i < commits.size(); ++i) {
      Cache(commits[i].table, tables[i]);
    }
    RemoveIfPossible(*files_, forgotten);
    return tables;
  }

  TableMetadataPtr RegisterTable(const TableName& name, const std::string& metadata_location) override {
    TableMetadataPtr table = iceberg::ReadTableMetadata(*files_, files_->Normalize(metadata_location));
    database_->Transact([&] { Insert(EntryKind::kTable, name, table->metadata_location); });
    return Cache(name, std::move(table));
  }

  void Rename(EntryKind kind, const TableName& from, const TableName& to) override {
    database_->Transact([&] {
      RequireLocation(kind, from);
      RequireFree(to);
      database_->Execute(
          "UPDATE iceberg_tables SET table_namespace = ?, table_name = ? "
          "WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?",
          {to.schema, to.name, name_, from.schema, from.name});
    });
    Cache(from, nullptr);
  }

  DroppedTable DropTable(const TableName& name) override {
    DroppedTable dropped{.name = name};
    UuidIfReadable(name);  // Fills the cache, so that other writers need not wait for the reading.
    database_->Transact([&] {
      dropped.uuid = UuidIfReadable(name);
      dropped.metadata_location = Delete(EntryKind::kTable, name);
      dropped.dropped_at_ms = NowMillis();
      const std::vector<Sqlite::Row> rows = database_->Query(
          "INSERT INTO varve_dropped_tables VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
          {name_, name.schema, name.name, dropped.uuid, dropped.metadata_location, dropped.dropped_at_ms});
      dropped.id = rows[0][0].integer();
    });
    Cache(name, nullptr);
    return dropped;
  }

  std::vector<DroppedTable> ListDroppedTables() override {
    std::vector<DroppedTable> tables;
    for (const Sqlite::Row& row :
         database_->Query("SELECT id, table_namespace, table_name, uuid, metadata_location, dropped_at_ms "
                          "FROM varve_dropped_tables WHERE catalog_name = ? ORDER BY id",
                          {name_})) {
      tables.push_back(
          {row[0].integer(), {row[1].bytes(), row[2].bytes()}, row[3].bytes(), row[4].bytes(), row[5].integer()});
    }
    return tables;
  }

  void RestoreTable(int64_t dropped_id, const TableName& name) override {
    database_->Transact([&] { Insert(EntryKind::kTable, name, DeleteDropped(dropped_id)); });
  }

  void ForgetDroppedTable(int64_t dropped_id) override {
    database_->Transact([&] { DeleteDropped(dropped_id); });
  }

  ViewMetadataPtr FindView(const TableName& name) override {
    const std::optional<std::string> location = FindLocation(EntryKind::kView, name);
    if (!location) {
      return nullptr;
    }
    return std::make_shared<const ViewMetadata>(iceberg::ParseViewMetadata(files_->Read(*location), *location));
  }

  ViewMetadataPtr CreateView(const TableName& name, iceberg::ViewDefinition definition, Properties properties,
                             bool replace) override {
    const ViewMetadataPtr base = replace ? FindView(name) : nullptr;
    if (!base) {
      RequireFree(name);
    }
    ViewMetadata view = base ? *base : ViewMetadata{.uuid = RandomUuid(), .location = NewLocation(name)};
    view.properties = std::move(properties);
    view = iceberg::AddViewVersion(std::move(view), std::move(definition));

    MetadataFiles written(*files_);
    view.metadata_location =
        written.Write(view.location + "/metadata", base ? base->metadata_location : "", ToJson(view));
    written.Publish({}, [&] {
      database_->Transact([&] {
        if (base) {
          Swap(EntryKind::kView, name, base->metadata_location, view.metadata_location);
        } else {
          Insert(EntryKind::kView, name, view.metadata_location);
        }
      });
    });
    return std::make_shared<const ViewMetadata>(std::move(view));
  }

  void DropView(const TableName& name) override {
    database_->Transact([&] { Delete(EntryKind::kView, name); });
  }

 private:
  struct Pointer {
    EntryKind kind;
    std::string metadata_location;
  };

  /// Whether a table, a view or another namespace is within this one. '/' is the character after '.'.
  bool HoldsAnything(const std::string& schema) {
    return !database_
                ->Query(
                    "SELECT 1 FROM iceberg_tables WHERE catalog_name = ?1 "
                    "AND (table_namespace = ?2 OR (table_namespace >= ?2 || '.' AND table_namespace < ?2 || '/')) "
                    "UNION ALL SELECT 1 FROM iceberg_namespace_properties WHERE catalog_name = ?1 "
                    "AND namespace >= ?2 || '.' AND namespace < ?2 || '/' LIMIT 1",
                    {name_, schema})
                .empty();
  }

  Properties RequireNamespace(const std::string& schema) {
    std::optional<Properties> properties = FindNamespace(schema);
    if (!properties) {
      Fail(ErrorKind::kSchemaNotFound, "Schema '{}.{}' does not exist", name_, schema);
    }
    return *std::move(properties);
  }

  void SetNamespaceProperties(const std::string& schema, Properties properties) {
    properties.insert_or_assign(std::string(kExistsProperty), "true");
    for (const auto& [key, value] : properties) {
      database_->Execute(
          "INSERT OR REPLACE INTO iceberg_namespace_properties (catalog_name, namespace, property_key, property_value) "
          "VALUES (?, ?, ?, ?)",
          {name_, schema, key, value});
    }
  }

  std::optional<Pointer> FindPointer(const TableName& name) {
    const std::vector<Sqlite::Row> rows = database_->Query(
        "SELECT iceberg_type, metadata_location FROM iceberg_tables "
        "WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?",
        {name_, name.schema, name.name});
    return rows.empty() ? std::nullopt : std::optional(Pointer{KindOfType(rows[0][0]), TextOf(rows[0][1])});
  }

  std::optional<std::string> FindLocation(EntryKind kind, const TableName& name) {
    std::optional<Pointer> pointer = FindPointer(name);
    return pointer && pointer->kind == kind ? std::optional(std::move(pointer->metadata_location)) : std::nullopt;
  }

  std::string RequireLocation(EntryKind kind, const TableName& name) {
    std::optional<std::string> location = FindLocation(kind, name);
    if (!location) {
      Fail(ErrorKind::kTableNotFound, "{} '{}.{}' does not exist", NounOf(kind), name_, name.ToString());
    }
    return *std::move(location);
  }

  void RequireFree(const TableName& name) {
    RequireNamespace(name.schema);
    if (name.name.empty()) {
      Fail(ErrorKind::kInvalidArguments, "A table or view needs a name");
    }
    if (const std::optional<EntryKind> kind = KindOf(name)) {
      Fail(ErrorKind::kTableAlreadyExists, "{} '{}.{}' already exists", NounOf(*kind), name_, name.ToString());
    }
  }

  /// A table that was registered under two names has the same files in both logs.
  bool IsPointedTo(const std::string& metadata_location) {
    return !database_
                ->Query(
                    "SELECT 1 FROM iceberg_tables WHERE metadata_location = ?1 "
                    "UNION ALL SELECT 1 FROM varve_dropped_tables WHERE metadata_location = ?1",
                    {metadata_location})
                .empty();
  }

  /// The version that a commit applies to; null if it creates the table.
  TableMetadataPtr BaseOf(const TableCommit& commit) {
    if (Creates(commit.change)) {
      RequireFree(commit.table);
      return nullptr;
    }
    return LoadTable(commit.table);
  }

  std::string UuidIfReadable(const TableName& name) {
    try {
      return LoadTable(name)->uuid;
    } catch (const Error&) {
      return "";
    }
  }

  // The next four run within a transaction.

  void Insert(EntryKind kind, const TableName& name, const std::string& metadata_location) {
    RequireFree(name);
    database_->Execute(
        "INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, metadata_location, "
        "iceberg_type) VALUES (?, ?, ?, ?, ?)",
        {name_, name.schema, name.name, metadata_location, std::string(kind == EntryKind::kView ? "VIEW" : "TABLE")});
  }

  void Swap(EntryKind kind, const TableName& name, const std::string& from, const std::string& to) {
    if (FindLocation(kind, name) != from) {
      Fail(ErrorKind::kCommitLostRace, "{} '{}.{}' was changed by another commit", NounOf(kind), name_,
           name.ToString());
    }
    if (to != from) {
      database_->Execute(
          "UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = ? "
          "WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?",
          {to, from, name_, name.schema, name.name});
    }
  }

  /// This and the next give the metadata file that the row pointed to.
  std::string Delete(EntryKind kind, const TableName& name) {
    std::string location = RequireLocation(kind, name);
    database_->Execute("DELETE FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?",
                       {name_, name.schema, name.name});
    return location;
  }

  std::string DeleteDropped(int64_t id) {
    const std::vector<Sqlite::Row> rows = database_->Query(
        "DELETE FROM varve_dropped_tables WHERE catalog_name = ? AND id = ? RETURNING metadata_location", {name_, id});
    if (rows.empty()) {
      Fail(ErrorKind::kTableNotFound, "The dropped table has already been restored or purged");
    }
    return rows[0][0].bytes();
  }

  TableMetadataPtr Cached(const TableName& name) {
    const std::scoped_lock lock(cache_mutex_);
    const auto entry = cache_.find(name);
    return entry == cache_.end() ? nullptr : entry->second;
  }

  /// Null forgets the name.
  TableMetadataPtr Cache(const TableName& name, TableMetadataPtr table) {
    const std::scoped_lock lock(cache_mutex_);
    cache_.erase(name);
    if (cache_.size() >= kMaxCachedTables) {
      cache_.erase(std::next(cache_.begin(), RandomId() % std::ssize(cache_)));
    }
    if (table) {
      cache_.emplace(name, table);
    }
    return table;
  }

  std::shared_ptr<Sqlite> database_;
  std::string name_;
  std::string location_;
  std::shared_ptr<storage::FileSystem> files_;
  std::mutex cache_mutex_;
  /// An entry counts only while the database points to its file.
  std::map<TableName, TableMetadataPtr> cache_;
};

}  // namespace

std::shared_ptr<Sqlite> OpenCatalogDatabase(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  if (std::error_code error; !folder.empty() && !std::filesystem::create_directories(folder, error) && error) {
    Fail(ErrorKind::kIcebergFilesystemError, "Cannot make folder '{}': {}", folder.string(), error.message());
  }
  auto database = std::make_shared<Sqlite>(path);
  const int64_t version = database->Query("PRAGMA user_version")[0][0].integer();
  if (version > kWarehouseVersion) {
    Fail(ErrorKind::kNotSupported,
         "'{}' was written by a newer release of Varve: its layout is {}, and this one reads {}", path, version,
         kWarehouseVersion);
  }
  if (version < kWarehouseVersion) {
    database->Transact([&] { CreateLayout(*database); });
  }
  return database;
}

std::shared_ptr<Catalog> MakeSqlCatalog(std::shared_ptr<Sqlite> database, std::string name, const std::string& location,
                                        std::shared_ptr<storage::FileSystem> files) {
  return std::make_shared<SqlCatalog>(std::move(database), std::move(name), location, std::move(files));
}

}  // namespace varve::catalog
