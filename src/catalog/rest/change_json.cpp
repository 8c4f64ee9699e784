#include "catalog/rest/change_json.h"

#include "base/error.h"
#include "base/overloaded.h"
#include "catalog/rest/json_integers.h"
#include "iceberg/json_parts.h"

namespace varve::catalog::rest {
namespace {

using namespace iceberg;

TableRequirement RequirementOf(const Json& json) {
  static const std::map<std::string, TableRequirement (*)(const Json&)> kReaders = {
      {"assert-create", [](const Json&) -> TableRequirement { return AssertCreate{}; }},
      {"assert-table-uuid", [](const Json& r) -> TableRequirement { return AssertTableUuid{r.at("uuid")}; }},
      {"assert-ref-snapshot-id",
       [](const Json& r) -> TableRequirement {
         const Json* id = Optional(r, "snapshot-id");
         return AssertRefSnapshotId{r.at("ref"),
                                    id == nullptr ? std::nullopt : std::optional(LongOf(r, "snapshot-id"))};
       }},
      {"assert-last-assigned-field-id",
       [](const Json& r) -> TableRequirement { return AssertLastAssignedFieldId{IntOf(r, "last-assigned-field-id")}; }},
      {"assert-current-schema-id",
       [](const Json& r) -> TableRequirement { return AssertCurrentSchemaId{IntOf(r, "current-schema-id")}; }},
      {"assert-last-assigned-partition-id",
       [](const Json& r) -> TableRequirement {
         return AssertLastAssignedPartitionId{IntOf(r, "last-assigned-partition-id")};
       }},
      {"assert-default-spec-id",
       [](const Json& r) -> TableRequirement { return AssertDefaultSpecId{IntOf(r, "default-spec-id")}; }},
      {"assert-default-sort-order-id",
       [](const Json& r) -> TableRequirement { return AssertDefaultSortOrderId{IntOf(r, "default-sort-order-id")}; }},
      {"varve-assert-metadata-location",
       [](const Json& r) -> TableRequirement { return AssertMetadataLocation{r.at("metadata-location")}; }}};
  const auto reader = kReaders.find(json.at("type"));
  if (reader == kReaders.end()) {
    Fail(ErrorKind::kInvalidArguments, "Unknown requirement {}", json.at("type").dump());
  }
  return reader->second(json);
}

SetSnapshotRef RefUpdateOf(const Json& json) {
  return {json.at("ref-name"), RefFromJson(avro::JsonDocument(json.dump()).root())};
}

StatisticsFile StatisticsOf(const Json& json) { return StatisticsFromJson(avro::JsonDocument(json.dump()).root()); }

TableUpdate UpdateOf(const Json& json) {
  using Update = TableUpdate;
  static const std::map<std::string, Update (*)(const Json&)> kReaders = {
      {"assign-uuid", [](const Json& u) -> Update { return AssignUuid{u.at("uuid")}; }},
      {"upgrade-format-version",
       [](const Json& u) -> Update { return UpgradeFormatVersion{IntOf(u, "format-version")}; }},
      {"add-schema", [](const Json& u) -> Update { return AddSchema{ParseSchema(u.at("schema").dump())}; }},
      {"set-current-schema", [](const Json& u) -> Update { return SetCurrentSchema{IntOf(u, "schema-id")}; }},
      {"add-spec", [](const Json& u) -> Update { return AddPartitionSpec{ParsePartitionSpec(u.at("spec").dump())}; }},
      {"set-default-spec", [](const Json& u) -> Update { return SetDefaultSpec{IntOf(u, "spec-id")}; }},
      {"add-sort-order",
       [](const Json& u) -> Update { return AddSortOrder{ParseSortOrder(u.at("sort-order").dump())}; }},
      {"set-default-sort-order",
       [](const Json& u) -> Update { return SetDefaultSortOrder{IntOf(u, "sort-order-id")}; }},
      {"add-snapshot", [](const Json& u) -> Update { return AddSnapshot{ParseSnapshot(u.at("snapshot").dump())}; }},
      {"set-snapshot-ref", [](const Json& u) -> Update { return RefUpdateOf(u); }},
      {"remove-snapshots",
       [](const Json& u) -> Update { return RemoveSnapshots{IntegersOf<int64_t>(u, "snapshot-ids")}; }},
      {"remove-snapshot-ref", [](const Json& u) -> Update { return RemoveSnapshotRef{u.at("ref-name")}; }},
      {"set-location", [](const Json& u) -> Update { return SetLocation{u.at("location")}; }},
      {"set-properties", [](const Json& u) -> Update { return SetProperties{PropertiesOf(u, "updates")}; }},
      {"remove-properties", [](const Json& u) -> Update { return RemoveProperties{u.at("removals")}; }},
      {"set-statistics", [](const Json& u) -> Update { return SetStatistics{StatisticsOf(u.at("statistics"))}; }},
      {"remove-statistics", [](const Json& u) -> Update { return RemoveStatistics{LongOf(u, "snapshot-id")}; }},
      {"set-partition-statistics",
       [](const Json& u) -> Update { return SetPartitionStatistics{StatisticsOf(u.at("partition-statistics"))}; }},
      {"remove-partition-statistics",
       [](const Json& u) -> Update { return RemovePartitionStatistics{LongOf(u, "snapshot-id")}; }},
      {"remove-partition-specs",
       [](const Json& u) -> Update { return RemovePartitionSpecs{IntegersOf<int>(u, "spec-ids")}; }},
      {"remove-schemas", [](const Json& u) -> Update { return RemoveSchemas{IntegersOf<int>(u, "schema-ids")}; }}};
  const auto reader = kReaders.find(json.at("action"));
  if (reader == kReaders.end()) {
    Fail(ErrorKind::kInvalidArguments, "Unknown update {}", json.at("action").dump());
  }
  return reader->second(json);
}

Json RequirementJson(const TableRequirement& requirement) {
  const auto make = [](const char* type, const char* key, Json value) {
    return Json{{"type", type}, {key, std::move(value)}};
  };
  return std::visit(
      Overloaded{
          [](const AssertCreate&) { return Json{{"type", "assert-create"}}; },
          [&](const AssertTableUuid& r) { return make("assert-table-uuid", "uuid", r.uuid); },
          [](const AssertRefSnapshotId& r) {
            return Json{{"type", "assert-ref-snapshot-id"},
                        {"ref", r.ref},
                        {"snapshot-id", r.snapshot_id ? Json(*r.snapshot_id) : Json()}};
          },
          [&](const AssertLastAssignedFieldId& r) {
            return make("assert-last-assigned-field-id", "last-assigned-field-id", r.id);
          },
          [&](const AssertCurrentSchemaId& r) { return make("assert-current-schema-id", "current-schema-id", r.id); },
          [&](const AssertLastAssignedPartitionId& r) {
            return make("assert-last-assigned-partition-id", "last-assigned-partition-id", r.id);
          },
          [&](const AssertDefaultSpecId& r) { return make("assert-default-spec-id", "default-spec-id", r.id); },
          [&](const AssertDefaultSortOrderId& r) {
            return make("assert-default-sort-order-id", "default-sort-order-id", r.id);
          },
          [&](const AssertMetadataLocation& r) {
            return make("varve-assert-metadata-location", "metadata-location", r.location);
          },
      },
      requirement);
}

Json Action(const char* action, const char* key, Json value) { return {{"action", action}, {key, std::move(value)}}; }

Json With(Json update, const char* key, Json value) {
  update[key] = std::move(value);
  return update;
}

/// The server picks the id, but refuses the one that stands for no order on anything else.
Json SortOrderJson(SortOrder order) {
  order.id = order.fields.empty() ? 0 : std::max(order.id, 1);
  return Json::parse(ToJson(order));
}

Json UpdateJson(const TableUpdate& update) {
  return std::visit(
      Overloaded{
          [](const AssignUuid& u) { return Action("assign-uuid", "uuid", u.uuid); },
          [](const UpgradeFormatVersion& u) { return Action("upgrade-format-version", "format-version", u.version); },
          [](const AddSchema& u) { return Action("add-schema", "schema", Json::parse(ToJson(u.schema))); },
          [](const SetCurrentSchema& u) { return Action("set-current-schema", "schema-id", u.id); },
          [](const AddPartitionSpec& u) { return Action("add-spec", "spec", Json::parse(ToJson(u.spec))); },
          [](const SetDefaultSpec& u) { return Action("set-default-spec", "spec-id", u.id); },
          [](const AddSortOrder& u) { return Action("add-sort-order", "sort-order", SortOrderJson(u.order)); },
          [](const SetDefaultSortOrder& u) { return Action("set-default-sort-order", "sort-order-id", u.id); },
          [](const AddSnapshot& u) { return Action("add-snapshot", "snapshot", Json::parse(u.snapshot->json)); },
          [](const SetSnapshotRef& u) {
            return With(With(Json::parse(ToJson(u.ref)), "action", "set-snapshot-ref"), "ref-name", u.name);
          },
          [](const RemoveSnapshots& u) { return Action("remove-snapshots", "snapshot-ids", u.ids); },
          [](const RemoveSnapshotRef& u) { return Action("remove-snapshot-ref", "ref-name", u.name); },
          [](const SetLocation& u) { return Action("set-location", "location", u.location); },
          [](const SetProperties& u) { return Action("set-properties", "updates", u.updates); },
          [](const RemoveProperties& u) { return Action("remove-properties", "removals", u.keys); },
          [](const SetStatistics& u) {
            return With(Action("set-statistics", "statistics", Json::parse(u.file.json)), "snapshot-id",
                        u.file.snapshot_id);
          },
          [](const RemoveStatistics& u) { return Action("remove-statistics", "snapshot-id", u.snapshot_id); },
          [](const SetPartitionStatistics& u) {
            return Action("set-partition-statistics", "partition-statistics", Json::parse(u.file.json));
          },
          [](const RemovePartitionStatistics& u) {
            return Action("remove-partition-statistics", "snapshot-id", u.snapshot_id);
          },
          [](const RemovePartitionSpecs& u) { return Action("remove-partition-specs", "spec-ids", u.ids); },
          [](const RemoveSchemas& u) { return Action("remove-schemas", "schema-ids", u.ids); },
      },
      update);
}

}  // namespace

Json RequestOf(const TableChange& change) {
  Json request = {{"requirements", Json::array()}, {"updates", Json::array()}};
  std::ranges::transform(change.requirements, std::back_inserter(request["requirements"]), RequirementJson);
  std::ranges::transform(change.updates, std::back_inserter(request["updates"]), UpdateJson);
  return request;
}

TableChange ChangeOf(const Json& request) {
  TableChange change;
  for (const Json& requirement : ArrayOf(request, "requirements")) {
    change.requirements.push_back(RequirementOf(requirement));
  }
  for (const Json& update : ArrayOf(request, "updates")) {
    change.updates.push_back(UpdateOf(update));
  }
  return change;
}

}  // namespace varve::catalog::rest
