#include "session/statements/properties.h"

#include <algorithm>
#include <array>
#include <set>

#include "analyzer/analyzer.h"
#include "base/number_text.h"
#include "base/text.h"
#include "catalog/metadata_files.h"
#include "iceberg/name_mapping.h"
#include "iceberg/provenance.h"
#include "parquet/file_format.h"
#include "session/rows.h"
#include "table/write_modes.h"

namespace varve::session {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::kInvalidTableProperty;

/// Trino's names for some of Iceberg's properties.
constexpr auto kAliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"format", "write.format.default"},
    {"compression_codec", "write.parquet.compression-codec"},
    {"data_location", "write.data.path"},
    {"object_store_layout_enabled", "write.object-storage.enabled"},
    {"max_commit_retry", "commit.retry.num-retries"},
    {"delete_after_commit_enabled", "write.metadata.delete-after-commit.enabled"},
    {"max_previous_versions", "write.metadata.previous-versions-max"},
});

/// A value that cannot be read would stop later writes, in other engines too. A name that ends with a dot is
/// followed by that of a column.
constexpr auto kCounts = std::to_array<std::string_view>({
    "commit.manifest.min-count-to-merge",
    "commit.manifest.target-size-bytes",
    "commit.retry.num-retries",
    "history.expire.max-ref-age-ms",
    "history.expire.max-snapshot-age-ms",
    "history.expire.min-snapshots-to-keep",
    "write.delete.parquet.compression-level",
    "write.delete.parquet.dict-size-bytes",
    "write.delete.parquet.page-row-limit",
    "write.delete.parquet.page-size-bytes",
    "write.delete.parquet.row-group-size-bytes",
    "write.delete.target-file-size-bytes",
    "write.metadata.metrics.max-inferred-column-defaults",
    "write.metadata.previous-versions-max",
    "write.parquet.bloom-filter-max-bytes",
    "write.parquet.bloom-filter-ndv.column.",
    "write.parquet.compression-level",
    "write.parquet.dict-size-bytes",
    "write.parquet.page-row-limit",
    "write.parquet.page-size-bytes",
    "write.parquet.row-group-size-bytes",
    "write.target-file-size-bytes",
});
constexpr auto kSwitches = std::to_array<std::string_view>({
    "commit.manifest-merge.enabled",
    "gc.enabled",
    "write.metadata.delete-after-commit.enabled",
    "write.object-storage.enabled",
    "write.object-storage.partitioned-paths",
    "write.parquet.bloom-filter-enabled.column.",
    "write.parquet.dict-encoding-enabled.column.",
    "write.parquet.stats-enabled.column.",
    iceberg::kOwnsFilesProperty,
    iceberg::kAddedFilesProperty,
});

/// Iceberg keeps these elsewhere in a table's metadata.
constexpr auto kReserved = std::to_array<std::string_view>({
    "current-schema",
    "current-snapshot-id",
    "current-snapshot-summary",
    "current-snapshot-timestamp-ms",
    "default-partition-spec",
    "default-sort-order",
    "format-version",
    "snapshot-count",
    "uuid",
});

/// NULL for DEFAULT.
Value Evaluate(Context& context, const sql::Property& property, std::string_view type, ErrorKind failure = kInvalid) {
  if (!property.value) {
    return {};
  }
  try {
    return analyzer::EvaluateConstant(*property.value, TypeFromSql(type), context).value;
  } catch (const Error& error) {
    Fail(failure, property.value->position, "Property '{}' takes a constant {}: {}", property.name.text, type,
         error.what());
  }
}

/// A string, number or boolean, as the text in which Iceberg keeps it.
Value EvaluateAsText(Context& context, const sql::Property& property) {
  sql::Property cast = property;
  if (property.value) {
    cast.value = sql::MakeExpression(property.value->position, sql::Cast{property.value, {.name = "varchar"}});
  }
  return Evaluate(context, cast, "varchar");
}

int EvaluateFormatVersion(Context& context, const sql::Property& property) {
  const Value text = EvaluateAsText(context, property);
  const std::optional<int64_t> version = text.is_null() ? iceberg::kDefaultFormatVersion : ParseInteger(text.bytes());
  if (!version || *version < 1 || *version > iceberg::kNewestFormatVersion) {
    Fail(kInvalid, "There is no Iceberg format version '{}'", text.bytes());
  }
  if (*version < iceberg::kDefaultFormatVersion) {
    Fail(ErrorKind::kNotSupported, "Varve writes only format versions 2 and 3");
  }
  return static_cast<int>(*version);
}

bool IsAmong(std::span<const std::string_view> names, std::string_view key) {
  return std::ranges::any_of(
      names, [key](std::string_view name) { return name.ends_with('.') ? key.starts_with(name) : key == name; });
}

void CheckValue(std::string_view key, const std::string& text) {
  parquet::CheckFormatProperty(key, text);
  table::CheckWriteMode(key, text);
  catalog::AsksForGzip({{std::string(key), text}});
  if (key == iceberg::kNameMappingProperty) {
    try {
      iceberg::NameMapping::Parse(text);
    } catch (const Error&) {
      Fail(kInvalid, "Property '{}' takes an Iceberg name mapping in JSON, not '{}'", key, text);
    }
  }
  if (IsAmong(kCounts, key) && ParseInteger(text).value_or(-1) < 0) {
    Fail(kInvalid, "Property '{}' takes a whole number that is not negative, not '{}'", key, text);
  }
  if (IsAmong(kSwitches, key) && Lower(text) != "true" && Lower(text) != "false") {
    Fail(kInvalid, "Property '{}' takes true or false, not '{}'", key, text);
  }
  if (std::ranges::contains(kReserved, key) || key == iceberg::kCopiedFromProperty) {
    Fail(kInvalid, "The property name '{}' is reserved", key);
  }
}

/// NULL removes the property.
void SetIcebergProperty(TableProperties& result, std::string_view key, const Value& value) {
  if (value.is_null()) {
    result.removals.emplace_back(key);
    return;
  }
  CheckValue(key, value.bytes());
  if (!result.updates.emplace(key, value.bytes()).second) {
    Fail(ErrorKind::kDuplicateProperty, "Property '{}' is set twice, under two names", key);
  }
}

void SetExtraProperties(TableProperties& result, const Value& map) {
  if (map.is_null()) {
    Fail(kInvalid, "To remove extra properties, map each of them to NULL");
  }
  for (size_t i = 0; i < map.items().size(); i += 2) {
    SetIcebergProperty(result, map.items()[i].bytes(), map.items()[i + 1]);
  }
}

void SetByIcebergName(Context& context, const sql::Property& property, TableProperties& result) {
  const std::string name = property.name.Folded();
  std::vector<std::string> known{"type",     "partitioning",   "sorted_by",       "identifier_fields",
                                 "location", "format_version", "extra_properties"};
  for (const auto& [alias, key] : kAliases) {
    if (alias == name) {
      SetIcebergProperty(result, key, EvaluateAsText(context, property));
      return;
    }
    known.emplace_back(alias);
  }
  // Presto writes Iceberg's own names, which all have a dot.
  if (!name.contains('.')) {
    Fail(kInvalid, "Table property '{}' does not exist{}", name, DidYouMean(name, known));
  }
  SetIcebergProperty(result, property.name.text, EvaluateAsText(context, property));
}

void SetTableProperty(Context& context, const sql::Property& property, TableProperties& result) {
  const std::string name = property.name.Folded();
  if (name == "type") {
    if (const Value type = Evaluate(context, property, "varchar");
        !type.is_null() && !EqualsIgnoreCase(type.bytes(), "iceberg")) {
      Fail(kInvalid, "The only type of table is 'iceberg', not '{}'", type.bytes());
    }
  } else if (name == "partitioning") {
    result.partitioning = EvaluateStrings(context, property);
  } else if (name == "sorted_by") {
    result.sorted_by = EvaluateStrings(context, property);
  } else if (name == "identifier_fields") {
    result.identifier_fields = EvaluateStrings(context, property);
  } else if (name == "location") {
    if (const Value location = Evaluate(context, property, "varchar"); !location.is_null()) {
      result.location = location.bytes();
    }
  } else if (name == "format_version" || name == "format-version") {
    result.format_version = EvaluateFormatVersion(context, property);
  } else if (name == "extra_properties") {
    SetExtraProperties(result, Evaluate(context, property, "map(varchar, varchar)"));
  } else {
    SetByIcebergName(context, property, result);
  }
}

}  // namespace

void CheckDistinct(std::span<const sql::Property> properties) {
  std::set<std::string> seen;
  for (const sql::Property& property : properties) {
    if (!seen.insert(property.name.Folded()).second) {
      Fail(ErrorKind::kDuplicateProperty, property.name.position, "Property '{}' is set twice", property.name.text);
    }
  }
}

std::vector<std::string> EvaluateStrings(Context& context, const sql::Property& property, ErrorKind failure) {
  std::vector<std::string> strings;
  if (const Value array = Evaluate(context, property, "array(varchar)", failure); !array.is_null()) {
    for (const Value& item : array.items()) {
      if (item.is_null()) {
        Fail(failure, "Property '{}' cannot hold NULL", property.name.text);
      }
      strings.push_back(item.bytes());
    }
  }
  return strings;
}

TableProperties EvaluateTableProperties(Context& context, std::span<const sql::Property> properties) {
  CheckDistinct(properties);
  TableProperties result;
  for (const sql::Property& property : properties) {
    try {
      SetTableProperty(context, property, result);
    } catch (const Error& error) {
      throw error.At(property.name.position);
    }
  }
  if (result.location) {
    context.guard().RequireAdmin("choose a location");
  }
  context.guard().RequireProperties(result.updates);
  context.guard().RequireRemovals(result.removals);
  return result;
}

iceberg::Properties EvaluateSchemaProperties(Context& context, const catalog::Catalog& catalog,
                                             std::span<const sql::Property> properties) {
  CheckDistinct(properties);
  iceberg::Properties result;
  for (const sql::Property& property : properties) {
    if (property.name.Folded() != "location") {
      Fail(ErrorKind::kInvalidSchemaProperty, property.name.position,
           "Schema property '{}' does not exist; the only one is 'location'", property.name.text);
    }
    if (const Value location = Evaluate(context, property, "varchar", ErrorKind::kInvalidSchemaProperty);
        !location.is_null()) {
      result["location"] = catalog.files()->Normalize(location.bytes());
    }
  }
  return result;
}

}  // namespace varve::session
