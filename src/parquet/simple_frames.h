#pragma once

// Standard Zstandard frames that take no search to write and no entropy decoding to read. They hold bytes as they are,
// and then 64-bit integers without the high bytes that all of them share.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace varve::parquet {

/// Replaces what `output` holds. The page is not empty, and ends with `long_count` integers. Returns how many bytes are
/// kept of each, or zero if they are kept whole.
size_t WriteSimpleFrame(std::string_view page, size_t long_count, std::string& output);

/// False unless it is such a frame, and fills the page. Any Zstandard decoder gives the same bytes, more slowly.
bool ReadSimpleFrame(std::string_view frame, std::span<char> page);

}  // namespace varve::parquet
