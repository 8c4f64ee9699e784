#pragma once

#include <duckdb.hpp>
#include <functional>
#include <span>

#include "parquet/column_batch.h"
#include "parquet/file_schema.h"

namespace varve::engine {

using LeafVisitor = std::function<void(size_t leaf, const parquet::ColumnBatch& batch)>;

/// Takes rows of the schema's columns apart, and shows `visit` each leaf in turn. The rows come in the given `order`,
/// unless that is empty. Fails with kConstraintViolation if a value does not fit its field.
void Shred(const parquet::FileSchema& schema, const duckdb::DataChunk& rows, std::span<const uint32_t> order,
           const LeafVisitor& visit);

}  // namespace varve::engine
