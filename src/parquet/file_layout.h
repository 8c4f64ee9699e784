#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parquet/compression.h"
#include "parquet/file_schema.h"
#include "storage/file_system.h"

namespace varve::parquet {

/// The first and the last bytes of a file.
inline constexpr std::string_view kMagic = "PAR1";

/// How a leaf's values are stored.
struct LeafLayout {
  /// The top-level column that it is in.
  size_t column = 0;
  /// Below that, the place among its siblings of each group that it is in, and last its own.
  std::vector<size_t> members;
  PhysicalType type = PhysicalType::kBytes;
  /// The bytes of each value, if they are fixed and it is no boolean.
  size_t width = 0;
  unsigned max_definition = 0;
  unsigned max_repetition = 0;
  /// Whether it is a time or a timestamp that counts milliseconds.
  bool in_millis = false;
};

/// Where one leaf of one row group is.
struct ChunkLayout {
  Codec codec = Codec::kUncompressed;
  uint64_t start = 0;
  uint64_t size = 0;
  /// Before compression.
  uint64_t plain_size = 0;
  /// Whether its values are all plain or codes into a dictionary.
  bool has_simple_encodings = true;
  /// Of its offset index, which is empty if it has none.
  uint64_t index_start = 0;
  uint64_t index_size = 0;
};

struct PageLayout {
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t first_row = 0;
};

/// The data pages that a chunk's offset index lists. Fails with kIcebergBadData.
std::vector<PageLayout> ReadOffsetIndex(std::string_view index);

/// What a footer says of where the rows are.
struct FileLayout {
  struct Group {
    uint64_t row_count = 0;
    /// One for each leaf.
    std::vector<ChunkLayout> chunks;
  };

  /// Fails with kIcebergBadData.
  explicit FileLayout(const storage::ReadableFile& file);

  /// The place among the leaves of the one with this `column` and these `members`.
  std::optional<size_t> FindLeaf(size_t column, std::span<const size_t> members) const;

  size_t MemoryUsage() const;

  /// The schema's elements as they are stored, and their number.
  std::string schema;
  size_t schema_size = 0;
  std::vector<LeafLayout> leaves;
  std::vector<Group> groups;
  uint64_t row_count = 0;
};

}  // namespace varve::parquet
