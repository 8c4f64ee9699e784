#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "parquet/checksums.h"
#include "parquet/file_layout.h"
#include "parquet/file_writer.h"

namespace varve::parquet {

/// A row group that can go into another file as it is stored.
struct StoredGroup {
  /// Fails with kIcebergBadData if the bytes are not as they were written.
  RowGroup Read(std::shared_ptr<storage::ReadableFile> file) &&;

  uint64_t first_row = 0;
  /// Before compression.
  size_t bytes = 0;
  /// All but the pages, and their places in the file.
  RowGroup outline;
  std::vector<ChunkLayout> chunks;
  std::shared_ptr<const Checksums> checksums;
};

/// Those row groups of a file of `row_count` rows that are just as `format` would have them. There are none unless we
/// wrote the file, with checksums. Fails with kIcebergBadData.
std::vector<StoredGroup> FindStoredGroups(const FileFormat& format, const storage::ReadableFile& file,
                                          std::string_view location, int64_t row_count);

}  // namespace varve::parquet
