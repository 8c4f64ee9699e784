#include "iceberg/view_metadata.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "iceberg/json_parts.h"
#include "iceberg/limits.h"

namespace varve::iceberg {
namespace {

using avro::Json;
using avro::JsonString;

constexpr int kViewFormatVersion = 1;
constexpr std::string_view kHistorySizeProperty = "version.history.num-entries";
constexpr int kDefaultHistorySize = 10;

int HistorySize(const Properties& properties) {
  const auto property = properties.find(kHistorySizeProperty);
  if (property == properties.end()) {
    return kDefaultHistorySize;
  }
  const std::string_view text = property->second;
  int size = 0;
  if (std::from_chars(text.begin(), text.end(), size).ptr != text.end() || size < 1) {
    Fail(ErrorKind::kInvalidArguments, "View property '{}' must be a positive integer, not '{}'", kHistorySizeProperty,
         text);
  }
  return size;
}

int SchemaIdFor(const ViewMetadata& view, const Schema& schema) {
  int next_id = 0;
  for (const ViewVersion& version : view.versions) {
    const Schema& other = version.definition.schema;
    if (other.SameAs(schema)) {
      return other.id();
    }
    next_id = std::max(next_id, NextId(other.id()));
  }
  return next_id;
}

ViewVersion VersionFromJson(const Json& json, std::span<const Schema> schemas) {
  ViewVersion version;
  version.id = json.At("version-id").Int();
  version.timestamp_ms = json.At("timestamp-ms").Long();
  const auto schema = std::ranges::find(schemas, json.At("schema-id").Int(), &Schema::id);
  if (schema == schemas.end()) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "the schema of version {} is missing", version.id);
  }
  ViewDefinition& definition = version.definition;
  definition.schema = *schema;
  for (const Json& representation : json.At("representations").Items()) {
    if (representation.At("type").Text() == "sql") {
      definition.representations.push_back({representation.At("dialect").String(), representation.At("sql").String(),
                                            OthersThan(representation, {"type", "dialect", "sql"})});
    } else {
      definition.other_representations.emplace_back(representation.raw);
    }
  }
  if (const Json& catalog = json["default-catalog"]) {
    definition.default_catalog = catalog.String();
  }
  definition.default_namespace = StringsFromJson(json["default-namespace"]);
  definition.summary = PropertiesFromJson(json["summary"]);
  version.other_json = OthersThan(json, {"version-id", "timestamp-ms", "schema-id", "representations",
                                         "default-catalog", "default-namespace", "summary"});
  return version;
}

std::string VersionToJson(const ViewVersion& version) {
  const ViewDefinition& definition = version.definition;
  std::vector<std::string> representations;
  representations.reserve(definition.representations.size() + definition.other_representations.size());
  for (const ViewSql& text : definition.representations) {
    representations.push_back(fmt::format(R"({{"type":"sql","sql":{},"dialect":{}{}}})", JsonString(text.sql),
                                          JsonString(text.dialect), text.other_json));
  }
  std::ranges::copy(definition.other_representations, std::back_inserter(representations));
  return fmt::format(
      R"({{"version-id":{},"timestamp-ms":{},"schema-id":{},"summary":{}{},)"
      R"("default-namespace":{},"representations":{}{}}})",
      version.id, version.timestamp_ms, definition.schema.id(), ToJson(definition.summary),
      definition.default_catalog ? R"(,"default-catalog":)" + JsonString(*definition.default_catalog) : "",
      JsonArray(definition.default_namespace, JsonString), JsonArray(representations, std::identity()),
      version.other_json);
}

void ReadView(const Json& root, ViewMetadata& view) {
  if (const int version = root.At("format-version").Int(); version != kViewFormatVersion) {
    Fail(ErrorKind::kNotSupported, "Iceberg view format version {} is not supported", version);
  }
  view.uuid = root.At("view-uuid").Text();
  view.location = root.At("location").Text();
  view.location.erase(view.location.find_last_not_of('/') + 1);
  view.properties = PropertiesFromJson(root["properties"]);
  view.current_version_id = root.At("current-version-id").Int();
  const std::vector<Schema> schemas = ItemsFromJson(root.At("schemas"), SchemaFromJson);
  view.versions = ItemsFromJson(root.At("versions"), [&](const Json& json) { return VersionFromJson(json, schemas); });
  view.version_log = ItemsFromJson(root["version-log"], [](const Json& entry) {
    return ViewLogEntry{entry.At("timestamp-ms").Long(), entry.At("version-id").Int(),
                        OthersThan(entry, {"timestamp-ms", "version-id"})};
  });
  view.other_json = OthersThan(root, {"format-version", "view-uuid", "location", "properties", "current-version-id",
                                      "schemas", "versions", "version-log"});
  view.definition();  // Fails if it is missing.
}

}  // namespace

const std::string* ViewDefinition::FindSql(std::string_view dialect) const {
  const auto text = std::ranges::find_if(
      representations, [dialect](const ViewSql& other) { return EqualsIgnoreCase(other.dialect, dialect); });
  return text == representations.end() ? nullptr : &text->sql;
}

const ViewDefinition& ViewMetadata::definition() const {
  const auto version = std::ranges::find(versions, current_version_id, &ViewVersion::id);
  if (version == versions.end()) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "The view at '{}' has no version {}", location, current_version_id);
  }
  return version->definition;
}

ViewMetadata AddViewVersion(ViewMetadata view, ViewDefinition definition) {
  for (const ViewSql& text : definition.representations) {
    if (definition.FindSql(text.dialect) != &text.sql) {
      Fail(ErrorKind::kInvalidArguments, "A view cannot have two texts in dialect '{}'", text.dialect);
    }
  }
  CheckStorable(definition.schema);
  definition.schema = definition.schema.WithId(SchemaIdFor(view, definition.schema));
  std::vector<ViewVersion>& versions = view.versions;
  std::vector<ViewLogEntry>& log = view.version_log;
  std::ranges::sort(versions, {}, &ViewVersion::id);
  view.metadata_location.clear();
  view.current_version_id = versions.empty() ? 1 : NextId(versions.back().id);
  const int64_t time = std::max(NowMillis(), log.empty() ? 0 : log.back().timestamp_ms);
  versions.push_back({view.current_version_id, time, std::move(definition)});
  log.push_back({time, view.current_version_id});

  if (const int limit = HistorySize(view.properties); std::ssize(versions) > limit) {
    versions.erase(versions.begin(), versions.end() - limit);
    const auto is_gone = [&versions](const ViewLogEntry& entry) { return entry.version_id < versions.front().id; };
    log.erase(log.begin(), std::find_if(log.rbegin(), log.rend(), is_gone).base());
  }
  return view;
}

ViewMetadata ParseViewMetadata(std::string bytes, std::string metadata_location) {
  ViewMetadata view{.metadata_location = std::move(metadata_location)};
  ReadMetadataJson(std::move(bytes), view.metadata_location, {}, [&view](const Json& root) { ReadView(root, view); });
  return view;
}

std::string ToJson(const ViewMetadata& view) {
  std::map<int, Schema> schemas;
  for (const ViewVersion& version : view.versions) {
    schemas.emplace(version.definition.schema.id(), version.definition.schema);
  }
  const std::string log = JsonArray(view.version_log, [](const ViewLogEntry& entry) {
    return fmt::format(R"({{"timestamp-ms":{},"version-id":{}{}}})", entry.timestamp_ms, entry.version_id,
                       entry.other_json);
  });
  return fmt::format(R"({{"view-uuid":{},"format-version":{},"location":{},"properties":{},"schemas":{},)"
                     R"("current-version-id":{},"versions":{},"version-log":{}{}}})",
                     JsonString(view.uuid), kViewFormatVersion, JsonString(view.location), ToJson(view.properties),
                     JsonArray(schemas, [](const auto& entry) { return ToJson(entry.second); }),
                     view.current_version_id, JsonArray(view.versions, VersionToJson), log, view.other_json);
}

}  // namespace varve::iceberg
