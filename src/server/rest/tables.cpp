#include "base/error.h"
#include "base/text.h"
#include "catalog/rest/change_json.h"
#include "http/url.h"
#include "iceberg/json_parts.h"
#include "iceberg/provenance.h"
#include "server/rest/call.h"
#include "server/rest/commit_checks.h"
#include "session/moves/placement.h"
#include "session/procedures/imports.h"
#include "table/cleanup.h"
#include "table/create_table.h"
#include "table/shared_files.h"

namespace varve::server::rest {
namespace {

using catalog::EntryKind;
using catalog::rest::ChangeOf;

constexpr int kMaxCommitAttempts = 20;

std::string EtagOf(const iceberg::TableMetadata& table) {
  return fmt::format("\"{}\"", http::PercentEncode(table.metadata_location));
}

HttpResponse TableReply(const iceberg::TableMetadata& table) {
  HttpResponse response = MetadataReply(table.metadata_location, ToJson(table));
  if (!table.metadata_location.empty()) {
    response.headers.emplace("ETag", EtagOf(table));
  }
  return response;
}

iceberg::TableMetadata Preview(const iceberg::TableMetadata* base, const iceberg::TableChange& change) {
  return ApplyChange(base, change, NextCommitTime(base, change));
}

access::Object ObjectOf(const Call& call, const catalog::TableName& name, const iceberg::TableMetadata& table) {
  return {call.catalog->name(), name.schema, name.name, table.uuid};
}

/// Fails unless the user may create the table that the commit describes.
void AuthorizeCreation(const Call& call, const catalog::TableCommit& commit) {
  RequireCreate(call, commit.table);
  const iceberg::TableMetadata table = Preview(nullptr, commit.change);
  call.guard.RequireProperties(table.properties);
  if (!call.staged.Take(table.uuid, call.guard.user(), table.location)) {
    call.guard.RequireAdmin("choose a table's UUID or location; stage the table first");
  }
}

/// Checks a commit against its table's current version, and ties it to that version. Returns the files that it adds.
std::vector<std::string> Admit(const Call& call, catalog::TableCommit& commit) {
  storage::FileSystem& files = *call.catalog->files();
  if (Creates(commit.change)) {
    if (call.catalog->KindOf(commit.table)) {
      Fail(ErrorKind::kCommitLostRace, "Requirement failed: '{}' already exists", commit.table.ToString());
    }
    CheckSnapshots(nullptr, commit.change);
    return NewFiles(files, call.guard, commit.change, Preview(nullptr, commit.change));
  }
  const iceberg::TableMetadataPtr before = call.catalog->LoadTable(commit.table);
  const access::Object object = ObjectOf(call, commit.table, *before);
  // The answer holds the table's metadata, and even a refusal tells something of it.
  if (commit.change.updates.empty()) {
    call.guard.Require(access::Privilege::kSelect, object);
  }
  call.guard.RequireAny(object);
  const iceberg::TableMetadata after = Preview(before.get(), commit.change);
  AuthorizeChange(call.guard, object, commit.change, *before, after);
  CheckSnapshots(before.get(), commit.change);
  commit.change.requirements.emplace_back(iceberg::AssertMetadataLocation{before->metadata_location});
  std::vector<std::string> new_files = NewFiles(files, call.guard, commit.change, after);
  if (after.refs.size() < before->refs.size()) {
    const table::Table table{call.catalog, commit.table, call.catalog->files(), call.warehouse.engine().cache(),
                             std::make_shared<const iceberg::TableMetadata>(after)};
    if (std::vector<int64_t> ids = table::SnapshotsThatEndangerMain(table); !ids.empty()) {
      commit.change.updates.emplace_back(iceberg::RemoveSnapshots{std::move(ids)});
    }
  }
  return new_files;
}

/// A commit that only came second, while its own requirements still hold, is checked and tried again.
std::vector<iceberg::TableMetadataPtr> CommitAdmitted(const Call& call,
                                                      const std::vector<catalog::TableCommit>& asked) {
  for (int attempt = 1;; ++attempt) {
    std::vector<catalog::TableCommit> commits = asked;
    std::vector<std::string> new_files;
    for (catalog::TableCommit& commit : commits) {
      std::ranges::move(Admit(call, commit), std::back_inserter(new_files));
    }
    try {
      return call.catalog->Commit(commits, new_files);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kCommitLostRace || attempt == kMaxCommitAttempts) {
        throw;
      }
    }
  }
}

std::vector<iceberg::TableMetadataPtr> Commit(const Call& call, const std::vector<catalog::TableCommit>& commits) {
  std::set<catalog::TableName> names;
  for (const catalog::TableCommit& commit : commits) {
    if (!names.insert(commit.table).second) {
      Fail(ErrorKind::kInvalidArguments, "The commit names table '{}' twice", commit.table.ToString());
    }
    if (Creates(commit.change)) {
      AuthorizeCreation(call, commit);
    }
  }
  std::vector<iceberg::TableMetadataPtr> tables = CommitAdmitted(call, commits);
  for (size_t i = 0; i < commits.size(); ++i) {
    if (Creates(commits[i].change)) {
      call.guard.TakeOwnership(ObjectOf(call, commits[i].table, *tables[i]));
    }
  }
  return tables;
}

/// Clients number a new table's fields as they like, some from 0, and expect the catalog to number them anew.
class Renumbering {
 public:
  explicit Renumbering(const iceberg::Schema& given) {
    std::vector<iceberg::Field> fields = given.fields();
    int last_id = 0;
    iceberg::AssignFreshIds(fields, last_id);
    Pair(given.fields(), fields);
    std::vector<int> identifiers = given.identifier_field_ids();
    std::ranges::transform(identifiers, identifiers.begin(), [this](int id) { return NewId(id); });
    schema_ = iceberg::Schema(std::move(fields), 0, std::move(identifiers));
  }

  const iceberg::Schema& schema() const { return schema_; }

  /// Partition or sort fields, with their sources' new ids.
  template <typename Part>
  std::vector<Part> Rebind(std::vector<Part> parts) const {
    for (Part& part : parts) {
      part.source_id = NewId(part.source_id);
    }
    return parts;
  }

 private:
  void Pair(std::span<const iceberg::Field> given, std::span<const iceberg::Field> fresh) {
    for (size_t i = 0; i < given.size(); ++i) {
      new_ids_[given[i].id] = fresh[i].id;
      Pair(given[i].type.fields, fresh[i].type.fields);
    }
  }

  int NewId(int id) const {
    if (!new_ids_.contains(id)) {
      Fail(ErrorKind::kInvalidArguments, "The schema has no field with id {}", id);
    }
    return new_ids_.at(id);
  }

  iceberg::Schema schema_;
  std::map<int, int> new_ids_;
};

iceberg::TableChange CreationOf(const Call& call, const catalog::TableName& name) {
  const Json* location = Optional(call.body, "location");
  const Json* spec = Optional(call.body, "partition-spec");
  const Json* order = Optional(call.body, "write-order");
  if (location != nullptr) {
    call.guard.RequireAdmin("choose a location");
  }
  iceberg::Properties properties = PropertiesOf(call.body, "properties");
  call.guard.RequireProperties(properties);
  const auto version = properties.extract("format-version");
  if (version && version.mapped() != "2" && version.mapped() != "3") {
    Fail(ErrorKind::kNotSupported, "Tables are made in format version 2 or 3, not {}", version.mapped());
  }
  properties.merge(table::DefaultProperties());
  const Renumbering columns(iceberg::ParseSchema(call.body.at("schema").dump()));
  const iceberg::PartitionSpec given_spec =
      spec == nullptr ? iceberg::PartitionSpec() : iceberg::ParsePartitionSpec(spec->dump());
  const iceberg::SortOrder given_order =
      order == nullptr ? iceberg::SortOrder() : iceberg::ParseSortOrder(order->dump());
  return CreateTableChange(location == nullptr ? call.catalog->NewLocation(name)
                                               : call.catalog->files()->Normalize(location->get<std::string>()),
                           columns.schema(),
                           BuildPartitionSpec(nullptr, columns.schema(), columns.Rebind(given_spec.fields)),
                           {.fields = columns.Rebind(given_order.fields)}, std::move(properties),
                           version ? std::stoi(version.mapped()) : iceberg::kDefaultFormatVersion);
}

}  // namespace

HttpResponse CreateTable(const Call& call) {
  const catalog::TableName name{call.name.schema, call.body.at("name")};
  RequireCreate(call, name);
  if (call.catalog->KindOf(name)) {
    Fail(ErrorKind::kTableAlreadyExists, "'{}' already exists", name.ToString());
  }
  const iceberg::TableChange change = CreationOf(call, name);
  const iceberg::TableMetadata table = Preview(nullptr, change);
  call.staged.Add(table.uuid, call.guard.user(), table.location);
  const Json* stage = Optional(call.body, "stage-create");
  return stage != nullptr && stage->get<bool>() ? TableReply(table) : TableReply(*Commit(call, {{name, change}})[0]);
}

HttpResponse RegisterTable(const Call& call) {
  call.guard.RequireAdmin("register a table");
  const catalog::TableName name{call.name.schema, call.body.at("name")};
  RequireCreate(call, name);
  if (const Json* overwrite = Optional(call.body, "overwrite"); overwrite != nullptr && overwrite->get<bool>()) {
    Fail(ErrorKind::kNotSupported, "Registering cannot overwrite a table; drop it first");
  }
  const std::string location = call.body.at("metadata-location");
  return TableReply(*session::Register(call.warehouse, {call.catalog, name}, location, false));
}

HttpResponse UnregisterTable(const Call& call) {
  call.guard.RequireAdmin("unregister a table");
  Existing(call, call.name, EntryKind::kTable);
  const std::string location = call.catalog->UnregisterTable(call.name);
  return TableReply(*iceberg::ReadTableMetadata(*call.catalog->files(), location));
}

HttpResponse LoadTable(const Call& call) {
  const iceberg::TableMetadataPtr table = call.catalog->LoadTable(call.name);
  call.guard.Require(access::Privilege::kSelect, ObjectOf(call, call.name, *table));
  // Another engine would read the original's files, and might delete them.
  if (const auto move = call.warehouse.placement().move();
      move && move->paths.Apply(table->location) != table->location) {
    Fail(ErrorKind::kNotSupported, "Table '{}' still names its files by where the warehouse was. Run varve relocate",
         call.name.ToString());
  }
  if (iceberg::CopiedFrom(*table) && call.request.Header("User-Agent") != "Varve") {
    Fail(ErrorKind::kNotSupported, "Table '{}' is a copy whose files have moved, which only Varve can read",
         call.name.ToString());
  }
  return call.request.Header("If-None-Match") == EtagOf(*table) ? HttpResponse{.status = 304} : TableReply(*table);
}

HttpResponse CommitTable(const Call& call) { return TableReply(*Commit(call, {{call.name, ChangeOf(call.body)}})[0]); }

HttpResponse CommitTransaction(const Call& call) {
  std::vector<catalog::TableCommit> commits;
  for (const Json& change : ArrayOf(call.body, "table-changes")) {
    commits.push_back({NameOf(change.at("identifier")), ChangeOf(change)});
  }
  Commit(call, commits);
  return NoContent();
}

HttpResponse ReportMetrics(const Call& call) { return EntryExists(call, EntryKind::kTable); }

HttpResponse DropTable(const Call& call) {
  call.guard.RequireControl(Existing(call, call.name, EntryKind::kTable));
  const catalog::DroppedTable dropped = call.catalog->DropTable(call.name);
  table::Uncache(*call.warehouse.engine().cache(), dropped);
  if (EqualsIgnoreCase(call.request.Parameter("purgeRequested").value_or(""), "true")) {
    call.warehouse.Purge(call.catalog, {dropped}, false);
  }
  return NoContent();
}

}  // namespace varve::server::rest
