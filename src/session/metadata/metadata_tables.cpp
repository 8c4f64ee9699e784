#include "session/metadata/metadata_tables.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "analyzer/analyzer.h"
#include "base/error.h"
#include "base/text.h"
#include "session/metadata/file_tables.h"
#include "session/rows.h"
#include "table/layout.h"

namespace varve::session {
namespace {

using iceberg::SnapshotLogEntry;
using iceberg::SnapshotPtr;
using iceberg::TableMetadata;

/// Parses summaries only for queries that read them.
class Snapshots final : public analyzer::RowSource {
 public:
  Snapshots(const TableMetadata& table, TimeZone zone) : snapshots_(SnapshotsByTime(table)), zone_(zone) {}

  const std::vector<analyzer::NamedType>& columns() const override { return columns_; }
  size_t size() const override { return snapshots_.size(); }

  Value Get(size_t row, size_t column) const override {
    enum : uint8_t { kCommittedAt, kId, kParentId, kOperation, kManifestList };
    const iceberg::Snapshot& snapshot = *snapshots_[row];
    switch (column) {
      case kCommittedAt:
        return InstantValue(snapshot.timestamp_ms, zone_);
      case kId:
        return snapshot.id;
      case kParentId:
        return ValueOrNull(snapshot.parent_id);
      case kOperation:
        return snapshot.operation.empty() ? Value() : snapshot.operation;
      case kManifestList:
        return snapshot.manifest_list.empty() ? Value() : snapshot.manifest_list;
      default:
        return SummaryOf(snapshot);
    }
  }

 private:
  static Value SummaryOf(const iceberg::Snapshot& snapshot) {
    std::vector<Value> entries;
    for (const auto& [key, value] : snapshot.Summary()) {
      entries.insert(entries.end(), {key, value});
    }
    return entries;
  }

  std::vector<analyzer::NamedType> columns_ = Columns(
      "committed_at timestamp(3) with time zone, snapshot_id bigint, parent_id bigint, operation varchar, "
      "manifest_list varchar, summary map(varchar, varchar)");
  std::vector<SnapshotPtr> snapshots_;
  TimeZone zone_;
};

RowSourcePtr SnapshotsTable(const TableMetadata& table, TimeZone zone) {
  return std::make_shared<const Snapshots>(table, zone);
}

RowSourcePtr LogTable(const TableMetadata& table, const iceberg::SharedList<SnapshotLogEntry>& entries, TimeZone zone) {
  std::unordered_set<int64_t> ancestors;
  for (const SnapshotPtr& ancestor : table::Ancestors(table, table.current_snapshot())) {
    ancestors.insert(ancestor->id);
  }
  std::vector<Row> rows;
  for (const auto& [time, id, other_json] : entries) {
    const SnapshotPtr snapshot = table.snapshots.Find(id);
    rows.push_back(
        {InstantValue(time, zone), id, snapshot ? ValueOrNull(snapshot->parent_id) : Value(), ancestors.contains(id)});
  }
  return analyzer::MakeRowSource(Columns("made_current_at timestamp(3) with time zone, snapshot_id bigint, "
                                         "parent_id bigint, is_current_ancestor boolean"),
                                 std::move(rows));
}

RowSourcePtr SnapshotLogTable(const TableMetadata& table, TimeZone zone) {
  return LogTable(table, table.snapshot_log, zone);
}

/// One row for each snapshot, so that a join with $snapshots repeats none.
RowSourcePtr HistoryTable(const TableMetadata& table, TimeZone zone) {
  std::unordered_map<int64_t, int64_t> first_current;
  for (const auto& [time, id, other_json] : table.snapshot_log) {
    first_current.emplace(id, time);
  }
  iceberg::SharedList<SnapshotLogEntry> entries;
  for (const SnapshotPtr& snapshot : SnapshotsByTime(table)) {
    entries.push_back({first_current.emplace(snapshot->id, snapshot->timestamp_ms).first->second, snapshot->id});
  }
  return LogTable(table, entries, zone);
}

RowSourcePtr RefsTable(const TableMetadata& table, TimeZone /*zone*/) {
  std::vector<Row> rows;
  rows.reserve(table.refs.size());
  for (const auto& [name, ref] : table.refs) {
    rows.push_back({name, std::string(ref.kind == iceberg::RefKind::kTag ? "TAG" : "BRANCH"), ref.snapshot_id,
                    ValueOrNull(ref.max_ref_age_ms), ValueOrNull<int64_t>(ref.min_snapshots_to_keep),
                    ValueOrNull(ref.max_snapshot_age_ms)});
  }
  return analyzer::MakeRowSource(Columns("name varchar, type varchar, snapshot_id bigint, max_reference_age_in_ms "
                                         "bigint, min_snapshots_to_keep integer, max_snapshot_age_in_ms bigint"),
                                 std::move(rows));
}

RowSourcePtr PropertiesTable(const TableMetadata& table, TimeZone /*zone*/) {
  const SnapshotPtr current = table.current_snapshot();
  iceberg::Properties properties{
      {"current-snapshot-id", current ? std::to_string(current->id) : "none"},
      {"format", "iceberg/" + Upper(table.Property("write.format.default", "parquet"))},
      {"format-version", std::to_string(table.format_version)},
      {"location", table.location},
      {"provider", "iceberg"},
  };
  if (!table.sort_order().fields.empty()) {
    properties["sort-order"] =
        fmt::to_string(fmt::join(table::DescribeSortOrder(table.schema(), table.sort_order()), ", "));
  }
  properties.insert(table.properties.begin(), table.properties.end());
  std::vector<Row> rows;
  for (const auto& [key, value] : properties) {
    rows.push_back({key, value});
  }
  return analyzer::MakeRowSource(Columns("key varchar, value varchar"), std::move(rows));
}

RowSourcePtr MetadataLogTable(const TableMetadata& table, TimeZone zone) {
  std::vector<iceberg::MetadataLogEntry> entries = table.metadata_log;
  entries.push_back({table.last_updated_ms, table.metadata_location});
  std::vector<Row> rows;
  for (const auto& [time, location, other_json] : entries) {
    Row& row = rows.emplace_back(Row{InstantValue(time, zone), location, {}, {}, {}});
    const auto later = std::ranges::upper_bound(table.snapshot_log, time, {}, &SnapshotLogEntry::timestamp_ms);
    if (later == table.snapshot_log.begin()) {
      continue;
    }
    if (const SnapshotPtr latest = table.snapshots.Find(std::prev(later)->snapshot_id)) {
      row = {row[0], row[1], latest->id, ValueOrNull<int64_t>(latest->schema_id), latest->sequence_number};
    }
  }
  return analyzer::MakeRowSource(Columns("timestamp timestamp(3) with time zone, file varchar, latest_snapshot_id "
                                         "bigint, latest_schema_id integer, latest_sequence_number bigint"),
                                 std::move(rows));
}

/// Has one of the two functions.
struct MetadataTable {
  std::string_view kind;
  RowSourcePtr (*of_table)(const TableMetadata&, TimeZone) = nullptr;
  RowSourcePtr (*of_version)(const table::TableVersion&) = nullptr;
};

constexpr auto kMetadataTables = std::to_array<MetadataTable>({
    {.kind = "snapshots", .of_table = SnapshotsTable},
    {.kind = "history", .of_table = HistoryTable},
    {.kind = "snapshot_log", .of_table = SnapshotLogTable},
    {.kind = "refs", .of_table = RefsTable},
    {.kind = "properties", .of_table = PropertiesTable},
    {.kind = "metadata_log_entries", .of_table = MetadataLogTable},
    {.kind = "files", .of_version = FilesTable},
    {.kind = "manifests", .of_version = ManifestsTable},
    {.kind = "partitions", .of_version = PartitionsTable},
});

}  // namespace

bool IsMetadataKind(std::string_view kind) {
  return std::ranges::contains(kMetadataTables, kind, &MetadataTable::kind);
}

RowSourcePtr OpenMetadataTable(std::string_view kind, const table::TableVersion& version, bool is_versioned,
                               TimeZone zone) {
  const auto* const found = std::ranges::find(kMetadataTables, kind, &MetadataTable::kind);
  if (found == kMetadataTables.end()) {
    std::vector<std::string> kinds;
    kinds.reserve(kMetadataTables.size());
    for (const MetadataTable& known : kMetadataTables) {
      kinds.emplace_back(known.kind);
    }
    Fail(ErrorKind::kTableNotFound, "Table '{}${}' does not exist; the metadata tables are ${}{}", version.FullName(),
         kind, fmt::to_string(fmt::join(kinds, ", $")), DidYouMean(kind, kinds));
  }
  if (found->of_version != nullptr) {
    return found->of_version(version);
  }
  if (is_versioned) {
    Fail(ErrorKind::kNotSupported, "${} describes the whole table, so it takes no branch or version", kind);
  }
  return found->of_table(*version.metadata, zone);
}

std::vector<SnapshotPtr> SnapshotsByTime(const TableMetadata& table) {
  std::vector<SnapshotPtr> snapshots(table.snapshots.begin(), table.snapshots.end());
  std::ranges::stable_sort(snapshots, {}, &iceberg::Snapshot::timestamp_ms);
  return snapshots;
}

}  // namespace varve::session
