#pragma once

#include <duckdb.hpp>
#include <memory>
#include <vector>

#include "engine/memory_charge.h"
#include "engine/write/destination.h"
#include "parquet/file_writer.h"

namespace varve::engine {

/// Copies of a destination's rows, joined in one chunk.
class HeldRows {
 public:
  explicit HeldRows(const Destination& destination) : destination_(destination), charge_(destination.client) {}

  void Append(const duckdb::DataChunk& rows);
  void Clear();

  const duckdb::DataChunk& rows() const { return rows_; }
  bool empty() const { return rows_.data.empty(); }
  size_t bytes() const { return charge_.bytes(); }

  /// Whether there are `row_count` rows, or all that there is room for.
  bool IsFull(size_t row_count) const;

 private:
  const Destination& destination_;
  duckdb::DataChunk rows_;
  /// Enough for as many rows as the last time.
  size_t capacity_ = 0;
  MemoryCharge charge_;
};

/// Encodes rows as they come, into one row group after another.
class RowGroupEncoder {
 public:
  explicit RowGroupEncoder(const Destination& destination) : destination_(destination), charge_(destination.client) {}

  /// Says how many rows the next row group will have. Without this call, it is expected to be full.
  void Start(size_t row_count);

  /// Fails with kConstraintViolation if a value does not fit its field.
  void Add(const duckdb::DataChunk& rows);
  /// Every leaf must get the same rows.
  void Add(size_t leaf, const parquet::ColumnBatch& batch);

  bool empty() const { return row_count_ == 0; }
  bool IsFull() const { return destination_.FillsRowGroup(row_count_, bytes_); }

  parquet::RowGroup Finish();

 private:
  const Destination& destination_;
  std::vector<std::unique_ptr<parquet::ColumnEncoder>> encoders_;
  bool is_started_ = false;
  size_t row_count_ = 0;
  /// Before encoding. The encoders hold no more than about that.
  size_t bytes_ = 0;
  MemoryCharge charge_;
};

}  // namespace varve::engine
