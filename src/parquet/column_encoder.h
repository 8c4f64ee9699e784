#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "iceberg/theta_sketch.h"
#include "parquet/bloom_filter.h"
#include "parquet/column_batch.h"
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
  /// If not, these two are only bounds.
  bool is_exact = true;
};

/// The numbers are Parquet's.
enum Encoding : uint8_t { kPlain = 0, kRuns = 3, kDictionaryCodes = 8 };
enum PageType : uint8_t { kDataPage = 0, kDictionaryPage = 2 };

/// Appends a page of `count` slots or entries, and returns the size of the header that it puts before the `stored`
/// bytes.
size_t AppendPage(PageType type, std::string_view stored, size_t plain_size, size_t count, Encoding encoding,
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

/// Makes the pages of one leaf, for one row group after another: with a dictionary if its values repeat enough, else
/// plain. Every reader knows those two encodings.
class ColumnEncoder {
 public:
  /// `leaf` and `settings` must outlive the encoder.
  static std::unique_ptr<ColumnEncoder> Make(const Leaf& leaf, const EncoderSettings& settings,
                                             Compression compression);

  virtual ~ColumnEncoder() = default;

  /// Starts a row group of about `row_count` rows, or fewer.
  virtual void Start(size_t row_count) = 0;
  /// Returns about the bytes that the batch would take before encoding.
  virtual size_t Add(ColumnBatch batch) = 0;
  virtual EncodedColumn Finish() = 0;
};

}  // namespace varve::parquet
