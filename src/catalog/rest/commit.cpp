#include "catalog/rest/commit.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/error.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "catalog/rest/change_json.h"

namespace varve::catalog::rest {
namespace {

using namespace iceberg;

template <typename... Kinds>
bool IsOneOf(const TableUpdate& update) {
  return (std::holds_alternative<Kinds>(update) || ...);
}

std::vector<SnapshotPtr> AddedSnapshots(const TableChange& change) {
  std::vector<SnapshotPtr> snapshots;
  for (const TableUpdate& update : change.updates) {
    if (const auto* add = std::get_if<AddSnapshot>(&update)) {
      snapshots.push_back(add->snapshot);
    }
  }
  return snapshots;
}

std::vector<TableRequirement> RequirementsFor(const TableMetadata& base, const TableChange& change) {
  std::vector<TableRequirement> requirements = {
      AssertCurrentSchemaId{base.current_schema_id}, AssertLastAssignedFieldId{base.last_column_id},
      AssertDefaultSpecId{base.default_spec_id}, AssertLastAssignedPartitionId{base.last_partition_id},
      AssertDefaultSortOrderId{base.default_sort_order_id}};
  if (!base.uuid.empty()) {
    requirements.emplace_back(AssertTableUuid{base.uuid});
  }
  // Any ref may have been read. Main is one of them even before it exists.
  std::set<std::string> refs = {std::string(kMainBranch)};
  for (const auto& [name, ref] : base.refs) {
    refs.insert(name);
  }
  for (const TableUpdate& update : change.updates) {
    if (const auto* set = std::get_if<SetSnapshotRef>(&update)) {
      refs.insert(set->name);
    }
  }
  for (const std::string& name : refs) {
    const SnapshotRef* ref = base.FindRef(name);
    requirements.emplace_back(
        AssertRefSnapshotId{name, ref == nullptr ? std::nullopt : std::optional(ref->snapshot_id)});
  }
  // The caller's own hold for `base`, but may be about more.
  std::ranges::copy_if(change.requirements, std::back_inserter(requirements), [](const TableRequirement& requirement) {
    return !std::holds_alternative<AssertMetadataLocation>(requirement);
  });
  return requirements;
}

/// Follows the schemas, specs or sort orders that a change adds. Iceberg's Java library takes "the one added last" only
/// for one that is new to the table, so another is named by its id.
template <typename Part>
class LastAdded {
 public:
  /// `parts` are the table's after the change; the first `old_count` were there before it.
  LastAdded(const std::vector<Part>& parts, size_t old_count) : parts_(parts), seen_(old_count) {}

  void Add(const std::function<bool(const Part&)>& is_same, const std::function<int(const Part&)>& id_of) {
    const auto part = std::ranges::find_if(parts_, is_same);
    const bool is_old = part != parts_.end() && std::cmp_less(part - parts_.begin(), seen_);
    id_ = is_old ? id_of(*part) : kLastAdded;
    seen_ += is_old ? 0 : 1;
  }

  void Resolve(int& id) const { id = id == kLastAdded ? id_ : id; }

 private:
  const std::vector<Part>& parts_;
  size_t seen_;
  int id_ = kLastAdded;
};

std::vector<TableUpdate> StandardUpdates(const TableMetadata* base, const TableChange& change,
                                         const TableMetadata& expected) {
  LastAdded schema(expected.schemas, base == nullptr ? 0 : base->schemas.size());
  LastAdded spec(expected.specs, base == nullptr ? 0 : base->specs.size());
  LastAdded order(expected.sort_orders, base == nullptr ? 0 : base->sort_orders.size());
  std::vector<TableUpdate> updates;
  for (TableUpdate update : change.updates) {
    std::visit(
        Overloaded{
            [&](AddSchema& add) {
              schema.Add([&](const Schema& other) { return other.SameAs(add.schema); }, &Schema::id);
            },
            [&](AddPartitionSpec& add) {
              spec.Add([&](const PartitionSpec& other) { return other.fields == add.spec.fields; }, &PartitionSpec::id);
            },
            [&](AddSortOrder& add) {
              order.Add([&](const SortOrder& other) { return other.fields == add.order.fields; }, &SortOrder::id);
            },
            [&](SetCurrentSchema& set) { schema.Resolve(set.id); },
            [&](SetDefaultSpec& set) { spec.Resolve(set.id); },
            [&](SetDefaultSortOrder& set) { order.Resolve(set.id); },
            // A server logs a snapshot's own time, so it gets the commit's.
            [&](AddSnapshot& add) {
              const SnapshotPtr stamped = expected.snapshots.Find(add.snapshot->id);
              add.snapshot = stamped ? stamped : add.snapshot;
            },
            [](auto& /*other*/) {},
        },
        update);
    if (const auto* removal = std::get_if<RemoveSnapshots>(&update)) {
      // Older releases of Iceberg's Java library take one in each update.
      std::ranges::transform(removal->ids, std::back_inserter(updates),
                             [](int64_t id) { return RemoveSnapshots{{id}}; });
    } else {
      updates.push_back(std::move(update));
    }
  }
  return updates;
}

bool HasSameState(const TableMetadata& left, const TableMetadata& right) {
  const auto state = [](const TableMetadata& table) {
    return std::tuple(table.format_version, table.location, table.properties, table.refs, table.current_schema_id,
                      table.default_spec_id, table.default_sort_order_id, table.snapshots.size(), table.schemas.size(),
                      table.specs.size(), table.sort_orders.size());
  };
  const auto same_files = [](const auto& one, const auto& other) {
    return std::ranges::is_permutation(one, other, {}, &StatisticsFile::path, &StatisticsFile::path);
  };
  return state(left) == state(right) && same_files(left.statistics, right.statistics) &&
         same_files(left.partition_statistics, right.partition_statistics);
}

}  // namespace

Json StandardRequestOf(const TableMetadata* base, const TableChange& change, const TableMetadata& expected) {
  const TableChange standard{base == nullptr ? change.requirements : RequirementsFor(*base, change),
                             StandardUpdates(base, change, expected)};
  Json request = RequestOf(standard);
  // Older releases of Iceberg's Java library take a schema's highest id for the table's, unless told.
  int last_column_id = base == nullptr ? 0 : base->last_column_id;
  for (size_t i = 0; i < standard.updates.size(); ++i) {
    if (const auto* add = std::get_if<AddSchema>(&standard.updates[i])) {
      last_column_id = std::max(last_column_id, add->schema.highest_field_id());
      request["updates"][i]["last-column-id"] = last_column_id;
    }
  }
  return request;
}

bool IsCoveredByRequirements(const TableChange& change) {
  return !AddedSnapshots(change).empty() &&
         std::ranges::all_of(change.updates, IsOneOf<AddSnapshot, SetSnapshotRef, AddSchema, SetCurrentSchema,
                                                     AddPartitionSpec, SetDefaultSpec, SetStatistics>);
}

Fate FateByMark(const TableChange& change, const TableMetadata& expected, const TableMetadata* current) {
  if (current == nullptr) {
    return Fate::kUnknown;
  }
  const std::vector<SnapshotPtr> added = AddedSnapshots(change);
  const bool is_same_table = EqualsIgnoreCase(current->uuid, expected.uuid);
  const auto is_there = [current](const SnapshotPtr& snapshot) {
    return current->snapshots.Find(snapshot->id) != nullptr;
  };
  if (std::ranges::any_of(added, is_there) || (is_same_table && Creates(change))) {
    return Fate::kApplied;
  }
  // A table gives out each sequence number once. That ours is missing proves nothing, for it may have expired.
  const auto has_its_number = [&added](const SnapshotPtr& other) {
    return std::ranges::contains(added, other->sequence_number, &Snapshot::sequence_number);
  };
  return is_same_table && std::ranges::any_of(current->snapshots, has_its_number) ? Fate::kCannotApply : Fate::kUnknown;
}

Fate FateByEffect(const TableChange& change, const TableMetadata& expected, const TableMetadata* current) {
  if (current == nullptr || Creates(change) || !AddedSnapshots(change).empty()) {
    return FateByMark(change, expected, current);
  }
  try {
    const TableMetadata again = ApplyChange(current, {.updates = change.updates}, NextCommitTime(current));
    return EqualsIgnoreCase(current->uuid, expected.uuid) && HasSameState(*current, again) ? Fate::kApplied
                                                                                           : Fate::kUnknown;
  } catch (const Error&) {
    return Fate::kUnknown;
  }
}

}  // namespace varve::catalog::rest
