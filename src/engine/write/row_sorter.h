#pragma once

#include <atomic>
#include <duckdb.hpp>
#include <duckdb/common/sorting/sort.hpp>
#include <duckdb/parallel/interrupt.hpp>
#include <duckdb/parallel/thread_context.hpp>
#include <memory>
#include <optional>
#include <span>

#include "iceberg/partition_spec.h"

namespace varve::engine {

/// DuckDB's parallel sort, which spills when it must, for use outside a query's plan.
class RowSorter {
 public:
  /// The rows that one thread has added.
  class Run {
   public:
    explicit Run(RowSorter& sorter);

    void Add(duckdb::DataChunk& rows);
    void Close();

   private:
    RowSorter& sorter_;
    duckdb::ThreadContext thread_;
    duckdb::ExecutionContext context_;
    duckdb::unique_ptr<duckdb::LocalSinkState> state_;
  };

  /// Rows come with one last column for each of `keys`, of which only the directions count. They come out with the
  /// first of those and without the rest.
  RowSorter(duckdb::ClientContext& client, const duckdb::vector<duckdb::LogicalType>& types,
            std::span<const iceberg::SortField> keys);

  size_t row_count() const { return row_count_; }

  /// The next rows in order, valid until the next call, or null at the end. Every Run must be closed by now.
  duckdb::DataChunk* Next();

 private:
  duckdb::ClientContext& client_;
  duckdb::InterruptState never_blocks_;
  duckdb::ThreadContext thread_;
  duckdb::ExecutionContext context_;
  std::optional<duckdb::Sort> sort_;
  duckdb::unique_ptr<duckdb::GlobalSinkState> runs_;
  duckdb::unique_ptr<duckdb::GlobalSourceState> merge_;
  duckdb::unique_ptr<duckdb::LocalSourceState> cursor_;
  duckdb::DataChunk output_;
  std::atomic<size_t> row_count_ = 0;
  bool ended_ = false;
};

}  // namespace varve::engine
