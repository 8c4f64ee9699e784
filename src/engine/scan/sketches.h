#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "engine/engine.h"
#include "iceberg/theta_sketch.h"
#include "table/table_version.h"

namespace varve::engine {

struct SketchedRows {
  int64_t row_count = 0;
  iceberg::ThetaSketches sketches;
};

/// Reads these top-level columns of a version, each of which IsSketched, and counts their distinct values.
SketchedRows SketchColumns(Connection& connection, const table::TableVersion& version,
                           std::span<const iceberg::Field* const> columns);

}  // namespace varve::engine
