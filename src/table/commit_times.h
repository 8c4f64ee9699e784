#pragma once

#include <cstdint>
#include <unordered_map>

#include "iceberg/table_metadata.h"

namespace varve::table {

/// Adds the clock's time to the summary of a snapshot that is made on `table`, if its stamp will be well ahead of that.
void NoteClock(const iceberg::TableMetadata& table, iceberg::Properties& summary);

/// When a table's snapshots were made, as far as their stamps and clock notes tell at `now_ms`.
class SnapshotTimes {
 public:
  SnapshotTimes(const iceberg::TableMetadata& table, int64_t now_ms);

  int64_t Of(const iceberg::Snapshot& snapshot) const;

 private:
  /// By id, for those that are stamped in the future.
  std::unordered_map<int64_t, int64_t> corrected_;
};

}  // namespace varve::table
