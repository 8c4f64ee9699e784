#include "iceberg/json_parts.h"

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <utility>

#include "avro/compression.h"
#include "base/error.h"
#include "base/text.h"
#include "iceberg/checksum_line.h"
#include "iceberg/limits.h"

namespace varve::iceberg {
namespace {

using avro::Json;
using avro::JsonDocument;
using avro::JsonString;

/// Whether a member that must be one of two words is the first.
bool IsFirstOf(const Json& json, std::string_view first, std::string_view second) {
  if (EqualsIgnoreCase(json.Text(), first)) {
    return true;
  }
  if (!EqualsIgnoreCase(json.Text(), second)) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "'{}' is '{}', not '{}' or '{}'", json.key, json.Text(), first, second);
  }
  return false;
}

std::string RawMember(std::string_view name, std::string_view json) {
  return json.empty() ? "" : fmt::format(R"(,"{}":{})", name, json);
}

Type TypeFromJson(const Json& json);

Field FieldFromJson(const Json& json) {
  const auto raw = [&](std::string_view name) { return std::string(json[name] ? json[name].raw : ""); };
  return {.id = json.At("id").Int(),
          .name = json.At("name").String(),
          .type = TypeFromJson(json.At("type")),
          .required = json.At("required").Boolean(),
          .doc = json["doc"].StringOrEmpty(),
          .other_json = OthersThan(json, {"id", "name", "type", "required", "doc", "initial-default", "write-default"}),
          .initial_default = raw("initial-default"),
          .write_default = raw("write-default")};
}

Type TypeFromJson(const Json& json) {
  if (json.kind == Json::Kind::kString) {
    return Type::Parse(json.Text());
  }
  const std::string_view kind = json.At("type").Text();
  Type type;
  if (kind == "struct") {
    type = Type::Struct(ItemsFromJson(json.At("fields"), FieldFromJson));
    type.other_json = OthersThan(json, {"type", "fields"});
  } else if (kind == "list") {
    type = Type::List(json.At("element-id").Int(), TypeFromJson(json.At("element")),
                      json.At("element-required").Boolean());
    type.other_json = OthersThan(json, {"type", "element-id", "element", "element-required"});
  } else if (kind == "map") {
    type = Type::Map(json.At("key-id").Int(), TypeFromJson(json.At("key")), json.At("value-id").Int(),
                     TypeFromJson(json.At("value")), json.At("value-required").Boolean());
    type.other_json = OthersThan(json, {"type", "key-id", "key", "value-id", "value", "value-required"});
  } else {
    Fail(ErrorKind::kIcebergInvalidMetadata, "'{}' is not a nested type", kind);
  }
  return type;
}

std::string TypeToJson(const Type& type);

std::string FieldToJson(const Field& field) {
  return fmt::format(R"({{"id":{},"name":{},"required":{},"type":{}{}{}{}{}}})", field.id, JsonString(field.name),
                     field.required, TypeToJson(field.type),
                     field.doc.empty() ? "" : R"(,"doc":)" + JsonString(field.doc),
                     RawMember("initial-default", field.initial_default),
                     RawMember("write-default", field.write_default), field.other_json);
}

std::string TypeToJson(const Type& type) {
  const std::vector<Field>& fields = type.fields;
  switch (type.id) {
    case TypeId::kStruct:
      return fmt::format(R"({{"type":"struct","fields":{}{}}})", JsonArray(fields, FieldToJson), type.other_json);
    case TypeId::kList:
      return fmt::format(R"({{"type":"list","element-id":{},"element":{},"element-required":{}{}}})", fields[0].id,
                         TypeToJson(fields[0].type), fields[0].required, type.other_json);
    case TypeId::kMap:
      return fmt::format(R"({{"type":"map","key-id":{},"key":{},"value-id":{},"value":{},"value-required":{}{}}})",
                         fields[0].id, TypeToJson(fields[0].type), fields[1].id, TypeToJson(fields[1].type),
                         fields[1].required, type.other_json);
    default:
      return JsonString(type.ToString());
  }
}

/// Reads the sources and the transform of a partition field or a sort field.
template <typename Term>
Term WithTransform(const Json& json, Term term) {
  std::vector<int> sources = ItemsFromJson(json["source-ids"], &Json::Int);
  term.source_id = sources.empty() ? json.At("source-id").Int() : sources.front();
  term.transform = Transform::Parse(json.At("transform").Text());
  if (sources.size() > 1) {
    term.transform = {.kind = TransformKind::kUnknown, .unknown_name = json.At("transform").String()};
    term.source_ids = std::move(sources);
  }
  return term;
}

template <typename Term>
std::string TransformMembers(const Term& term) {
  return fmt::format(R"("transform":{},{})", JsonString(term.transform.ToString()),
                     term.source_ids.empty() ? fmt::format(R"("source-id":{})", term.source_id)
                                             : fmt::format(R"("source-ids":[{}])", fmt::join(term.source_ids, ",")));
}

SortField SortFieldFromJson(const Json& json) {
  return WithTransform(json, SortField{.descending = IsFirstOf(json.At("direction"), "desc", "asc"),
                                       .nulls_first = IsFirstOf(json.At("null-order"), "nulls-first", "nulls-last"),
                                       .other_json = OthersThan(
                                           json, {"source-id", "source-ids", "transform", "direction", "null-order"})});
}

std::string SortFieldToJson(const SortField& field) {
  return fmt::format(R"({{{},"direction":"{}","null-order":"{}"{}}})", TransformMembers(field),
                     field.descending ? "desc" : "asc", field.nulls_first ? "nulls-first" : "nulls-last",
                     field.other_json);
}

std::string OptionalMember(std::string_view name, std::optional<int64_t> value) {
  return value ? fmt::format(R"(,"{}":{})", name, *value) : "";
}

}  // namespace

std::string OthersThan(const Json& json, std::initializer_list<std::string_view> known) {
  return json.OtherMembers({known.begin(), known.size()});
}

Schema ParseSchema(std::string text) { return SchemaFromJson(JsonDocument(std::move(text)).root()); }

PartitionSpec ParsePartitionSpec(std::string text) {
  return PartitionSpecFromJson(JsonDocument(std::move(text)).root());
}

SortOrder ParseSortOrder(std::string text) { return SortOrderFromJson(JsonDocument(std::move(text)).root()); }

SnapshotPtr ParseSnapshot(std::string text) { return SnapshotFromJson(JsonDocument(std::move(text)).root()); }

Schema SchemaFromJson(const Json& json) {
  return Schema(ItemsFromJson(json.At("fields"), FieldFromJson), json["schema-id"].OptionalInt().value_or(0),
                ItemsFromJson(json["identifier-field-ids"], &Json::Int),
                OthersThan(json, {"type", "fields", "schema-id", "identifier-field-ids"}));
}

std::vector<PartitionField> PartitionFieldsFromJson(const Json& json) {
  int next_id = kFirstPartitionFieldId;
  return ItemsFromJson(json, [&next_id](const Json& field) {
    return WithTransform(
        field,
        PartitionField{.field_id = field["field-id"].OptionalInt().value_or(next_id++),
                       .name = field.At("name").String(),
                       .other_json = OthersThan(field, {"source-id", "source-ids", "transform", "field-id", "name"})});
  });
}

PartitionSpec PartitionSpecFromJson(const Json& json) {
  return {json["spec-id"].OptionalInt().value_or(0), PartitionFieldsFromJson(json.At("fields")),
          OthersThan(json, {"spec-id", "fields"})};
}

SortOrder SortOrderFromJson(const Json& json) {
  return {json["order-id"].OptionalInt().value_or(0), ItemsFromJson(json.At("fields"), SortFieldFromJson),
          OthersThan(json, {"order-id", "fields"})};
}

SnapshotPtr SnapshotFromJson(const Json& json) {
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->id = json.At("snapshot-id").Long();
  // Some writers spell "no parent" as -1.
  if (const std::optional<int64_t> parent_id = json["parent-snapshot-id"].OptionalLong(); parent_id != -1) {
    snapshot->parent_id = parent_id;
  }
  snapshot->sequence_number = CheckedSequenceNumber(json["sequence-number"].OptionalLong().value_or(0));
  snapshot->timestamp_ms = json.At("timestamp-ms").Long();
  if (!json["manifest-list"] && json["manifests"]) {
    snapshot->manifests = StringsFromJson(json["manifests"]);
  } else {
    snapshot->manifest_list = json.At("manifest-list").Text();
  }
  snapshot->schema_id = json["schema-id"].OptionalInt();
  snapshot->operation = json["summary"]["operation"].StringOrEmpty();
  snapshot->json = json.raw;
  snapshot->first_row_id = json["first-row-id"].OptionalLong();
  if (snapshot->first_row_id) {
    snapshot->added_rows = json["added-rows"].OptionalLong().value_or(0);
    if (*snapshot->first_row_id < 0 || snapshot->added_rows < 0 ||
        snapshot->added_rows > INT64_MAX - *snapshot->first_row_id) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "snapshot {} has impossible row ids", snapshot->id);
    }
  }
  return snapshot;
}

SnapshotRef RefFromJson(const Json& json) {
  return {.snapshot_id = json.At("snapshot-id").Long(),
          .kind = IsFirstOf(json.At("type"), "tag", "branch") ? RefKind::kTag : RefKind::kBranch,
          .min_snapshots_to_keep = json["min-snapshots-to-keep"].OptionalInt(),
          .max_snapshot_age_ms = json["max-snapshot-age-ms"].OptionalLong(),
          .max_ref_age_ms = json["max-ref-age-ms"].OptionalLong(),
          .other_json =
              OthersThan(json, {"snapshot-id", "type", "min-snapshots-to-keep", "max-snapshot-age-ms", "max-ref-age-ms",
                                // The REST protocol spells a ref among the members of its update.
                                "action", "ref-name"})};
}

StatisticsFile StatisticsFromJson(const Json& json) {
  return {json.At("snapshot-id").Long(), json.At("statistics-path").String(), std::string(json.raw)};
}

Properties PropertiesFromJson(const Json& json) {
  Properties properties;
  for (const Json& member : json.Members()) {
    // Values should be strings, but some writers leave numbers bare.
    if (member) {
      properties.insert_or_assign(std::string(member.key),
                                  member.kind == Json::Kind::kString ? member.Text() : member.raw);
    }
  }
  return properties;
}

std::vector<std::string> StringsFromJson(const Json& json) { return ItemsFromJson(json, &Json::String); }

std::string ToJson(const Schema& schema) {
  const std::vector<int>& identifiers = schema.identifier_field_ids();
  return fmt::format(
      R"({{"type":"struct","schema-id":{}{},"fields":{}{}}})", schema.id(),
      identifiers.empty() ? "" : fmt::format(R"(,"identifier-field-ids":[{}])", fmt::join(identifiers, ",")),
      schema.SpellFields([](const std::vector<Field>& fields) { return JsonArray(fields, FieldToJson); }),
      schema.other_json());
}

std::string PartitionFieldsToJson(const PartitionSpec& spec) {
  return JsonArray(spec.fields, [](const PartitionField& field) {
    return fmt::format(R"({{"name":{},{},"field-id":{}{}}})", JsonString(field.name), TransformMembers(field),
                       field.field_id, field.other_json);
  });
}

std::string ToJson(const PartitionSpec& spec) {
  return fmt::format(R"({{"spec-id":{},"fields":{}{}}})", spec.id, PartitionFieldsToJson(spec), spec.other_json);
}

std::string ToJson(const SortOrder& order) {
  return fmt::format(R"({{"order-id":{},"fields":{}{}}})", order.id, JsonArray(order.fields, SortFieldToJson),
                     order.other_json);
}

std::string ToJson(const SnapshotRef& ref) {
  return fmt::format(FMT_COMPILE(R"({{"snapshot-id":{},"type":"{}"{}{}{}{}}})"), ref.snapshot_id,
                     ref.kind == RefKind::kTag ? "tag" : "branch",
                     OptionalMember("min-snapshots-to-keep", ref.min_snapshots_to_keep),
                     OptionalMember("max-snapshot-age-ms", ref.max_snapshot_age_ms),
                     OptionalMember("max-ref-age-ms", ref.max_ref_age_ms), ref.other_json);
}

std::string ToJson(const Properties& properties) {
  std::string text = "{";
  for (const auto& [key, value] : properties) {
    text += fmt::format("{}{}:{}", text.size() > 1 ? "," : "", JsonString(key), JsonString(value));
  }
  return text + '}';
}

void ReadMetadataJson(std::string bytes, std::string_view location, avro::JsonPruning pruning,
                      const std::function<void(const Json&)>& read) {
  try {
    std::string text = avro::GunzipIfCompressed(std::move(bytes));
    RemoveChecksumLine(text);
    read(JsonDocument(std::move(text), pruning).root());
  } catch (const Error& error) {
    Fail(error.kind() == ErrorKind::kNotSupported ? error.kind() : ErrorKind::kIcebergInvalidMetadata,
         "Cannot read metadata file '{}': {}", location, error.what());
  }
}

}  // namespace varve::iceberg
