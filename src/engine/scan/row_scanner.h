#pragma once

#include <duckdb.hpp>
#include <duckdb/common/vector/dictionary_vector.hpp>
#include <duckdb/execution/adaptive_filter.hpp>
#include <duckdb/planner/table_filter_state.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "engine/scan/decoded_column.h"
#include "engine/scan/file_queue.h"

namespace varve::engine {

/// One thread's part in a scan: it takes row groups from the queue and returns their live rows that pass the filters.
///
/// A row group is served from decoded columns in the cache, or else streamed with the filters pushed into the reader.
/// A large one enters the cache on its second visit, so a process that reads it once pays nothing for the cache.
class RowScanner {
 public:
  /// `filters`, which may be null, are those of the queue's columns. `outputs` are the columns to return.
  RowScanner(duckdb::ClientContext& client, FileQueue& queue, const duckdb::TableFilterSet* filters,
             std::vector<size_t> outputs);

  /// Leaves `output` empty at the end of the scan.
  void Next(duckdb::DataChunk& output);

 private:
  struct Filter {
    size_t column = 0;
    duckdb::unique_ptr<duckdb::TableFilterState> state;
    /// The cached dictionary that was last met, and whether each of its values passes.
    duckdb::buffer_ptr<duckdb::DictionaryEntry> dictionary;
    std::vector<uint8_t> passes;
  };

  const RowGroup& row_group() const { return work_.file->parquet.footer->row_groups[work_.row_group]; }
  bool ReaderFilters(size_t column) const;

  void Start(FileQueue::Work work);
  void MarkDeletedRows();
  bool TryCache();
  void StartReader();

  bool ReadChunk();
  void SetValues(const std::function<duckdb::Vector(size_t)>& stored);
  void Select();
  void ApplyFilter(Filter& filter);
  void DropDeletedRows();
  /// Keeps the selected rows for which `passes` holds.
  template <typename Test>
  void Keep(const Test& passes);

  duckdb::ClientContext& client_;
  FileQueue& queue_;
  const std::vector<size_t> outputs_;
  std::vector<Filter> filters_;
  std::optional<duckdb::AdaptiveFilter> filter_order_;
  /// If so, no filter may see a deleted row, or one that an earlier filter rejects.
  bool filters_can_throw_ = false;

  // The row group.
  FileQueue::Work work_;
  std::vector<size_t> stored_columns_;
  DecodedColumns decoded_;
  std::optional<ParquetReader> reader_;
  bool streaming_ = false;
  /// A flag for each row, or empty if none is deleted.
  std::vector<uint8_t> deleted_;
  size_t next_chunk_ = 0;

  // The chunk.
  std::vector<duckdb::Vector> values_;
  /// Each row's place in the file, if it is streamed; else they count up from `first_position_`.
  duckdb::Vector* positions_ = nullptr;
  int64_t first_position_ = 0;
  size_t row_count_ = 0;
  duckdb::SelectionVector selection_;
  duckdb::idx_t selected_ = 0;
  duckdb::SelectionVector scratch_{STANDARD_VECTOR_SIZE};
};

}  // namespace varve::engine
