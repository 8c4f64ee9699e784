#pragma once

#include <duckdb/common/arrow/arrow_wrapper.hpp>
#include <duckdb/common/types/data_chunk.hpp>
#include <memory>
#include <span>
#include <vector>

#include "analyzer/type.h"

namespace varve::engine {

/// Copies rows into Arrow record batches, one after the other.
class RecordBatchBuilder {
 public:
  explicit RecordBatchBuilder(std::span<const analyzer::Type> types);
  ~RecordBatchBuilder();

  /// Adds the chunk's rows from `first` on.
  void Append(const duckdb::DataChunk& chunk, size_t first = 0);

  size_t rows() const { return rows_; }
  size_t bytes() const;
  bool is_full() const;

  duckdb::ArrowArrayWrapper Finish();

 private:
  class Column;
  struct Arena;

  std::vector<Column> columns_;
  /// Holds the buffers of the record batch that is being built.
  std::shared_ptr<Arena> arena_;
  size_t rows_ = 0;
  size_t last_bytes_ = 0;
};

}  // namespace varve::engine
