#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "iceberg/data_file.h"
#include "parquet/checksums.h"
#include "parquet/file_format.h"
#include "storage/file_system.h"

/// Writes Parquet files as Iceberg lays them out. DuckDB reads them, but its own writer lacks the type `fixed`,
/// required fields inside others and decimals of the specification's lengths.
namespace varve::parquet {

struct RowGroup {
  int64_t row_count = 0;
  /// One for each leaf.
  std::vector<EncodedColumn> columns;
};

/// Writes one file. Destroying it before Close removes the file.
class FileWriter {
 public:
  /// `format` must outlive this.
  FileWriter(const FileFormat& format, storage::FileSystem& files, std::string location);

  void Append(const RowGroup& group);

  int64_t size() const { return description_.file_size; }

  /// The result lacks only what the table's partitioning and sort order say of the file.
  iceberg::DataFile Close();

 private:
  void Write(std::string_view bytes);

  const FileFormat& format_;
  iceberg::DataFile description_;
  std::unique_ptr<storage::WritableFile> file_;
  /// Small pieces, which wait to be written together.
  std::string pending_;
  ChecksumWriter checksums_;
  /// The footer's account of them.
  std::string row_groups_;
  std::vector<ValueSummary> summaries_;
  std::vector<int64_t> column_sizes_;
};

}  // namespace varve::parquet
