#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "base/error.h"
#include "iceberg/json_parts.h"
#include "iceberg/limits.h"
#include "iceberg/table_metadata.h"

namespace varve::iceberg {
namespace {

using avro::Json;
using avro::JsonString;

constexpr auto kKnownMembers = std::to_array<std::string_view>(
    {"format-version",  "table-uuid",          "location",       "last-sequence-number",
     "next-row-id",     "last-updated-ms",     "last-column-id", "schema",
     "schemas",         "current-schema-id",   "partition-spec", "partition-specs",
     "default-spec-id", "last-partition-id",   "sort-orders",    "default-sort-order-id",
     "properties",      "current-snapshot-id", "refs",           "snapshots",
     "snapshot-log",    "metadata-log",        "statistics",     "partition-statistics"});

/// Summaries are most of a metadata file, and few statements look at any.
constexpr avro::JsonPruning kSkipSummaries{.depth = 3, .object = "summary", .kept = "operation"};

/// Version 1 may have one schema and one spec in place of the lists, and no sort order.
void ReadLayout(const Json& root, TableMetadata& table) {
  if (root["schemas"] || table.format_version > 1) {
    table.schemas = ItemsFromJson(root.At("schemas"), SchemaFromJson);
    table.current_schema_id = root.At("current-schema-id").Int();
  } else {
    table.current_schema_id = table.schemas.emplace_back(SchemaFromJson(root.At("schema"))).id();
  }
  if (root["partition-specs"] || table.format_version > 1) {
    table.specs = ItemsFromJson(root.At("partition-specs"), PartitionSpecFromJson);
    table.default_spec_id = root.At("default-spec-id").Int();
  } else {
    table.specs.push_back({0, PartitionFieldsFromJson(root.At("partition-spec"))});
    table.default_spec_id = 0;
  }
  table.sort_orders = ItemsFromJson(root["sort-orders"], SortOrderFromJson);
  table.default_sort_order_id = root["default-sort-order-id"].OptionalInt().value_or(0);
  if (table.default_sort_order_id == 0 && !std::ranges::contains(table.sort_orders, 0, &SortOrder::id)) {
    table.sort_orders.emplace_back();
  }
  // Each of these fails if its id names nothing.
  table.schema();
  table.spec();
  table.sort_order();

  // Trusting a last id that is too low would give a new field an old one's values.
  table.last_column_id = root.At("last-column-id").Int();
  for (const Schema& schema : table.schemas) {
    table.last_column_id = std::max(table.last_column_id, schema.highest_field_id());
  }
  table.last_partition_id = root["last-partition-id"].OptionalInt().value_or(table.last_partition_id);
  for (const PartitionSpec& spec : table.specs) {
    for (const PartitionField& field : spec.fields) {
      table.last_partition_id = std::max(table.last_partition_id, field.field_id);
    }
  }
}

void ReadSnapshots(const Json& root, TableMetadata& table) {
  table.snapshots = SnapshotList(ItemsFromJson(root["snapshots"], SnapshotFromJson));
  table.last_sequence_number = CheckedSequenceNumber(root["last-sequence-number"].OptionalLong().value_or(0));
  table.next_row_id = root["next-row-id"].OptionalLong().value_or(0);
  for (const SnapshotPtr& snapshot : table.snapshots) {
    table.last_sequence_number = std::max(table.last_sequence_number, snapshot->sequence_number);
    table.next_row_id = std::max(table.next_row_id, snapshot->first_row_id.value_or(0) + snapshot->added_rows);
  }
  for (const Json& ref : root["refs"].Members()) {
    table.refs.emplace(ref.key, RefFromJson(ref));
  }
  if (const int64_t current = root["current-snapshot-id"].OptionalLong().value_or(-1); current != -1) {
    const SnapshotRef& main = table.refs.try_emplace(std::string(kMainBranch), current).first->second;
    if (main.snapshot_id != current) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "the current snapshot is {}, but branch main is at {}", current,
           main.snapshot_id);
    }
  }
  for (const auto& [name, ref] : table.refs) {
    if (!table.snapshots.Find(ref.snapshot_id)) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "ref '{}' is at snapshot {}, which is missing", name, ref.snapshot_id);
    }
  }
}

void ReadTable(const Json& root, TableMetadata& table) {
  table.format_version = root.At("format-version").Int();
  if (table.format_version < 1 || table.format_version > kNewestFormatVersion) {
    Fail(table.format_version < 1 ? ErrorKind::kIcebergInvalidMetadata : ErrorKind::kNotSupported,
         "Iceberg format version {} is not supported", table.format_version);
  }
  table.uuid = root["table-uuid"].StringOrEmpty();
  table.location = root.At("location").Text();
  table.location.erase(table.location.find_last_not_of('/') + 1);
  table.last_updated_ms = root.At("last-updated-ms").Long();
  table.properties = PropertiesFromJson(root["properties"]);
  ReadLayout(root, table);
  ReadSnapshots(root, table);
  table.snapshot_log = SharedList(ItemsFromJson(root["snapshot-log"], [](const Json& entry) {
    return SnapshotLogEntry{entry.At("timestamp-ms").Long(), entry.At("snapshot-id").Long(),
                            OthersThan(entry, {"timestamp-ms", "snapshot-id"})};
  }));
  table.metadata_log = ItemsFromJson(root["metadata-log"], [](const Json& entry) {
    return MetadataLogEntry{entry.At("timestamp-ms").Long(), entry.At("metadata-file").String(),
                            OthersThan(entry, {"timestamp-ms", "metadata-file"})};
  });
  table.statistics = ItemsFromJson(root["statistics"], StatisticsFromJson);
  table.partition_statistics = ItemsFromJson(root["partition-statistics"], StatisticsFromJson);
  table.other_json = root.OtherMembers(kKnownMembers);
}

/// The start of a metadata file: all members but the snapshots and their log, which may be many.
std::string ShortMembers(const TableMetadata& table) {
  std::string text = fmt::format(R"({{"format-version":{})", table.format_version);
  const auto add = [&text](std::string_view name, const auto& json) {
    fmt::format_to(std::back_inserter(text), FMT_COMPILE(R"(,"{}":{})"), name, json);
  };
  const auto spell = [](const auto& part) { return ToJson(part); };
  if (!table.uuid.empty()) {
    add("table-uuid", JsonString(table.uuid));
  }
  add("location", JsonString(table.location));
  if (table.format_version == 1) {
    add("schema", ToJson(table.schema()));
    add("partition-spec", PartitionFieldsToJson(table.spec()));
  } else {
    add("last-sequence-number", table.last_sequence_number);
  }
  add("last-updated-ms", table.last_updated_ms);
  add("last-column-id", table.last_column_id);
  add("current-schema-id", table.current_schema_id);
  add("schemas", JsonArray(table.schemas, spell));
  add("default-spec-id", table.default_spec_id);
  add("partition-specs", JsonArray(table.specs, spell));
  add("last-partition-id", table.last_partition_id);
  add("default-sort-order-id", table.default_sort_order_id);
  add("sort-orders", JsonArray(table.sort_orders, spell));
  add("properties", ToJson(table.properties));
  const SnapshotRef* main = table.FindRef(kMainBranch);
  if (main != nullptr || table.format_version < 3) {
    add("current-snapshot-id", main == nullptr ? -1 : main->snapshot_id);
  }
  if (table.has_row_lineage()) {
    add("next-row-id", table.next_row_id);
  }
  std::string refs;
  for (const auto& [name, ref] : table.refs) {
    refs.append(refs.empty() ? "" : ",").append(JsonString(name)).append(":").append(ToJson(ref));
  }
  add("refs", "{" + refs + "}");
  add("statistics", JsonArray(table.statistics, &StatisticsFile::json));
  add("partition-statistics", JsonArray(table.partition_statistics, &StatisticsFile::json));
  add("metadata-log", JsonArray(table.metadata_log, [](const MetadataLogEntry& entry) {
        return fmt::format(R"({{"timestamp-ms":{},"metadata-file":{}{}}})", entry.timestamp_ms,
                           JsonString(entry.location), entry.other_json);
      }));
  text += table.other_json;
  return text;
}

std::string SpellLog(std::span<const SnapshotLogEntry> entries) {
  std::string text;
  fmt::memory_buffer buffer;
  AppendJsonItems(text, entries, [&buffer](const SnapshotLogEntry& entry) {
    buffer.clear();
    fmt::format_to(fmt::appender(buffer), FMT_COMPILE(R"({{"timestamp-ms":{},"snapshot-id":{}{}}})"),
                   entry.timestamp_ms, entry.snapshot_id, entry.other_json);
    return std::string_view(buffer.data(), buffer.size());
  });
  return text;
}

}  // namespace

TableMetadata ParseTableMetadata(std::string bytes, std::string metadata_location) {
  TableMetadata table{.metadata_location = std::move(metadata_location)};
  ReadMetadataJson(std::move(bytes), table.metadata_location, kSkipSummaries,
                   [&table](const Json& root) { ReadTable(root, table); });
  return table;
}

TableMetadataPtr ReadTableMetadata(storage::FileSystem& files, const std::string& metadata_location) {
  return std::make_shared<const TableMetadata>(ParseTableMetadata(files.Read(metadata_location), metadata_location));
}

std::string ToJson(const TableMetadata& table) {
  std::string text;
  WriteJson(table, [&text](std::string_view piece) { text += piece; });
  return text;
}

void WriteJson(const TableMetadata& table, const TextSink& write) {
  constexpr size_t kLeastPiece = 128 << 10;
  std::string pending = ShortMembers(table);
  const TextSink gather = [&](std::string_view piece) {
    if (piece.size() < kLeastPiece && pending.size() < kLeastPiece) {
      pending += piece;
      return;
    }
    if (!pending.empty()) {
      write(pending);
      pending.clear();
    }
    write(piece);
  };
  pending += R"(,"snapshots":[)";
  table.snapshots.Spell(gather);
  pending += R"(],"snapshot-log":[)";
  table.snapshot_log.Spell(SpellLog, gather);
  pending += "]}";
  write(pending);
}

}  // namespace varve::iceberg
