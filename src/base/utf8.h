#pragma once

// Measuring UTF-8 text in code points, as SQL and Iceberg do.

#include <cstdint>
#include <string_view>

namespace varve {

inline bool StartsCodePoint(char byte) { return (byte & 0xC0) != 0x80; }

int64_t CountCodePoints(std::string_view text);

/// The first `count` code points, or all of `text` if it has fewer.
std::string_view FirstCodePoints(std::string_view text, int64_t count);

}  // namespace varve
