#pragma once

#include <duckdb.hpp>

#include "parquet/file_writer.h"

namespace varve::engine {

/// Takes rows of the format's columns apart into its leaves, and encodes those. Fails with kConstraintViolation if a
/// required field is NULL.
parquet::RowGroup EncodeRowGroup(const parquet::FileFormat& format, const duckdb::ColumnDataCollection& rows);

}  // namespace varve::engine
