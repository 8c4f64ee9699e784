#include "base/error.h"
#include "base/text.h"
#include "iceberg/json_parts.h"
#include "server/rest/call.h"
#include "server/rest/change_json.h"
#include "server/rest/commit_checks.h"
#include "session/listing.h"
#include "table/cleanup.h"
#include "table/create_table.h"

namespace varve::server::rest {
namespace {

using catalog::EntryKind;

HttpResponse TableReply(const iceberg::TableMetadata& table) {
  return MetadataReply(table.metadata_location, ToJson(table));
}

iceberg::TableMetadata Preview(const iceberg::TableMetadata* base, const iceberg::TableChange& change) {
  return ApplyChange(base, change, NextCommitTime(base, change));
}

access::Object ObjectOf(const Call& call, const catalog::TableName& name, const iceberg::TableMetadata& table) {
  return {call.catalog->name(), name.schema, name.name, table.uuid};
}

bool Creates(const iceberg::TableChange& change) {
  return std::ranges::any_of(change.requirements, [](const iceberg::TableRequirement& requirement) {
    return std::holds_alternative<iceberg::AssertCreate>(requirement);
  });
}

/// The table as the commit would leave it, if the user may make the commit.
iceberg::TableMetadata Authorize(const Call& call, catalog::TableCommit& commit) {
  if (Creates(commit.change)) {
    RequireCreate(call, commit.table);
    iceberg::TableMetadata table = Preview(nullptr, commit.change);
    call.guard.RequireProperties(table.properties);
    if (!call.staged.Take(table.uuid, call.guard.user(), table.location)) {
      call.guard.RequireAdmin("choose a table's UUID or location; stage the table first");
    }
    return table;
  }
  const iceberg::TableMetadataPtr before = call.catalog->LoadTable(commit.table);
  const access::Object object = ObjectOf(call, commit.table, *before);
  // The answer holds the table's metadata, and even a refusal tells something of it.
  if (commit.change.updates.empty()) {
    call.guard.Require(access::Privilege::kSelect, object);
  }
  call.guard.RequireAny(object);
  iceberg::TableMetadata after = Preview(before.get(), commit.change);
  AuthorizeChange(call.guard, object, commit.change, *before, after);
  commit.change.requirements.emplace_back(iceberg::AssertTableUuid{before->uuid});
  return after;
}

std::vector<iceberg::TableMetadataPtr> Commit(const Call& call, std::vector<catalog::TableCommit> commits) {
  std::set<catalog::TableName> names;
  std::vector<std::string> new_files;
  for (catalog::TableCommit& commit : commits) {
    if (!names.insert(commit.table).second) {
      Fail(ErrorKind::kInvalidArguments, "The commit names table '{}' twice", commit.table.ToString());
    }
    const iceberg::TableMetadata after = Authorize(call, commit);
    std::ranges::move(NewFiles(*call.catalog->files(), commit.change, after), std::back_inserter(new_files));
  }
  std::vector<iceberg::TableMetadataPtr> tables = call.catalog->Commit(commits, new_files);
  for (size_t i = 0; i < commits.size(); ++i) {
    if (Creates(commits[i].change)) {
      call.guard.TakeOwnership(ObjectOf(call, commits[i].table, *tables[i]));
    }
  }
  return tables;
}

iceberg::TableChange CreationOf(const Call& call, const catalog::TableName& name) {
  const Json* location = Optional(call.body, "location");
  const Json* spec = Optional(call.body, "partition-spec");
  const Json* order = Optional(call.body, "write-order");
  if (location != nullptr) {
    call.guard.RequireAdmin("choose a location");
  }
  iceberg::Properties properties = PropertiesOf(call.body, "properties");
  call.guard.RequireProperties(properties);
  if (const auto version = properties.extract("format-version");
      version && version.mapped() != std::to_string(iceberg::kFormatVersion)) {
    Fail(ErrorKind::kNotSupported, "Tables are made in format version {}, not {}", iceberg::kFormatVersion,
         version.mapped());
  }
  properties.merge(table::DefaultProperties());
  return CreateTableChange(location == nullptr ? call.catalog->NewLocation(name)
                                               : call.catalog->files()->Normalize(location->get<std::string>()),
                           iceberg::ParseSchema(call.body.at("schema").dump()),
                           spec == nullptr ? iceberg::PartitionSpec() : iceberg::ParsePartitionSpec(spec->dump()),
                           order == nullptr ? iceberg::SortOrder() : iceberg::ParseSortOrder(order->dump()),
                           std::move(properties));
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
  return TableReply(*call.catalog->RegisterTable(name, call.body.at("metadata-location")));
}

HttpResponse LoadTable(const Call& call) {
  const iceberg::TableMetadataPtr table = call.catalog->LoadTable(call.name);
  call.guard.Require(access::Privilege::kSelect, ObjectOf(call, call.name, *table));
  return TableReply(*table);
}

HttpResponse CommitTable(const Call& call) { return TableReply(*Commit(call, {{call.name, ChangeOf(call.body)}})[0]); }

HttpResponse CommitTransaction(const Call& call) {
  std::vector<catalog::TableCommit> commits;
  for (const Json& change : call.body.at("table-changes")) {
    commits.push_back({NameOf(change.at("identifier")), ChangeOf(change)});
  }
  Commit(call, std::move(commits));
  return NoContent();
}

HttpResponse DropTable(const Call& call) {
  call.guard.RequireControl(Existing(call, call.name, EntryKind::kTable));
  const catalog::DroppedTable dropped = call.catalog->DropTable(call.name);
  if (EqualsIgnoreCase(call.request.Parameter("purgeRequested").value_or(""), "true")) {
    call.warehouse.Purge(call.catalog, dropped, false);
  }
  return NoContent();
}

}  // namespace varve::server::rest
