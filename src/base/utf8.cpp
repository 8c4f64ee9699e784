#include "base/utf8.h"

#include <algorithm>

namespace varve {

int64_t CountCodePoints(std::string_view text) { return std::ranges::count_if(text, StartsCodePoint); }

std::string_view FirstCodePoints(std::string_view text, int64_t count) {
  if (count >= std::ssize(text)) {
    return text;
  }
  size_t end = 0;
  while (end < text.size() && (!StartsCodePoint(text[end]) || count-- > 0)) {
    ++end;
  }
  return text.substr(0, end);
}

}  // namespace varve
