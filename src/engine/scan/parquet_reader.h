#pragma once

#include <atomic>
#include <duckdb.hpp>
#include <duckdb/common/multi_file/multi_file_data.hpp>
#include <duckdb/function/partition_stats.hpp>
#include <duckdb/function/table_function.hpp>
#include <duckdb/planner/table_filter_set.hpp>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/scan/lent_file.h"
#include "engine/scan/stored_column.h"
#include "parquet/checksums.h"
#include "parquet/file_layout.h"
#include "table/manifests.h"
#include "table/remote_file.h"

namespace varve::engine {

inline std::string_view View(const duckdb::string_t& text) { return {text.GetData(), text.GetSize()}; }

/// Its rows are decoded and cached a slice at a time.
struct RowGroup {
  size_t CountSlices() const { return (size_t{row_count} + slice_rows - 1) / slice_rows; }
  size_t RowsOfSlice(size_t slice) const { return std::min<size_t>(slice_rows, row_count - (slice * slice_rows)); }

  uint32_t first_row = 0;
  uint32_t row_count = 0;
  /// A whole number of blocks.
  uint32_t slice_rows = 0;
  duckdb::shared_ptr<duckdb::PartitionRowGroup> statistics;
  /// A bit for each column that a scan has been through. Past the 64th, columns share bits.
  mutable std::atomic<uint64_t> scanned_columns = 0;
};

struct Excerpt;

/// What a Parquet file says of itself.
struct ParquetFooter {
  const duckdb::LogicalType& TypeOf(const StoredColumn& column) const;

  /// DuckDB's own form of it, on which the row groups' statistics depend.
  duckdb::unique_ptr<duckdb::FunctionData> parsed;
  duckdb::vector<duckdb::MultiFileColumnDefinition> columns;
  std::vector<RowGroup> row_groups;
  /// Null if we cannot follow the footer as DuckDB does.
  std::unique_ptr<const parquet::FileLayout> layout;
  uint64_t row_count = 0;
  /// Some writers put a wrong one in the manifest.
  uint64_t file_size = 0;
  /// Null if another engine wrote the file.
  std::shared_ptr<const parquet::Checksums> checksums;
};

/// A data file or delete file whose footer has been read. It must not outlive its table.
struct ParquetFile {
  /// Fails, naming the file, if it is not Parquet, is missing or corrupt, or has other than the manifest's row count.
  /// With `excerpt`, it has only the rows of that.
  ParquetFile(duckdb::ClientContext& client, const table::Table& table, table::FileRef entry,
              std::shared_ptr<const Excerpt> excerpt = nullptr);

  std::string_view path() const { return entry.entry().path; }
  /// What caches know it by.
  std::string_view key() const;
  /// What is read from it is checked against the file's checksums.
  std::shared_ptr<storage::ReadableFile> Open() const;

  /// Starts to fetch these columns of a row group, if the file is remote.
  [[nodiscard]] table::RemoteFile::Fetch Prefetch(size_t row_group, std::span<const size_t> columns) const;

  const table::Table& table;
  table::FileRef entry;
  std::shared_ptr<const Excerpt> excerpt;
  std::shared_ptr<const ParquetFooter> footer;
  /// Null if the file is local.
  std::shared_ptr<table::RemoteFile> remote;
};

/// Decodes some columns of some row groups, on one thread.
class ParquetReader {
 public:
  /// In place of a column's index: each row's place in the file, as a BIGINT.
  static const size_t kPosition;

  /// `filters` are keyed by place in `columns`, and none may throw.
  ParquetReader(duckdb::ClientContext& client, const ParquetFile& file, std::span<const size_t> columns,
                duckdb::TableFilterSet* filters = nullptr);

  /// It moves only forwards.
  bool CanStart(size_t row_group) const { return row_group >= next_row_group_; }
  void Start(size_t row_group);

  /// The row group's next rows that pass the filters, valid until the next call; null at its end. Without filters, all
  /// chunks but the last are full.
  duckdb::DataChunk* Next();

 private:
  duckdb::ClientContext& client_;
  const ParquetFile& file_;
  const std::vector<size_t> columns_;
  LentFile lent_;
  table::RemoteFile::Fetch fetch_;
  duckdb::unique_ptr<duckdb::FunctionData> bound_;
  duckdb::unique_ptr<duckdb::GlobalTableFunctionState> global_;
  duckdb::unique_ptr<duckdb::LocalTableFunctionState> local_;
  duckdb::DataChunk chunk_;
  size_t next_row_group_ = 0;
};

}  // namespace varve::engine
