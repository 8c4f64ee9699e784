#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/scan/decoded_column.h"
#include "engine/scan/page_decoder.h"
#include "engine/scan/parquet_reader.h"

namespace varve::engine {

/// Gives one thread the slices of one column of one row group, in order: from the cache, or else decoded on demand.
class ColumnSource {
 public:
  /// `readable` is the opened file, or null until a source needs it. Both must outlive this.
  ColumnSource(duckdb::ClientContext& client, const ParquetFile& file, std::shared_ptr<storage::ReadableFile>& readable,
               size_t row_group, const StoredColumn& column);

  /// Whether it can decode one slice without the others. If not, DuckDB's reader decodes the whole row group.
  static bool DecodesSlices(const ParquetFile& file, size_t row_group, const StoredColumn& column);

  static bool IsCached(const ParquetFile& file, size_t row_group, const StoredColumn& column, size_t slice);

  /// With `keep`, what it has to decode is cached.
  std::shared_ptr<const DecodedColumn> Get(size_t slice, bool keep);

 private:
  /// Null if the pages are not what the footer promised.
  std::shared_ptr<const DecodedColumn> DecodePages(size_t slice, size_t leaf);
  void Keep(size_t slice, const std::shared_ptr<const DecodedColumn>& decoded) const;

  duckdb::ClientContext& client_;
  const ParquetFile& file_;
  std::shared_ptr<storage::ReadableFile>& readable_;
  size_t row_group_;
  const StoredColumn& column_;
  std::unique_ptr<PageDecoder> pages_;
  /// All the slices, if DuckDB's reader has decoded them.
  DecodedColumns whole_;
};

}  // namespace varve::engine
