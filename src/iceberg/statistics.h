#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "iceberg/puffin.h"
#include "iceberg/table_metadata.h"
#include "iceberg/theta_sketch.h"

/// A table's statistics: a Puffin file with a sketch of each column's distinct values, and its entry in the metadata.
namespace varve::iceberg {

PuffinBlob SketchBlob(int field_id, ThetaSketch& sketch, const Snapshot& snapshot);

/// The field that a blob is the sketch of, if it is one.
std::optional<int> SketchedField(const PuffinBlob& blob);

/// The entry for `file`, which holds `blobs` and is stored at `path`.
StatisticsFile DescribeStatistics(int64_t snapshot_id, std::string path, const PuffinFile& file,
                                  std::span<const PuffinBlob> blobs);

/// The same file as the statistics of another snapshot.
StatisticsFile MoveStatistics(const StatisticsFile& file, int64_t snapshot_id);

/// Of the file, in bytes. Fails with kIcebergInvalidMetadata.
uint64_t SizeOf(const StatisticsFile& file);

/// How many distinct values each field has, as far as the entry itself says. Fails with kIcebergInvalidMetadata.
std::map<int, int64_t> DistinctCountsOf(const StatisticsFile& file);

}  // namespace varve::iceberg
