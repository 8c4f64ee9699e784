#pragma once

#include <duckdb.hpp>
#include <duckdb/execution/adaptive_filter.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "engine/scan/column_filter.h"
#include "engine/scan/column_source.h"
#include "engine/scan/file_queue.h"

namespace varve::engine {

/// One thread's part in a scan: it takes row groups from the queue and returns their live rows that pass the filters.
///
/// A row group is served from decoded slices of its columns, each of which is found or made when a row first needs it.
/// They are cached when a second scan reads them, so what is read once pays nothing for that. Only a row group with a
/// column that is not to be cached, and cannot be decoded in slices, is streamed through DuckDB's reader.
class RowScanner {
 public:
  /// `filters`, which may be null, are those of the queue's columns. `outputs` are the columns to return.
  RowScanner(duckdb::ClientContext& client, FileQueue& queue, const duckdb::TableFilterSet* filters,
             std::vector<size_t> outputs);

  /// Leaves `output` empty at the end of the scan.
  void Next(duckdb::DataChunk& output);

 private:
  const RowGroup& row_group() const { return work_.file->parquet.footer->row_groups[work_.row_group]; }
  uint32_t SliceStart() const { return row_group().first_row + (slice_ * row_group().slice_rows); }
  bool ReaderFilters(size_t column) const;
  /// Whether the column's decoded slices hold it just as the scan returns it.
  bool IsDecodedExactly(size_t column) const;
  const DecodedColumn& Decoded(size_t place);

  /// False at the end of the scan.
  bool StartNextSlice();
  void Start(FileQueue::Work work);
  void StartReader();
  void ListMarkedRows();

  /// Fills `block_`, perhaps with no rows. False at the end of the slice, or of a row group that is streamed.
  bool SelectNextBlock();
  void ApplyFilters();
  void DropDeletedRows(std::span<const uint32_t> marked);

  duckdb::Vector Read(size_t column, const Selection& rows);
  duckdb::Vector ReadBound(size_t column, const Selection& rows);
  duckdb::Vector ReadPositions(const Selection& rows) const;
  duckdb::Vector ReadStored(size_t place, const Selection& rows);
  const int64_t* StreamedPositions() const;
  void Return(Selection& rows, duckdb::DataChunk& output);

  duckdb::ClientContext& client_;
  FileQueue& queue_;
  const std::vector<size_t> outputs_;
  std::vector<ColumnFilter> filters_;
  std::optional<duckdb::AdaptiveFilter> filter_order_;
  /// If so, no filter may see a deleted row, or one that an earlier filter rejects.
  bool filters_can_throw_ = false;

  // The file.
  FileQueue::Work work_;
  std::shared_ptr<storage::ReadableFile> readable_;
  /// For each of the scan's columns, its place among the file's `stored` ones, if it has one.
  std::vector<size_t> places_;
  std::optional<ParquetReader> reader_;
  /// For each of the stored columns, the place of its top-level one among the reader's.
  std::vector<size_t> reader_places_;

  // The row group.
  bool streaming_ = false;
  std::vector<ColumnSource> sources_;

  // The slice, from whose start rows are counted.
  size_t slice_ = 0;
  bool ended_ = true;
  /// Null for those that no row has needed yet.
  DecodedColumns decoded_;
  size_t next_row_ = 0;
  /// The rows that are deleted or, if only some are wanted, those.
  std::vector<uint32_t> marked_;
  size_t next_marked_ = 0;

  /// What the reader last gave. If any rows are deleted or positions are wanted, those are its last column.
  duckdb::DataChunk* streamed_ = nullptr;
  /// Rows that are yet to be returned: of `streamed_`, or else of the slice. Those of sparse blocks are gathered.
  Selection block_;
  Selection gathered_;
};

}  // namespace varve::engine
