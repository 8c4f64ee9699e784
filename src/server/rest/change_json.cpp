#include "server/rest/change_json.h"

#include "base/error.h"
#include "iceberg/json_parts.h"

namespace varve::server::rest {
namespace {

using namespace iceberg;

TableRequirement RequirementOf(const Json& json) {
  static const std::map<std::string, TableRequirement (*)(const Json&)> kReaders = {
      {"assert-create", [](const Json&) -> TableRequirement { return AssertCreate{}; }},
      {"assert-table-uuid", [](const Json& r) -> TableRequirement { return AssertTableUuid{r.at("uuid")}; }},
      {"assert-ref-snapshot-id",
       [](const Json& r) -> TableRequirement {
         const Json* id = Optional(r, "snapshot-id");
         return AssertRefSnapshotId{r.at("ref"), id == nullptr ? std::nullopt : std::optional(id->get<int64_t>())};
       }},
      {"assert-last-assigned-field-id",
       [](const Json& r) -> TableRequirement { return AssertLastAssignedFieldId{r.at("last-assigned-field-id")}; }},
      {"assert-current-schema-id",
       [](const Json& r) -> TableRequirement { return AssertCurrentSchemaId{r.at("current-schema-id")}; }},
      {"assert-last-assigned-partition-id",
       [](const Json& r) -> TableRequirement {
         return AssertLastAssignedPartitionId{r.at("last-assigned-partition-id")};
       }},
      {"assert-default-spec-id",
       [](const Json& r) -> TableRequirement { return AssertDefaultSpecId{r.at("default-spec-id")}; }},
      {"assert-default-sort-order-id",
       [](const Json& r) -> TableRequirement { return AssertDefaultSortOrderId{r.at("default-sort-order-id")}; }}};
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
      {"upgrade-format-version", [](const Json& u) -> Update { return UpgradeFormatVersion{u.at("format-version")}; }},
      {"add-schema", [](const Json& u) -> Update { return AddSchema{ParseSchema(u.at("schema").dump())}; }},
      {"set-current-schema", [](const Json& u) -> Update { return SetCurrentSchema{u.at("schema-id")}; }},
      {"add-spec", [](const Json& u) -> Update { return AddPartitionSpec{ParsePartitionSpec(u.at("spec").dump())}; }},
      {"set-default-spec", [](const Json& u) -> Update { return SetDefaultSpec{u.at("spec-id")}; }},
      {"add-sort-order",
       [](const Json& u) -> Update { return AddSortOrder{ParseSortOrder(u.at("sort-order").dump())}; }},
      {"set-default-sort-order", [](const Json& u) -> Update { return SetDefaultSortOrder{u.at("sort-order-id")}; }},
      {"add-snapshot", [](const Json& u) -> Update { return AddSnapshot{ParseSnapshot(u.at("snapshot").dump())}; }},
      {"set-snapshot-ref", [](const Json& u) -> Update { return RefUpdateOf(u); }},
      {"remove-snapshots", [](const Json& u) -> Update { return RemoveSnapshots{u.at("snapshot-ids")}; }},
      {"remove-snapshot-ref", [](const Json& u) -> Update { return RemoveSnapshotRef{u.at("ref-name")}; }},
      {"set-location", [](const Json& u) -> Update { return SetLocation{u.at("location")}; }},
      {"set-properties", [](const Json& u) -> Update { return SetProperties{PropertiesOf(u, "updates")}; }},
      {"remove-properties", [](const Json& u) -> Update { return RemoveProperties{u.at("removals")}; }},
      {"set-statistics", [](const Json& u) -> Update { return SetStatistics{StatisticsOf(u.at("statistics"))}; }},
      {"remove-statistics", [](const Json& u) -> Update { return RemoveStatistics{u.at("snapshot-id")}; }},
      {"set-partition-statistics",
       [](const Json& u) -> Update { return SetPartitionStatistics{StatisticsOf(u.at("partition-statistics"))}; }},
      {"remove-partition-statistics",
       [](const Json& u) -> Update { return RemovePartitionStatistics{u.at("snapshot-id")}; }},
      {"remove-partition-specs", [](const Json& u) -> Update { return RemovePartitionSpecs{u.at("spec-ids")}; }},
      {"remove-schemas", [](const Json& u) -> Update { return RemoveSchemas{u.at("schema-ids")}; }}};
  const auto reader = kReaders.find(json.at("action"));
  if (reader == kReaders.end()) {
    Fail(ErrorKind::kInvalidArguments, "Unknown update {}", json.at("action").dump());
  }
  return reader->second(json);
}

}  // namespace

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

}  // namespace varve::server::rest
