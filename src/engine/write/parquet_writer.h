#pragma once

#include <duckdb.hpp>
#include <duckdb/function/copy_function.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/scan/lent_file.h"
#include "engine/write/metrics.h"
#include "iceberg/table_metadata.h"

namespace varve::engine {

/// The rows of one row group.
using Rows = duckdb::unique_ptr<duckdb::ColumnDataCollection>;

/// What all of a statement's Parquet files of one kind share: their columns, and the table's settings for them.
class ParquetLayout {
 public:
  /// Fails with kNotSupported if such files cannot be written.
  ParquetLayout(duckdb::ClientContext& client, iceberg::TableMetadataPtr table, iceberg::Schema schema,
                iceberg::FileContent content);

  const duckdb::vector<duckdb::LogicalType>& types() const { return types_; }
  int64_t target_file_bytes() const { return target_file_bytes_; }

  Rows NewRows() const;
  bool FillsRowGroup(const duckdb::ColumnDataCollection& rows) const;

 private:
  friend class ParquetWriter;

  std::vector<FieldMetrics> NewMetrics() const;
  MetricsMode ModeOf(const std::string& column) const;

  duckdb::ClientContext& client_;
  iceberg::TableMetadataPtr table_;
  iceberg::Schema schema_;
  iceberg::FileContent content_;
  int64_t target_file_bytes_;
  int64_t row_group_bytes_;
  duckdb::vector<duckdb::LogicalType> types_;
  /// By field id, the names under which DuckDB reports on the primitive fields.
  std::map<int, std::string> reported_names_;
  const duckdb::CopyFunction& function_;
  duckdb::unique_ptr<duckdb::FunctionData> options_;
};

/// Writes one file. Destroying it before Close removes the file.
class ParquetWriter {
 public:
  struct EncodedRows {
    duckdb::unique_ptr<duckdb::PreparedBatchData> pages;
    std::vector<FieldMetrics> metrics;
  };

  ParquetWriter(const ParquetLayout& layout, storage::FileSystem& files, std::string location);

  /// Checks NOT NULL and does most of the work of writing. This alone may be called from several threads at once.
  EncodedRows Encode(Rows rows);
  void Append(const EncodedRows& rows);

  int64_t size() const;

  /// The result lacks only what the table's partitioning and sort order say of the file.
  iceberg::DataFile Close();

 private:
  const ParquetLayout& layout_;
  iceberg::DataFile description_;
  std::vector<FieldMetrics> metrics_;
  LentFile file_;
  duckdb::CopyFunctionFileStatistics report_;
  duckdb::unique_ptr<duckdb::GlobalFunctionData> state_;
};

}  // namespace varve::engine
