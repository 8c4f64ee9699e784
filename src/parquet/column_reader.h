#pragma once

// Decodes the columns that most tables consist of: numbers and strings outside any list or map, plain or coded by a
// dictionary. It hands out values as the pages hold them, so that its caller need make just one pass over them.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parquet/file_layout.h"
#include "parquet/pages.h"
#include "parquet/runs.h"

namespace varve::parquet {

/// Values in the plain encoding.
struct PlainValues {
  size_t count = 0;
  /// All of them, but that booleans are spelled out as a byte each.
  std::string_view bytes;
  /// Of byte arrays: each of them, and the page that they lie in, which is never written again.
  std::span<const std::string_view> strings;
  std::shared_ptr<const std::string> page;
};

/// Some rows of a column. What it views lasts until the reader's next call.
struct ColumnPiece {
  size_t rows = 0;
  /// For each row, whether it has a value. Empty if all do.
  std::span<const uint8_t> defined;
  /// The values are either these places in the dictionary, all of which exist, or else `plain`.
  std::span<const uint32_t> codes;
  PlainValues plain;
};

/// Goes forwards through one leaf of one row group. Calls fail with kIcebergBadData if it is corrupt, and with
/// kNotSupported at a page that is encoded otherwise than the footer led CanRead to expect.
class ColumnReader {
 public:
  static constexpr size_t kMostRows = 2048;

  static bool CanRead(const LeafLayout& leaf, const ChunkLayout& chunk);

  /// The arguments must outlive the reader.
  ColumnReader(const storage::ReadableFile& file, const LeafLayout& leaf, const ChunkLayout& chunk);

  /// At least one row and at most `count`, from `row` on, which comes after those of earlier calls. Pages that hold
  /// only rows before it are not decompressed.
  const ColumnPiece& Read(uint64_t row, size_t count);

  /// Set once a piece has had codes.
  const PlainValues& dictionary() const { return dictionary_; }

 private:
  std::string_view Fetch(uint64_t offset, uint64_t size, uint64_t ahead);
  std::shared_ptr<const std::string> Decompressed(std::string_view stored, size_t size, bool is_compressed);
  void LoadDictionary(uint64_t offset);
  void LoadPageOf(uint64_t row);
  void Load(const PageHeader& header, std::string_view stored);
  size_t ReadLevels(size_t count);
  PlainValues TakePlain(std::string_view& bytes, size_t count, std::vector<std::string_view>& strings);
  void Advance(size_t count, bool keep);

  const storage::ReadableFile& file_;
  const LeafLayout& leaf_;
  const ChunkLayout& chunk_;

  /// Bytes of the chunk. Offsets count from its start.
  std::string window_;
  uint64_t window_offset_ = 0;
  uint64_t next_page_ = 0;

  std::optional<uint64_t> dictionary_offset_;
  PlainValues dictionary_;
  std::vector<std::string_view> dictionary_strings_;

  // The page at hand, and how far it has been read.
  std::shared_ptr<const std::string> page_;
  uint64_t first_row_ = 0;
  uint64_t end_row_ = 0;
  size_t next_slot_ = 0;
  size_t next_value_ = 0;
  std::string level_bytes_;
  RunReader levels_{{}, 0};
  /// Set if the page has codes, or booleans.
  std::optional<RunReader> codes_;
  bool is_coded_ = false;
  std::string_view unread_;

  ColumnPiece piece_;
  std::vector<uint32_t> numbers_;
  std::vector<uint8_t> defined_;
  std::vector<std::string_view> strings_;
  std::string booleans_;
};

}  // namespace varve::parquet
