#pragma once

#include <duckdb.hpp>
#include <memory>
#include <span>
#include <vector>

#include "engine/scan/parquet_reader.h"

namespace varve::engine {

/// One column of one row group as the file has it, decoded. It holds no memory of a query's or a database's.
class DecodedColumn {
 public:
  /// The values of the row group's chunk of this number. They share this column's memory, and keep it alive.
  duckdb::Vector Chunk(size_t index) const;

  size_t bytes() const { return bytes_; }

 private:
  friend class ColumnBuilder;

  std::vector<duckdb::Vector> chunks_;
  size_t bytes_ = 0;
};

using DecodedColumns = std::vector<std::shared_ptr<const DecodedColumn>>;

/// These columns of the row group from the table's cache, with null for each that is not there.
DecodedColumns FindColumns(const ParquetFile& file, size_t row_group, std::span<const size_t> columns);

/// Decodes those that FindColumns did not find, and caches them.
void DecodeMissing(duckdb::ClientContext& client, const ParquetFile& file, size_t row_group,
                   std::span<const size_t> columns, DecodedColumns& found);

}  // namespace varve::engine
