#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "avro/json.h"
#include "iceberg/partition_spec.h"
#include "iceberg/schema.h"
#include "iceberg/snapshot.h"
#include "iceberg/table_metadata.h"

/// The JSON of the parts that metadata files, manifests' headers and REST messages share. Reading fails with
/// kIcebergInvalidMetadata, or with kNotSupported for a type that we lack.
namespace varve::iceberg {

/// The members of an object that are not `known`, as an `other_json` holds them.
std::string OthersThan(const avro::Json& json, std::initializer_list<std::string_view> known);

Schema ParseSchema(std::string text);
PartitionSpec ParsePartitionSpec(std::string text);
SortOrder ParseSortOrder(std::string text);
SnapshotPtr ParseSnapshot(std::string text);

Schema SchemaFromJson(const avro::Json& json);
/// Fields that have no ids, as in some version 1 tables, are numbered from kFirstPartitionFieldId.
std::vector<PartitionField> PartitionFieldsFromJson(const avro::Json& json);
PartitionSpec PartitionSpecFromJson(const avro::Json& json);
SortOrder SortOrderFromJson(const avro::Json& json);
SnapshotPtr SnapshotFromJson(const avro::Json& json);
SnapshotRef RefFromJson(const avro::Json& json);
StatisticsFile StatisticsFromJson(const avro::Json& json);
Properties PropertiesFromJson(const avro::Json& json);
std::vector<std::string> StringsFromJson(const avro::Json& json);

std::string ToJson(const Schema& schema);
std::string PartitionFieldsToJson(const PartitionSpec& spec);
std::string ToJson(const PartitionSpec& spec);
std::string ToJson(const SortOrder& order);
std::string ToJson(const SnapshotRef& ref);
std::string ToJson(const Properties& properties);

/// Gives `read` the root of a metadata file, gzipped or not, and names the file in any error.
void ReadMetadataJson(std::string bytes, std::string_view location, avro::JsonPruning pruning,
                      const std::function<void(const avro::Json&)>& read);

/// What `read` makes of each item of a JSON array.
template <typename Read>
auto ItemsFromJson(const avro::Json& json, Read read) {
  std::vector<std::invoke_result_t<Read, const avro::Json&>> items;
  items.reserve(json.child_count);
  for (const avro::Json& item : json.Items()) {
    items.push_back(std::invoke(read, item));
  }
  return items;
}

/// Appends to `text` what `spell` gives for each item, with commas between.
template <typename Items, typename Spell>
void AppendJsonItems(std::string& text, const Items& items, Spell spell) {
  for (const auto& item : items) {
    text += std::invoke(spell, item);
    text += ',';
  }
  if (!items.empty()) {
    text.pop_back();
  }
}

template <typename Items, typename Spell>
std::string JsonArray(const Items& items, Spell spell) {
  std::string text = "[";
  AppendJsonItems(text, items, spell);
  text += ']';
  return text;
}

}  // namespace varve::iceberg
