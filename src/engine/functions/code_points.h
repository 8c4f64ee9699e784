#pragma once

// SQL counts text in code points. All text inside the engine is valid UTF-8.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/utf8.h"

namespace varve::engine {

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
