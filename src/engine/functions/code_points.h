#pragma once

// SQL counts text in code points. All text inside the engine is valid UTF-8.

#include <cstdint>
#include <string>
#include <string_view>

namespace varve::engine {

inline bool StartsCodePoint(char byte) { return (byte & 0xC0) != 0x80; }

int64_t CountCodePoints(std::string_view text);

/// The first `count` code points, or all of `text` if it has fewer.
std::string_view FirstCodePoints(std::string_view text, int64_t count);

/// Removes the first code point of `text`, which is not empty, and returns it.
char32_t TakeCodePoint(std::string_view& text);

std::u32string ToCodePoints(std::string_view text);
std::u16string ToUtf16(std::string_view text);
void AppendCodePoint(std::string& out, char32_t code_point);

/// One code point at a time, so the length stays: `ß` is left as it is.
std::string ToUpper(std::string_view text);

/// `bytes` as text, with `replacement` for each sequence that is not UTF-8.
std::string ReplaceInvalidUtf8(std::string_view bytes, std::string_view replacement = "\uFFFD");

inline std::string_view WithoutTrailingSpaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace varve::engine
