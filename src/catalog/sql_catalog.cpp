#include "catalog/sql_catalog.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "catalog/jdbc_layout.h"
#include "catalog/metadata_files.h"
#include "catalog/table_cache.h"
#include "iceberg/provenance.h"
#include "storage/local_file_system.h"

namespace varve::catalog {
namespace {

using iceberg::Properties;
using iceberg::TableMetadata;
using iceberg::TableMetadataPtr;
using iceberg::ViewMetadata;
using iceberg::ViewMetadataPtr;

/// The metadata files that a commit pushed off the log, if the table wants them deleted.
std::vector<std::string> ForgottenVersions(const TableMetadata& before, const TableMetadata& after) {
  std::vector<std::string> locations;
  if (!after.BooleanProperty("write.metadata.delete-after-commit.enabled", false) || !iceberg::OwnsFiles(after)) {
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
  SqlCatalog(std::shared_ptr<Database> database, std::string name, const std::string& location,
             std::shared_ptr<storage::FileSystem> files, const SqlCatalogOptions& options)
      : name_(std::move(name)),
        rows_(std::move(database), options.stored_name.value_or(name_)),
        location_(files->Normalize(location)),
        files_(std::move(files)),
        may_upgrade_(options.may_upgrade) {}

  const std::string& name() const override { return name_; }
  const std::shared_ptr<storage::FileSystem>& files() const override { return files_; }

  std::vector<std::string> ListNamespaces() override {
    std::set<std::string> names;
    for (const std::string& schema : rows_.Namespaces()) {
      for (size_t dot = schema.find('.', 1); dot != std::string::npos; dot = schema.find('.', dot + 1)) {
        names.insert(schema.substr(0, dot));
      }
      names.insert(schema);
    }
    return {names.begin(), names.end()};
  }

  std::optional<Properties> FindNamespace(const std::string& schema) override {
    Properties properties = rows_.PropertiesOf(schema);
    if (properties.empty() && !rows_.HoldsAnything(schema)) {
      return std::nullopt;
    }
    properties.erase(std::string(JdbcLayout::kExistsProperty));
    return properties;
  }

  void CreateNamespace(const std::string& schema, const Properties& properties) override {
    if (schema.empty()) {
      Fail(ErrorKind::kInvalidArguments, "A schema needs a name");
    }
    Transact([&] {
      if (FindNamespace(schema)) {
        Fail(ErrorKind::kSchemaAlreadyExists, "Schema '{}.{}' already exists", name_, schema);
      }
      SetNamespaceProperties(schema, properties);
    });
  }

  void UpdateNamespace(const std::string& schema, const Properties& updates,
                       std::span<const std::string> removals) override {
    Transact([&] {
      RequireNamespace(schema);
      for (const std::string& key : removals) {
        rows_.RemoveProperty(schema, key);
      }
      SetNamespaceProperties(schema, updates);
    });
  }

  void DropNamespace(const std::string& schema) override {
    Transact([&] {
      RequireNamespace(schema);
      if (rows_.HoldsAnything(schema)) {
        Fail(ErrorKind::kSchemaNotEmpty, "Cannot drop non-empty schema '{}.{}'", name_, schema);
      }
      rows_.RemoveProperties(schema);
    });
  }

  std::vector<Entry> List(const std::string& schema) override {
    std::vector<Entry> entries;
    for (const auto& [name, pointer] : rows_.Pointers(schema)) {
      entries.push_back({name.name, pointer.kind});
    }
    if (entries.empty()) {
      RequireNamespace(schema);
    }
    return entries;
  }

  std::optional<EntryKind> KindOf(const TableName& name) override {
    return rows_.Find(name).transform([](const Pointer& pointer) { return pointer.kind; });
  }

  TableMetadataPtr FindTable(const TableName& name) override {
    std::optional<std::string> location = FindLocation(EntryKind::kTable, name);
    while (location) {
      if (TableMetadataPtr cached = cache_.Find(name).metadata; cached && cached->metadata_location == *location) {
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

  std::optional<std::map<TableName, std::string>> MetadataLocations() override {
    std::map<TableName, std::string> locations;
    for (const auto& [name, pointer] : rows_.Pointers(std::nullopt)) {
      if (pointer.kind == EntryKind::kTable) {
        locations[name] = pointer.metadata_location;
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
    return UniqueFolder(folder, name.name);
  }

  std::vector<TableMetadataPtr> Commit(std::span<const TableCommit> commits,
                                       std::span<const std::string> new_files) override {
    std::vector<TableMetadataPtr> bases;
    bases.reserve(commits.size());
    std::set<TableName> names;
    int64_t time = 0;
    for (const TableCommit& commit : commits) {
      Check(names.insert(commit.table).second, "A commit names each table once");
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
      table.metadata_location = written.Write(base == nullptr ? "" : base->metadata_location, table);
      tables[i] = std::make_shared<const TableMetadata>(std::move(table));
    }

    std::vector<Move> moves;
    moves.reserve(commits.size());
    for (size_t i = 0; i < commits.size(); ++i) {
      moves.push_back({EntryKind::kTable, commits[i].table, bases[i] ? bases[i]->metadata_location : "",
                       tables[i]->metadata_location});
    }
    written.Publish(new_files, [&] {
      // A table that was registered under two names has the same files in both logs.
      MoveAll(moves, [&] { std::erase_if(forgotten, [this](const auto& file) { return rows_.IsPointedTo(file); }); });
    });
    for (size_t i = 0; i < commits.size(); ++i) {
      Cache(commits[i].table, tables[i]);
    }
    RemoveIfPossible(*files_, forgotten);
    return tables;
  }

  TableMetadataPtr RegisterTable(const TableName& name, const std::string& metadata_location) override {
    TableMetadataPtr table = iceberg::ReadTableMetadata(*files_, files_->Normalize(metadata_location));
    MoveAll({{EntryKind::kTable, name, "", table->metadata_location}}, [] {});
    return Cache(name, std::move(table));
  }

  std::string UnregisterTable(const TableName& name) override {
    std::string metadata_location;
    Transact([&] { metadata_location = Delete(EntryKind::kTable, name); });
    cache_.Forget(name);
    return metadata_location;
  }

  void Rename(EntryKind kind, const TableName& from, const TableName& to) override {
    Transact([&] {
      RequireLocation(kind, from);
      RequireFree(to);
      if (!rows_.Rename(from, to)) {
        FailNoEntry(kind, from);
      }
    });
    cache_.Forget(from);
  }

  DroppedTable DropTable(const TableName& name) override {
    DroppedTable dropped{.name = name};
    UuidIfReadable(name);  // Fills the cache, so that other writers need not wait for the reading.
    Transact([&] {
      dropped.uuid = UuidIfReadable(name);
      dropped.metadata_location = Delete(EntryKind::kTable, name);
      dropped.dropped_at_ms = NowMillis();
      dropped.id = rows_.AddDropped(dropped);
    });
    cache_.Forget(name);
    return dropped;
  }

  std::vector<DroppedTable> ListDroppedTables() override { return rows_.DroppedTables(); }

  void RestoreTable(int64_t dropped_id, const TableName& name) override {
    Transact([&] { Insert(EntryKind::kTable, name, DeleteDropped(dropped_id)); });
  }

  void ForgetDroppedTable(int64_t dropped_id) override {
    Transact([&] { DeleteDropped(dropped_id); });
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
      if (!may_upgrade_ && !rows_.HoldsViews()) {
        Fail(ErrorKind::kNotSupported, "Catalog '{}' cannot hold views while its schema-version is V0", name_);
      }
    }
    ViewMetadata view = base ? *base : ViewMetadata{.uuid = RandomUuid(), .location = NewLocation(name)};
    view.properties = std::move(properties);
    view = iceberg::AddViewVersion(std::move(view), std::move(definition));

    MetadataFiles written(*files_);
    view.metadata_location =
        written.Write(view.location + "/metadata", base ? base->metadata_location : "", ToJson(view), view.properties);
    written.Publish({}, [&] {
      MoveAll({{EntryKind::kView, name, base ? base->metadata_location : "", view.metadata_location}}, [] {});
    });
    return std::make_shared<const ViewMetadata>(std::move(view));
  }

  void DropView(const TableName& name) override {
    Transact([&] { Delete(EntryKind::kView, name); });
  }

 private:
  using Pointer = JdbcLayout::Pointer;

  /// A name's step from one metadata file, or from none, to another or the same.
  struct Move {
    EntryKind kind;
    TableName name;
    std::string from;
    std::string to;
  };

  void Transact(const std::function<void()>& body) { rows_.database().Transact(body); }

  /// Makes the moves and runs `also` in one transaction.
  void MoveAll(const std::vector<Move>& moves, const std::function<void()>& also) {
    try {
      Transact([&] {
        for (const Move& move : moves) {
          if (move.from.empty()) {
            Insert(move.kind, move.name, move.to);
          } else if (!rows_.Swap(move.name, move.from, move.to)) {
            Fail(ErrorKind::kCommitLostRace, "{} '{}.{}' was changed by another commit", NounOf(move.kind), name_,
                 move.name.ToString());
          }
        }
        also();
      });
    } catch (const Error& error) {
      const std::optional<bool> made = error.kind() == ErrorKind::kCommitStateUnknown ? WereMade(moves) : std::nullopt;
      if (!made) {
        throw;
      }
      if (!*made) {
        Fail(ErrorKind::kCommitLostRace, "The connection to catalog '{}' broke before the commit was made", name_);
      }
    }
  }

  /// What became of a transaction whose commit was not answered, if that can be told. One table tells for all.
  std::optional<bool> WereMade(const std::vector<Move>& moves) {
    try {
      if (!rows_.database().AwaitOutcome()) {
        return std::nullopt;
      }
      for (const Move& move : moves) {
        const std::vector<std::string> versions = LatestVersions(move.kind, move.name);
        if (move.to != move.from && std::ranges::contains(versions, move.to)) {
          return true;
        }
        if (move.to != move.from && std::ranges::contains(versions, move.from)) {
          return false;
        }
      }
      return std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// The current metadata file and those just before it, without a gap.
  std::vector<std::string> LatestVersions(EntryKind kind, const TableName& name) {
    if (kind == EntryKind::kView) {
      return {RequireLocation(kind, name)};
    }
    const TableMetadataPtr table = LoadTable(name);
    std::vector<std::string> versions = {table->metadata_location};
    std::ranges::transform(table->metadata_log, std::back_inserter(versions), &iceberg::MetadataLogEntry::location);
    return versions;
  }

  Properties RequireNamespace(const std::string& schema) {
    std::optional<Properties> properties = FindNamespace(schema);
    if (!properties) {
      FailNoSchema(schema);
    }
    return *std::move(properties);
  }

  void SetNamespaceProperties(const std::string& schema, Properties properties) {
    properties.insert_or_assign(std::string(JdbcLayout::kExistsProperty), "true");
    for (const auto& [key, value] : properties) {
      rows_.SetProperty(schema, key, value);
    }
  }

  std::optional<std::string> FindLocation(EntryKind kind, const TableName& name) {
    std::optional<Pointer> pointer = rows_.Find(name);
    return pointer && pointer->kind == kind ? std::optional(std::move(pointer->metadata_location)) : std::nullopt;
  }

  std::string RequireLocation(EntryKind kind, const TableName& name) {
    std::optional<std::string> location = FindLocation(kind, name);
    if (!location) {
      FailNoEntry(kind, name);
    }
    return *std::move(location);
  }

  void RequireFree(const TableName& name) {
    RequireNamespace(name.schema);
    if (name.name.empty()) {
      Fail(ErrorKind::kInvalidArguments, "A table or view needs a name");
    }
    if (const std::optional<EntryKind> kind = KindOf(name)) {
      FailTaken(*kind, name);
    }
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

  // The next three run within a transaction.

  void Insert(EntryKind kind, const TableName& name, const std::string& metadata_location) {
    RequireFree(name);
    if (kind == EntryKind::kView) {
      rows_.MakeRoomForViews();
    }
    if (!rows_.Insert(name, {kind, metadata_location})) {
      FailTaken(kind, name);
    }
  }

  /// This and the next give the metadata file that the row pointed to.
  std::string Delete(EntryKind kind, const TableName& name) {
    RequireLocation(kind, name);
    std::optional<std::string> location = rows_.Delete(name);
    if (!location) {
      FailNoEntry(kind, name);
    }
    return *std::move(location);
  }

  std::string DeleteDropped(int64_t id) {
    std::optional<std::string> location = rows_.DeleteDropped(id);
    if (!location) {
      Fail(ErrorKind::kTableNotFound, "The dropped table has already been restored or purged");
    }
    return *std::move(location);
  }

  TableMetadataPtr Cache(const TableName& name, TableMetadataPtr table) {
    cache_.Keep(name, {table});
    return table;
  }

  std::string name_;
  JdbcLayout rows_;
  std::string location_;
  std::shared_ptr<storage::FileSystem> files_;
  bool may_upgrade_;
  /// An entry counts only while the database points to its file.
  TableCache cache_;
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
  if (version == 0) {
    // The folders that lead to a new warehouse must last as long as what is committed in it.
    storage::MakeLocalFileSystem()->MakeDurable(
        std::vector<std::string>{std::filesystem::absolute(folder / ".").parent_path()});
  }
  if (version < kWarehouseVersion) {
    database->Transact([&] {
      CompleteJdbcLayout(*database);
      // Each commit asks whether any table points to the metadata file that it is about to delete.
      database->Execute("CREATE INDEX IF NOT EXISTS varve_tables_by_location ON iceberg_tables (metadata_location)");
      database->Execute(R"(CREATE TABLE IF NOT EXISTS varve_catalog_properties (
          catalog_name TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (catalog_name, name)))");
      database->Execute(fmt::format("PRAGMA user_version = {}", kWarehouseVersion));
    });
  }
  return database;
}

std::shared_ptr<Catalog> MakeSqlCatalog(std::shared_ptr<Database> database, std::string name,
                                        const std::string& location, std::shared_ptr<storage::FileSystem> files,
                                        const SqlCatalogOptions& options) {
  return std::make_shared<SqlCatalog>(std::move(database), std::move(name), location, std::move(files), options);
}

}  // namespace varve::catalog
