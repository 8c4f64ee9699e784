#include "table/commit_times.h"

#include <algorithm>
#include <ranges>

#include "base/clock.h"
#include "table/lineage.h"

namespace varve::table {
namespace {

constexpr std::string_view kClockEntry = "varve.clock-ms";
/// Commits in quick succession, and those of machines whose clocks agree well, are stamped less far ahead.
constexpr int64_t kToleranceMs = 1000;

}  // namespace

void NoteClock(const iceberg::TableMetadata& table, iceberg::Properties& summary) {
  if (const int64_t now = NowMillis(); table.last_updated_ms > now + kToleranceMs) {
    summary.insert_or_assign(std::string(kClockEntry), std::to_string(now));
  }
}

SnapshotTimes::SnapshotTimes(const iceberg::TableMetadata& table, int64_t now_ms) {
  // None was made later than any that follows it.
  int64_t latest = INT64_MAX;
  for (const iceberg::SnapshotPtr& snapshot : std::views::reverse(table.snapshots)) {
    if (snapshot->timestamp_ms > now_ms) {
      const std::optional<int64_t> clock = LinkOf(*snapshot, kClockEntry);
      latest = clock.value_or(latest);
      corrected_[snapshot->id] = std::min(snapshot->timestamp_ms, latest);
    }
  }
}

int64_t SnapshotTimes::Of(const iceberg::Snapshot& snapshot) const {
  const auto found = corrected_.find(snapshot.id);
  return found == corrected_.end() ? snapshot.timestamp_ms : found->second;
}

}  // namespace varve::table
