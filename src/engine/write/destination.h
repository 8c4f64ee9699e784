#pragma once

#include <duckdb.hpp>

#include "parquet/file_format.h"
#include "table/transaction.h"

namespace varve::engine {

/// Where a statement's files of one kind go, and what they are like.
struct Destination {
  /// A row group is the unit of parallel work and of caching.
  static constexpr size_t kRowGroupRows = 60 * STANDARD_VECTOR_SIZE;

  /// Fails with kNotSupported if such files cannot be written.
  Destination(duckdb::ClientContext& client, table::Transaction& transaction, const table::Table& table,
              const iceberg::Schema& schema, iceberg::FileContent content);

  bool FillsRowGroup(size_t rows, size_t bytes) const {
    return rows >= kRowGroupRows || (rows > 0 && bytes >= row_group_bytes);
  }

  duckdb::ClientContext& client;
  table::Transaction& transaction;
  const table::Table& table;
  parquet::FileFormat format;
  duckdb::vector<duckdb::LogicalType> types;
  int64_t target_file_bytes;
  /// That write at once, at most.
  size_t threads;
  /// What each thread may gather in one buffer, within the memory limit.
  size_t buffer_bytes;
  /// Before encoding.
  size_t row_group_bytes;
};

}  // namespace varve::engine
