#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "iceberg/theta_sketch.h"
#include "table/table_version.h"

/// How many distinct values a table's columns have. A snapshot with no statistics uses those of its nearest ancestor
/// that has some. They are estimates, on which no answer rests, so statistics that cannot be read count as none.
namespace varve::table {

class Draft;

/// By field id.
using DistinctCounts = std::map<int, int64_t>;

/// Reads only the table's metadata.
std::shared_ptr<const DistinctCounts> LoadDistinctCounts(const TableVersion& version);

/// Gives a snapshot statistics from the sketches of all its rows. Other columns keep the sketches that they have.
void ReplaceStatistics(Draft& draft, const iceberg::SnapshotPtr& snapshot, const iceberg::ThetaSketches& sketches);

/// Gives a new snapshot statistics from the sketches of the rows that it adds, if those are enough to be worth a file.
void ExtendStatistics(Draft& draft, const iceberg::SnapshotPtr& snapshot, const iceberg::ThetaSketches& sketches,
                      int64_t added_rows);

/// Before these snapshots are removed: gives their statistics to the descendants that would be left with none.
void PassOnStatistics(Draft& draft, std::span<const int64_t> expiring);

}  // namespace varve::table
