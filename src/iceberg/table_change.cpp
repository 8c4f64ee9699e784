#include "iceberg/table_change.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "avro/json.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "iceberg/clock_notes.h"
#include "iceberg/limits.h"
#include "iceberg/provenance.h"

namespace varve::iceberg {
namespace {

constexpr int64_t kDefaultPreviousVersions = 100;

template <typename... Args>
[[noreturn]] void Refuse(fmt::format_string<const Args&...> format, const Args&... arguments) {
  Fail<Args...>(ErrorKind::kInvalidArguments, format, arguments...);
}

void Expect(std::string_view what, const std::string& expected, const std::string& actual) {
  if (expected != actual) {
    Fail(ErrorKind::kCommitLostRace, "Requirement failed: {} is {}, not {}", what, actual, expected);
  }
}

void Expect(std::string_view what, std::optional<int64_t> expected, std::optional<int64_t> actual) {
  const auto spell = [](std::optional<int64_t> id) { return id ? std::to_string(*id) : "absent"; };
  Expect(what, spell(expected), spell(actual));
}

void CheckRequirement(const TableMetadata& table, const TableRequirement& requirement) {
  std::visit(
      Overloaded{
          [](const AssertCreate&) { Fail(ErrorKind::kCommitLostRace, "Requirement failed: the table already exists"); },
          [&](const AssertTableUuid& r) { Expect("the table's UUID", Lower(r.uuid), Lower(table.uuid)); },
          [&](const AssertRefSnapshotId& r) {
            const SnapshotRef* ref = table.FindRef(r.ref);
            Expect(fmt::format("ref '{}'", r.ref), r.snapshot_id,
                   ref == nullptr ? std::nullopt : std::optional(ref->snapshot_id));
          },
          [&](const AssertLastAssignedFieldId& r) { Expect("the last field id", r.id, table.last_column_id); },
          [&](const AssertCurrentSchemaId& r) { Expect("the current schema", r.id, table.current_schema_id); },
          [&](const AssertLastAssignedPartitionId& r) {
            Expect("the last partition field id", r.id, table.last_partition_id);
          },
          [&](const AssertDefaultSpecId& r) { Expect("the default partition spec", r.id, table.default_spec_id); },
          [&](const AssertDefaultSortOrderId& r) {
            Expect("the default sort order", r.id, table.default_sort_order_id);
          },
          [&](const AssertMetadataLocation& r) { Expect("the metadata file", r.location, table.metadata_location); }},
      requirement);
}

/// `snapshot` with another time, and all else spelled as it was.
SnapshotPtr Restamp(const Snapshot& snapshot, int64_t timestamp_ms) {
  const avro::JsonDocument document(snapshot.json);
  const std::string_view whole = document.root().raw;
  const std::string_view time = document.root().At("timestamp-ms").raw;
  auto copy = std::make_shared<Snapshot>(snapshot);
  copy->timestamp_ms = timestamp_ms;
  copy->json = std::string(whole).replace(time.data() - whole.data(), time.size(), std::to_string(timestamp_ms));
  return copy;
}

/// The snapshot that `change` last sets main to.
std::optional<int64_t> NewHeadOfMain(const TableChange& change) {
  std::optional<int64_t> head;
  for (const TableUpdate& update : change.updates) {
    if (const auto* set = std::get_if<SetSnapshotRef>(&update); set != nullptr && set->name == kMainBranch) {
      head = set->ref.snapshot_id;
    }
  }
  return head;
}

/// Adds a spec or a sort order unless one has the same fields, and gives its id.
template <typename Part>
int AddPart(std::vector<Part>& parts, Part part, int lowest_id) {
  part.id = lowest_id;
  for (const Part& other : parts) {
    if (other.fields == part.fields) {
      return other.id;
    }
    part.id = std::max(part.id, NextId(other.id));
  }
  return parts.emplace_back(std::move(part)).id;
}

template <typename Part, typename IdOf>
int ResolveId(const std::vector<Part>& parts, IdOf id_of, int id, std::optional<int> last_added,
              std::string_view noun) {
  if (id == kLastAdded) {
    if (!last_added) {
      Refuse("Cannot use the {} that was added last: none was", noun);
    }
    id = *last_added;
  }
  if (!std::ranges::contains(parts, id, id_of)) {
    Refuse("The table has no {} with id {}", noun, id);
  }
  return id;
}

void CheckDistinctNames(const std::vector<Field>& fields) {
  std::unordered_set<std::string_view> names;
  for (const Field& field : fields) {
    if (!names.insert(field.name).second) {
      Refuse("A schema cannot have two fields named '{}' side by side", field.name);
    }
    CheckDistinctNames(field.type.fields);
  }
}

/// Readers of an older format version would fail on what is newer, or misread it.
void CheckFitsVersion(const Schema& schema, const std::vector<Field>& fields, int format_version) {
  for (const Field& field : fields) {
    const bool is_new_type = field.type.id >= TypeId::kTimestampNs && !field.type.is_nested();
    if (format_version < 3 && (is_new_type || !field.initial_default.empty())) {
      Fail(ErrorKind::kNotSupported, "Column '{}' has {}, which takes a table with format_version = 3",
           schema.FullName(field.id), is_new_type ? "the type " + field.type.ToString() : "a default");
    }
    CheckFitsVersion(schema, field.type.fields, format_version);
  }
}

void RemoveStatisticsOf(std::vector<StatisticsFile>& files, int64_t snapshot_id) {
  std::erase_if(files, [snapshot_id](const StatisticsFile& file) { return file.snapshot_id == snapshot_id; });
}

/// Applies the updates of one change, in turn, to a copy of the table.
class Updater {
 public:
  Updater(TableMetadata& table, const TableChange& change, int64_t commit_time_ms)
      : table_(table), new_head_(NewHeadOfMain(change)), commit_time_ms_(commit_time_ms) {}

  void operator()(const AssignUuid& update) {
    if (!ParseUuid(update.uuid)) {
      Refuse("'{}' is not a UUID", update.uuid);
    }
    if (table_.uuid.empty()) {
      table_.uuid = Lower(update.uuid);
    } else if (!EqualsIgnoreCase(table_.uuid, update.uuid)) {
      Refuse("A table's UUID cannot change");
    }
  }

  void operator()(const UpgradeFormatVersion& update) {
    if (update.version < kDefaultFormatVersion || update.version > kNewestFormatVersion) {
      Fail(ErrorKind::kNotSupported, "Tables are written in Iceberg format version {} or {}, not {}",
           kDefaultFormatVersion, kNewestFormatVersion, update.version);
    }
    if (update.version < table_.format_version) {
      Fail(ErrorKind::kNotSupported, "A table cannot go back from format version {} to {}", table_.format_version,
           update.version);
    }
    table_.format_version = update.version;
  }

  void operator()(const AddSchema& update) {
    int next_id = 0;
    for (const Schema& schema : table_.schemas) {
      if (schema.SameAs(update.schema)) {
        last_schema_ = schema.id();
        return;
      }
      next_id = std::max(next_id, NextId(schema.id()));
    }
    CheckDistinctNames(update.schema.fields());
    CheckStorable(update.schema);
    table_.schemas.push_back(update.schema.WithId(next_id));
    table_.last_column_id = std::max(table_.last_column_id, update.schema.highest_field_id());
    last_schema_ = next_id;
  }

  void operator()(const SetCurrentSchema& update) {
    table_.current_schema_id = ResolveId(table_.schemas, &Schema::id, update.id, last_schema_, "schema");
  }

  void operator()(const AddPartitionSpec& update) {
    for (const PartitionField& field : update.spec.fields) {
      CheckKeepsMeaning(field);
      table_.last_partition_id = std::max(table_.last_partition_id, field.field_id);
    }
    last_spec_ = AddPart(table_.specs, update.spec, 0);
  }

  void operator()(const SetDefaultSpec& update) {
    table_.default_spec_id = ResolveId(table_.specs, &PartitionSpec::id, update.id, last_spec_, "partition spec");
  }

  void operator()(const AddSortOrder& update) {
    if (!update.order.fields.empty()) {
      last_order_ = AddPart(table_.sort_orders, update.order, 1);
      return;
    }
    if (!std::ranges::contains(table_.sort_orders, 0, &SortOrder::id)) {
      table_.sort_orders.emplace_back();
    }
    last_order_ = 0;
  }

  void operator()(const SetDefaultSortOrder& update) {
    table_.default_sort_order_id = ResolveId(table_.sort_orders, &SortOrder::id, update.id, last_order_, "sort order");
  }

  void operator()(const AddSnapshot& update) {
    const Snapshot& snapshot = *update.snapshot;
    CheckVersion();
    if (table_.snapshots.Find(snapshot.id)) {
      Refuse("The table already has snapshot {}", snapshot.id);
    }
    if (snapshot.sequence_number <= table_.last_sequence_number) {
      Fail(ErrorKind::kCommitLostRace, "Cannot add a snapshot with sequence number {}: the table is at {}",
           snapshot.sequence_number, table_.last_sequence_number);
    }
    if (snapshot.schema_id) {
      ResolveId(table_.schemas, &Schema::id, *snapshot.schema_id, std::nullopt, "schema");
    }
    table_.last_sequence_number = snapshot.sequence_number;
    if (table_.has_row_lineage()) {
      TakeRowIds(snapshot);
    }
    const bool restamp = snapshot.id == new_head_ && snapshot.timestamp_ms != commit_time_ms_;
    table_.snapshots.Add(restamp ? Restamp(snapshot, commit_time_ms_) : update.snapshot);
  }

  void operator()(const SetSnapshotRef& update) {
    const SnapshotRef& ref = update.ref;
    if (update.name.empty()) {
      Refuse("A branch or tag needs a name");
    }
    if (!table_.snapshots.Find(ref.snapshot_id)) {
      Refuse("Cannot set '{}' to snapshot {}, which the table does not have", update.name, ref.snapshot_id);
    }
    if (ref.kind == RefKind::kTag && update.name == kMainBranch) {
      Refuse("'main' is a branch, and cannot be a tag");
    }
    if (ref.kind == RefKind::kTag && (ref.min_snapshots_to_keep || ref.max_snapshot_age_ms)) {
      Refuse("Tag '{}' cannot have snapshot retention", update.name);
    }
    if (ref.min_snapshots_to_keep.value_or(1) <= 0 || ref.max_snapshot_age_ms.value_or(1) <= 0 ||
        ref.max_ref_age_ms.value_or(1) <= 0) {
      Refuse("The retention of '{}' must be greater than 0", update.name);
    }
    table_.refs.insert_or_assign(update.name, ref);
  }

  void operator()(const RemoveSnapshots& update) {
    const std::unordered_set<int64_t> removed(update.ids.begin(), update.ids.end());
    std::vector<SnapshotPtr> kept(table_.snapshots.begin(), table_.snapshots.end());
    std::erase_if(kept, [&](const SnapshotPtr& snapshot) { return removed.contains(snapshot->id); });
    table_.snapshots = SnapshotList(std::move(kept));

    const auto is_removed = [&](const auto& part) { return removed.contains(part.snapshot_id); };
    std::erase_if(table_.refs, [&](const auto& ref) { return is_removed(ref.second); });
    std::erase_if(table_.statistics, is_removed);
    std::erase_if(table_.partition_statistics, is_removed);
    SharedList<SnapshotLogEntry>& log = table_.snapshot_log;
    log = SharedList(std::vector(std::find_if(log.rbegin(), log.rend(), is_removed).base(), log.end()));
  }

  void operator()(const RemoveSnapshotRef& update) { table_.refs.erase(update.name); }

  void operator()(const SetLocation& update) {
    table_.location = update.location.substr(0, update.location.find_last_not_of('/') + 1);
  }

  void operator()(const SetProperties& update) {
    for (const auto& [key, value] : update.updates) {
      table_.properties.insert_or_assign(key, value);
    }
  }

  void operator()(const RemoveProperties& update) {
    for (const std::string& key : update.keys) {
      table_.properties.erase(key);
    }
  }

  void operator()(const SetStatistics& update) {
    RemoveStatisticsOf(table_.statistics, update.file.snapshot_id);
    table_.statistics.push_back(update.file);
  }

  void operator()(const RemoveStatistics& update) { RemoveStatisticsOf(table_.statistics, update.snapshot_id); }

  void operator()(const SetPartitionStatistics& update) {
    RemoveStatisticsOf(table_.partition_statistics, update.file.snapshot_id);
    table_.partition_statistics.push_back(update.file);
  }

  void operator()(const RemovePartitionStatistics& update) {
    RemoveStatisticsOf(table_.partition_statistics, update.snapshot_id);
  }

  void operator()(const RemovePartitionSpecs& update) {
    if (std::ranges::contains(update.ids, table_.default_spec_id)) {
      Refuse("Cannot remove the default partition spec");
    }
    std::erase_if(table_.specs, [&](const PartitionSpec& spec) { return std::ranges::contains(update.ids, spec.id); });
  }

  void operator()(const RemoveSchemas& update) {
    if (std::ranges::contains(update.ids, table_.current_schema_id)) {
      Refuse("Cannot remove the current schema");
    }
    for (const SnapshotPtr& snapshot : table_.snapshots) {
      if (snapshot->schema_id && std::ranges::contains(update.ids, *snapshot->schema_id)) {
        Refuse("Cannot remove schema {}: snapshot {} has it", *snapshot->schema_id, snapshot->id);
      }
    }
    std::erase_if(table_.schemas, [&](const Schema& schema) { return std::ranges::contains(update.ids, schema.id()); });
  }

  void CheckVersion() const {
    if (table_.format_version < kDefaultFormatVersion) {
      Fail(ErrorKind::kNotSupported, "A table in Iceberg format version {} is read-only; set its format_version to {}",
           table_.format_version, kDefaultFormatVersion);
    }
  }

 private:
  void TakeRowIds(const Snapshot& snapshot) {
    // Its writer may have read the table before it was upgraded.
    if (snapshot.first_row_id.value_or(-1) < table_.next_row_id) {
      Fail(ErrorKind::kCommitLostRace, "Cannot add a snapshot whose first-row-id is {}: the table is at {}",
           snapshot.first_row_id ? std::to_string(*snapshot.first_row_id) : "missing", table_.next_row_id);
    }
    table_.next_row_id = snapshot.first_row_id.value_or(0) + snapshot.added_rows;
  }

  /// Manifests of all specs are read together by partition field id. Version 1 made a dropped field void.
  void CheckKeepsMeaning(const PartitionField& field) const {
    bool clashes = false;
    for (const PartitionSpec& spec : table_.specs) {
      for (const PartitionField& other : spec.fields) {
        if (other.field_id != field.field_id) {
          continue;
        }
        if (other.source_id == field.source_id &&
            (other.transform == field.transform || field.transform.kind == TransformKind::kVoid)) {
          return;
        }
        clashes = true;
      }
    }
    if (clashes) {
      Refuse("Partition field '{}' cannot have id {}, which another has had", field.name, field.field_id);
    }
  }

  TableMetadata& table_;
  std::optional<int64_t> new_head_;
  int64_t commit_time_ms_;
  std::optional<int> last_schema_;
  std::optional<int> last_spec_;
  std::optional<int> last_order_;
};

/// Checks only what changed, so that another engine's table can be written though it has a layout that we would refuse.
void CheckLayout(const TableMetadata* base, const TableMetadata& table) {
  if (table.location.empty() || table.current_schema_id < 0 || table.default_spec_id < 0 ||
      table.default_sort_order_id < 0) {
    Refuse("A table needs a location, a schema, a partition spec and a sort order");
  }
  const bool new_schema = base == nullptr || base->current_schema_id != table.current_schema_id;
  if (new_schema) {
    CheckFitsVersion(table.schema(), table.schema().fields(), table.format_version);
  }
  if (new_schema || base->default_spec_id != table.default_spec_id) {
    Validate(table.spec(), table.schema());
  }
  if (new_schema || base->default_sort_order_id != table.default_sort_order_id) {
    Validate(table.sort_order(), table.schema());
  }
}

void ExtendLogs(const TableMetadata* base, TableMetadata& table) {
  const SnapshotPtr head = table.current_snapshot();
  const SnapshotPtr old_head = base == nullptr ? nullptr : base->current_snapshot();
  if (head && (!old_head || old_head->id != head->id)) {
    table.snapshot_log.push_back({table.last_updated_ms, head->id, ClockMember(table.last_updated_ms)});
  }
  std::vector<MetadataLogEntry>& log = table.metadata_log;
  if (base != nullptr && !base->metadata_location.empty()) {
    log.push_back({base->last_updated_ms, base->metadata_location});
  }
  const int64_t limit =
      std::max<int64_t>(table.IntegerProperty("write.metadata.previous-versions-max", kDefaultPreviousVersions), 1);
  if (std::ssize(log) > limit) {
    log.erase(log.begin(), log.end() - limit);
  }
}

}  // namespace

bool Creates(const TableChange& change) {
  return std::ranges::any_of(change.requirements, [](const TableRequirement& requirement) {
    return std::holds_alternative<AssertCreate>(requirement);
  });
}

TableChange CreateTableChange(std::string location, Schema schema, PartitionSpec spec, SortOrder order,
                              Properties properties, int format_version) {
  return {{AssertCreate{}},
          {AssignUuid{RandomUuid()}, UpgradeFormatVersion{format_version}, AddSchema{std::move(schema)},
           SetCurrentSchema{}, AddPartitionSpec{std::move(spec)}, SetDefaultSpec{}, AddSortOrder{std::move(order)},
           SetDefaultSortOrder{}, SetLocation{std::move(location)}, SetProperties{std::move(properties)}}};
}

int64_t NextCommitTime(const TableMetadata* base, const TableChange& change) {
  int64_t time = NowMillis();
  const auto pass = [&time](int64_t recorded) { time = std::max(time, recorded + (recorded < INT64_MAX ? 1 : 0)); };
  if (base != nullptr) {
    pass(base->last_updated_ms);
    if (!base->snapshot_log.empty()) {
      pass(base->snapshot_log.back().timestamp_ms);
    }
    if (!base->metadata_log.empty()) {
      pass(base->metadata_log.back().timestamp_ms);
    }
  }
  for (const TableUpdate& update : change.updates) {
    if (const auto* add = std::get_if<AddSnapshot>(&update)) {
      time = std::max(time, add->snapshot->timestamp_ms);
    }
  }
  return time;
}

TableMetadata ApplyChange(const TableMetadata* base, const TableChange& change, int64_t commit_time_ms) {
  for (const TableRequirement& requirement : change.requirements) {
    if (base != nullptr) {
      CheckRequirement(*base, requirement);
    } else if (!std::holds_alternative<AssertCreate>(requirement)) {
      Fail(ErrorKind::kCommitLostRace, "Requirement failed: the table does not exist");
    }
  }
  TableMetadata table = base == nullptr ? TableMetadata() : *base;
  table.metadata_location.clear();
  if (base != nullptr && change.updates.empty()) {
    return table;
  }
  RefuseChangeOfCopy(table);
  Updater updater(table, change, commit_time_ms);
  for (const TableUpdate& update : change.updates) {
    std::visit(updater, update);
  }
  updater.CheckVersion();
  CheckLayout(base, table);
  if (table.uuid.empty()) {
    table.uuid = RandomUuid();
  }
  table.last_updated_ms = commit_time_ms;
  ExtendLogs(base, table);
  return table;
}

}  // namespace varve::iceberg
