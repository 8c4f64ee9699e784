#include "table/table_version.h"

#include <algorithm>

#include "base/datetime.h"
#include "base/error.h"
#include "base/text.h"
#include "iceberg/clock_notes.h"
#include "iceberg/provenance.h"
#include "table/refs.h"

namespace varve::table {
namespace {

using iceberg::SnapshotPtr;
using iceberg::TableMetadata;

SnapshotPtr ParentOf(const TableMetadata& table, const iceberg::Snapshot& snapshot) {
  return snapshot.parent_id ? table.snapshots.Find(*snapshot.parent_id) : nullptr;
}

TableVersion InThePast(const Table& table, SnapshotPtr snapshot) {
  iceberg::Schema schema = snapshot ? table.metadata->SchemaOf(*snapshot) : table.metadata->schema();
  return {table, std::move(snapshot), std::move(schema), std::nullopt};
}

}  // namespace

std::string Table::FullName() const { return catalog->name() + "." + name.ToString(); }

TableVersion Head(const Table& table) { return AtBranch(table, iceberg::kMainBranch); }

TableVersion AtBranch(const Table& table, std::string_view branch) {
  const TableMetadata& metadata = *table.metadata;
  const iceberg::SnapshotRef* ref = metadata.FindRef(branch);
  if (ref == nullptr && branch != iceberg::kMainBranch) {
    Fail(ErrorKind::kNotFound, "Branch '{}' does not exist in table '{}'{}", branch, table.FullName(),
         SuggestRef(metadata, branch));
  }
  if (ref != nullptr && ref->kind == iceberg::RefKind::kTag) {
    Fail(ErrorKind::kNotFound,
         "'{}' is a tag of table '{}', not a branch. A tag cannot be written; read it with FOR VERSION AS OF {}",
         branch, table.FullName(), Quote(branch, '\''));
  }
  return {table, metadata.HeadOf(branch), metadata.schema(), std::string(branch)};
}

TableVersion AtSnapshot(const Table& table, int64_t snapshot_id, Travel travel) {
  SnapshotPtr snapshot = table.metadata->snapshots.Find(snapshot_id);
  if (!snapshot) {
    Fail(ErrorKind::kInvalidArguments, "Snapshot {} does not exist in table '{}'", snapshot_id, table.FullName());
  }
  if (travel == Travel::kAsOf) {
    return InThePast(table, std::move(snapshot));
  }
  SnapshotPtr parent = ParentOf(*table.metadata, *snapshot);
  if (!parent) {
    Fail(ErrorKind::kInvalidArguments, "Table '{}' has no version before snapshot {}: {}", table.FullName(),
         snapshot_id, snapshot->parent_id ? "its parent has expired" : "it has no parent");
  }
  return InThePast(table, std::move(parent));
}

TableVersion AtRef(const Table& table, std::string_view ref, Travel travel) {
  const iceberg::SnapshotRef* found = table.metadata->FindRef(ref);
  const bool is_branch = found != nullptr ? found->kind == iceberg::RefKind::kBranch : ref == iceberg::kMainBranch;
  if (is_branch && travel == Travel::kAsOf) {
    return AtBranch(table, ref);
  }
  if (found == nullptr) {
    Fail(ErrorKind::kInvalidArguments, "Branch or tag '{}' does not exist in table '{}'{}", ref, table.FullName(),
         SuggestRef(*table.metadata, ref));
  }
  return AtSnapshot(table, found->snapshot_id, travel);
}

TableVersion AtTime(const Table& table, int64_t micros, Travel travel, int64_t now_micros) {
  const int64_t millis = FloorDiv(micros, 1000);
  const int64_t latest_millis = travel == Travel::kBefore && micros % 1000 == 0 ? millis - 1 : millis;
  const auto& log = table.metadata->snapshot_log;
  const int64_t now_millis = FloorDiv(now_micros, 1000);
  // Other engines' logs need not be in order of time, so these are no binary searches.
  const auto has_stamp_from = [&](int64_t first) {
    return std::any_of(log.rbegin(), log.rend(),
                       [&](const auto& move) { return move.timestamp_ms >= first && move.timestamp_ms <= millis; });
  };
  // A commit may share the present millisecond, and BEFORE its time must still leave it out.
  const bool before_last_commit = travel == Travel::kBefore && !log.empty() && log.back().timestamp_ms == millis;
  // After the clock has gone back, the times of commits lie in the future, and must still lead to them.
  if (millis >= now_millis && !before_last_commit && !has_stamp_from(now_millis + 1)) {
    return InThePast(table, table.metadata->current_snapshot());
  }

  const bool goes_by_clock =
      !log.empty() && log.back().timestamp_ms > now_millis && millis < now_millis && !has_stamp_from(millis);
  const auto entry = std::find_if(log.rbegin(), log.rend(), [&](const iceberg::SnapshotLogEntry& move) {
    const auto clock =
        goes_by_clock && move.timestamp_ms > now_millis ? iceberg::ClockIn(move.other_json) : std::nullopt;
    return clock.value_or(move.timestamp_ms) <= latest_millis;
  });
  if (entry == log.rend()) {
    Fail(ErrorKind::kInvalidArguments, "Table '{}' has no snapshot {} {}. {}", table.FullName(),
         travel == Travel::kBefore ? "before" : "at or before", ShowMillis(millis),
         log.empty() ? "It has no history" : "Its earliest is from " + ShowMillis(log.front().timestamp_ms));
  }
  return AtSnapshot(table, entry->snapshot_id);
}

void CheckWritable(const TableVersion& version) {
  iceberg::RefuseChangeOfCopy(*version.metadata);
  if (!version.branch) {
    Fail(ErrorKind::kNotSupported, "Cannot change a past version of table '{}'. Only a branch can be written",
         version.FullName());
  }
  if (version.metadata->format_version < 2) {
    Fail(ErrorKind::kNotSupported,
         "Cannot write table '{0}', which has Iceberg format version 1. Upgrade it with ALTER TABLE {0} SET PROPERTIES "
         "format_version = 2",
         version.FullName());
  }
  if (version.metadata->properties.contains("encryption.key-id")) {
    Fail(ErrorKind::kNotSupported, "Cannot write table '{}': it is encrypted, and encryption is not supported",
         version.FullName());
  }
}

std::vector<SnapshotPtr> Ancestors(const TableMetadata& table, SnapshotPtr snapshot) {
  std::vector<SnapshotPtr> line;
  // The limit ends the walk if corrupt metadata has a cycle.
  for (; snapshot && line.size() < table.snapshots.size(); snapshot = ParentOf(table, *snapshot)) {
    line.push_back(snapshot);
  }
  return line;
}

std::optional<std::vector<SnapshotPtr>> SnapshotsSince(const TableMetadata& table, std::optional<int64_t> ancestor,
                                                       SnapshotPtr head) {
  std::vector<SnapshotPtr> line;
  std::optional<int64_t> next = head ? std::optional(head->id) : std::nullopt;
  while (next != ancestor) {
    if (!head || line.size() > table.snapshots.size()) {
      return std::nullopt;
    }
    next = head->parent_id;
    line.push_back(std::exchange(head, ParentOf(table, *head)));
  }
  return line;
}

}  // namespace varve::table
