#include "table/commit_times.h"

#include <algorithm>
#include <ranges>

#include "iceberg/clock_notes.h"
#include "table/lineage.h"

namespace varve::table {

void NoteClock(const iceberg::TableMetadata& table, iceberg::Properties& summary) {
  if (const std::optional<int64_t> clock = iceberg::ClockIfBehind(table.last_updated_ms)) {
    summary.insert_or_assign(std::string(iceberg::kClockNote), std::to_string(*clock));
  }
}

SnapshotTimes::SnapshotTimes(const iceberg::TableMetadata& table, int64_t now_ms) {
  // None was made later than any that follows it.
  int64_t latest = INT64_MAX;
  for (const iceberg::SnapshotPtr& snapshot : std::views::reverse(table.snapshots)) {
    if (snapshot->timestamp_ms > now_ms) {
      latest = LinkOf(*snapshot, iceberg::kClockNote).value_or(latest);
      corrected_[snapshot->id] = std::min(snapshot->timestamp_ms, latest);
    }
  }
}

int64_t SnapshotTimes::Of(const iceberg::Snapshot& snapshot) const {
  const auto found = corrected_.find(snapshot.id);
  return found == corrected_.end() ? snapshot.timestamp_ms : found->second;
}

}  // namespace varve::table
