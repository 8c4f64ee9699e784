#include "session/metadata/metadata_tables.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "analyzer/analyzer.h"
#include "base/error.h"
#include "base/text.h"
#include "iceberg/summary.h"
#include "session/metadata/file_tables.h"
#include "session/rows.h"
#include "table/layout.h"

namespace varve::session {
namespace {

using iceberg::SnapshotLogEntry;
using iceberg::SnapshotPtr;
using iceberg::TableMetadata;

/// Most histories are a straight line, where a guess saves the search.
std::optional<size_t> PlaceOf(const iceberg::SnapshotList& snapshots, int64_t id, size_t guess) {
  return guess < snapshots.size() && snapshots[guess]->id == id ? guess : snapshots.IndexOf(id);
}

std::vector<size_t> PlacesByTime(const iceberg::SnapshotList& snapshots) {
  std::vector<size_t> places(snapshots.size());
  std::ranges::iota(places, size_t{0});
  const auto time_of = [&](size_t place) { return snapshots[place]->timestamp_ms; };
  if (!std::ranges::is_sorted(places, {}, time_of)) {
    std::ranges::stable_sort(places, {}, time_of);
  }
  return places;
}

/// Parses summaries only for queries that read them.
class Snapshots final : public analyzer::RowSource {
 public:
  Snapshots(const TableMetadata& table, TimeZone zone)
      : snapshots_(table.snapshots), places_(PlacesByTime(snapshots_)), zone_(zone) {}

  const std::vector<analyzer::NamedType>& columns() const override { return columns_; }
  size_t size() const override { return snapshots_.size(); }

  Value Get(size_t row, size_t column) const override {
    enum : uint8_t { kCommittedAt, kId, kParentId, kOperation, kManifestList };
    const iceberg::Snapshot& snapshot = *snapshots_[places_[row]];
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
    constexpr size_t kUsualSummaryValues = 40;
    std::vector<Value> entries;
    entries.reserve(kUsualSummaryValues);
    iceberg::VisitSummary(snapshot, [&](std::string_view key, std::string_view value) {
      entries.emplace_back(std::string(key));
      entries.emplace_back(std::string(value));
    });
    return entries;
  }

  std::vector<analyzer::NamedType> columns_ = Columns(
      "committed_at timestamp(3) with time zone, snapshot_id bigint, parent_id bigint, operation varchar, "
      "manifest_list varchar, summary map(varchar, varchar)");
  iceberg::SnapshotList snapshots_;
  std::vector<size_t> places_;
  TimeZone zone_;
};

RowSourcePtr SnapshotsTable(const TableMetadata& table, TimeZone zone) {
  return std::make_shared<const Snapshots>(table, zone);
}

/// Times at which snapshots were main's head.
class Log final : public analyzer::RowSource {
 public:
  struct Entry {
    int64_t time_ms = 0;
    int64_t snapshot_id = 0;
    /// In the table's list, unless it has expired.
    std::optional<size_t> place;
  };

  Log(const TableMetadata& table, std::vector<Entry> entries, TimeZone zone)
      : snapshots_(table.snapshots), entries_(std::move(entries)), is_ancestor_(snapshots_.size()), zone_(zone) {
    const SnapshotPtr head = table.current_snapshot();
    for (auto place = head ? snapshots_.IndexOf(head->id) : std::nullopt; place && !is_ancestor_[*place];) {
      is_ancestor_[*place] = true;
      const std::optional<int64_t> parent_id = snapshots_[*place]->parent_id;
      place = parent_id ? PlaceOf(snapshots_, *parent_id, *place - 1) : std::nullopt;
    }
  }

  const std::vector<analyzer::NamedType>& columns() const override { return columns_; }
  size_t size() const override { return entries_.size(); }

  Value Get(size_t row, size_t column) const override {
    enum : uint8_t { kTime, kId, kParentId };
    const auto& [time_ms, id, place] = entries_[row];
    switch (column) {
      case kTime:
        return InstantValue(time_ms, zone_);
      case kId:
        return id;
      case kParentId:
        return place ? ValueOrNull(snapshots_[*place]->parent_id) : Value();
      default:
        return place && is_ancestor_[*place];
    }
  }

 private:
  std::vector<analyzer::NamedType> columns_ = Columns(
      "made_current_at timestamp(3) with time zone, snapshot_id bigint, parent_id bigint, is_current_ancestor boolean");
  iceberg::SnapshotList snapshots_;
  std::vector<Entry> entries_;
  std::vector<bool> is_ancestor_;
  TimeZone zone_;
};

std::vector<Log::Entry> LogEntries(const TableMetadata& table) {
  std::vector<Log::Entry> entries;
  entries.reserve(table.snapshot_log.size());
  size_t next = 0;
  for (const auto& [time, id, other_json] : table.snapshot_log) {
    next = entries.emplace_back(time, id, PlaceOf(table.snapshots, id, next)).place.value_or(next) + 1;
  }
  return entries;
}

RowSourcePtr SnapshotLogTable(const TableMetadata& table, TimeZone zone) {
  return std::make_shared<const Log>(table, LogEntries(table), zone);
}

/// One row for each snapshot, so that a join with $snapshots repeats none.
RowSourcePtr HistoryTable(const TableMetadata& table, TimeZone zone) {
  std::vector<std::optional<int64_t>> first_current(table.snapshots.size());
  for (const auto& [time, id, place] : LogEntries(table)) {
    if (place && !first_current[*place]) {
      first_current[*place] = time;
    }
  }
  std::vector<Log::Entry> entries;
  entries.reserve(first_current.size());
  for (const size_t place : PlacesByTime(table.snapshots)) {
    const iceberg::Snapshot& snapshot = *table.snapshots[place];
    entries.push_back({first_current[place].value_or(snapshot.timestamp_ms), snapshot.id, place});
  }
  return std::make_shared<const Log>(table, std::move(entries), zone);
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
  std::vector<SnapshotPtr> snapshots;
  snapshots.reserve(table.snapshots.size());
  for (const size_t place : PlacesByTime(table.snapshots)) {
    snapshots.push_back(table.snapshots[place]);
  }
  return snapshots;
}

}  // namespace varve::session
