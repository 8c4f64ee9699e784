#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "parquet/compression.h"

namespace varve::parquet {

/// Compresses one column's pages, and spares Zstandard's search where that has lately gained nothing.
///
/// Packed codes and random bytes do not shrink, and in scattered 64-bit integers the search finds only that their high
/// bytes are alike. A simple frame says as much, at the speed of a copy. Pages are compressed both
/// ways now and then, to see whether that still holds.
class PageCompressor {
 public:
  explicit PageCompressor(Compression compression) : compression_(compression) {}

  /// Replaces what `output` holds. The page ends with `long_count` plain 64-bit integers.
  void Compress(std::string_view page, size_t long_count, std::string& output);

 private:
  Compression compression_;
  /// What the latest trial found, for how many pages, and how many of those are left.
  bool search_pays_ = true;
  size_t low_bytes_ = 0;
  size_t period_ = 0;
  size_t pages_left_ = 0;
};

}  // namespace varve::parquet
