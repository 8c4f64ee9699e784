#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/value.h"
#include "iceberg/theta_sketch.h"
#include "parquet/bloom_filter.h"
#include "parquet/compression.h"
#include "parquet/file_schema.h"

namespace varve::parquet {

/// What is known of the values of a leaf in a row group or a file.
struct ValueSummary {
  void Merge(const ValueSummary& other);

  /// Each value, NULL and empty list takes one slot.
  int64_t slots = 0;
  int64_t nulls = 0;
  int64_t nans = 0;
  /// Never NaN; NULL if there is no other value.
  Value least;
  Value greatest;
};

/// The numbers are Parquet's.
enum Encoding : uint8_t { kPlain = 0, kRuns = 3, kDictionaryCodes = 8 };
enum PageType : uint8_t { kDataPage = 0, kDictionaryPage = 2 };

/// Appends a page of `count` slots or entries with its header, and returns the bytes that both take uncompressed.
size_t AppendPage(PageType type, std::string_view page, size_t count, Encoding encoding, const Compression& compression,
                  std::string& output);

/// Where a data page starts among a column's pages, and its first row.
struct PageStart {
  int64_t offset = 0;
  int64_t row = 0;
};

/// One leaf of one row group.
struct EncodedColumn {
  std::string pages;
  /// The bytes at the start of `pages` that hold the dictionary, if there is one.
  int64_t dictionary_size = 0;
  int64_t uncompressed_size = 0;
  std::vector<PageStart> data_pages;
  ValueSummary summary;
  /// Empty if there is none.
  std::string bloom_filter;
};

/// Some whole rows of one leaf, in Parquet's model of nesting.
struct ColumnBatch {
  /// A level for each slot. There are no repetitions outside a list or a map.
  std::span<const uint8_t> definitions;
  std::span<const uint8_t> repetitions;
  /// Those that are not NULL, in the leaf's physical type. Booleans are the int32_t 0 and 1.
  std::variant<std::span<const int32_t>, std::span<const int64_t>, std::span<const float>, std::span<const double>,
               std::span<const std::string_view>>
      values;
};

struct EncoderSettings {
  /// A page ends with the batch that brings it to either of these. To read one row costs a page of each column.
  size_t page_bytes = size_t{32} << 10;
  size_t page_slots = size_t{16} << 10;
  /// A dictionary that grows past this is given up.
  size_t dictionary_bytes = size_t{1} << 20;
  std::optional<BloomSettings> bloom;
  /// If set, it is given the values of all the encoders that have these settings.
  std::shared_ptr<iceberg::ThetaSketch> sketch;
};

/// Makes the pages of one leaf of one row group: with a dictionary if its values repeat enough, else plain. Every
/// reader knows those two encodings.
class ColumnEncoder {
 public:
  /// `leaf` and `settings` must outlive the encoder.
  static std::unique_ptr<ColumnEncoder> Make(const Leaf& leaf, const EncoderSettings& settings, size_t row_count);

  virtual ~ColumnEncoder() = default;

  virtual void Add(const ColumnBatch& batch) = 0;
  virtual EncodedColumn Finish(const Compression& compression) = 0;
};

}  // namespace varve::parquet
