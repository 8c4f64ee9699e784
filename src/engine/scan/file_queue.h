#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <duckdb.hpp>
#include <duckdb/planner/filter/expression_filter.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/scan/deleted_rows.h"
#include "engine/scan/field_binding.h"
#include "engine/scan/packed_integers.h"
#include "engine/scan/read_ahead.h"
#include "table/scan_plan.h"

namespace varve::engine {

/// A column that a scan reads, to filter on it or to return it.
struct ScanColumn {
  /// In place of a field id, for a scan that only counts rows.
  static constexpr int kNothing = -100;

  /// A field id, or one of analyzer::TableScan's hidden columns.
  int id = kNothing;
  /// Null for a hidden column.
  const iceberg::Field* field = nullptr;
  duckdb::LogicalType type;
  const duckdb::ExpressionFilter* filter = nullptr;
  /// Of a field in a struct: the fields from the top-level one down to it.
  std::vector<const iceberg::Field*> path;
  /// Of a filtered column of integers, if they repeat so much that it pays to try the filter on each beforehand.
  std::optional<Interval> narrow_bounds;
};

/// A data file that is ready for its row groups to be read.
struct OpenFile {
  ParquetFile parquet;
  /// One for each ScanColumn.
  std::vector<FieldBinding> bindings;
  /// The sources of those that have one, in order.
  std::vector<StoredColumn> stored;
  std::shared_ptr<const roaring::Roaring> deleted;
  /// If set, only the rows at these positions are read.
  std::shared_ptr<const roaring::Roaring> wanted;

  /// How many rows of the group are wanted.
  size_t CountWanted(const RowGroup& group) const;
};

/// Opens the files of one running scan and deals their row groups out to its threads.
class FileQueue {
 public:
  struct Work {
    std::shared_ptr<const OpenFile> file;
    size_t row_group = 0;
    /// The slices to read. Threads share a large row group, unless DuckDB's reader would have to decode it.
    size_t first_slice = 0;
    size_t end_slice = 0;
    /// Whether the columns have been scanned before, or are so short that finding them costs more than keeping them.
    bool worth_keeping = false;
    table::RemoteFile::Fetch fetch;
  };

  FileQueue(duckdb::ClientContext& client, const table::Table& table, std::shared_ptr<const table::ScanPlan> plan,
            std::vector<ScanColumn> columns);

  const std::vector<ScanColumn>& columns() const { return columns_; }

  /// The next row group, or part of one, that the filters do not rule out. Those of a local file come in order.
  std::optional<Work> Take();

  /// Whether the cache has room for more of this scan's columns. Going on would only push out its first ones.
  bool FitsCache() const { return cache_bytes_ < cache_budget_; }
  void NoteCachedBytes(size_t bytes) { cache_bytes_ += bytes; }

  size_t UsefulThreads() const;
  double Progress() const;
  size_t files_read() const { return files_read_; }
  size_t row_groups_read() const { return row_groups_read_; }

 private:
  std::optional<Work> TakeFetched();
  std::optional<Work> TakeAny();
  void AddWork(const std::shared_ptr<const OpenFile>& file);
  std::shared_ptr<const OpenFile> Open(uint32_t task_index);
  bool MayMatch(const table::ScanTask& task) const;
  bool MayMatch(const Work& work) const;

  duckdb::ClientContext& client_;
  const table::Table& table_;
  const std::shared_ptr<const table::ScanPlan> plan_;
  const std::vector<ScanColumn> columns_;
  const iceberg::NameMapping mapping_;
  std::vector<uint32_t> tasks_;
  int64_t total_rows_ = 0;
  size_t cache_budget_ = 0;

  std::mutex mutex_;
  std::condition_variable opened_;
  size_t next_task_ = 0;
  size_t opening_ = 0;
  std::deque<Work> ready_;

  FooterReadAhead footers_;
  ReadAheadWindow<Work> window_;

  std::atomic<int64_t> rows_taken_ = 0;
  std::atomic<size_t> cache_bytes_ = 0;
  std::atomic<size_t> files_read_ = 0;
  std::atomic<size_t> row_groups_read_ = 0;
};

}  // namespace varve::engine
