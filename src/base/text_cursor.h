#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace varve {

/// Reads a short text from left to right. A read that does not match consumes nothing.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool AtEnd() const { return rest_.empty(); }

  bool Take(char c) { return rest_.starts_with(c) && !Next(1).empty(); }
  bool Take(std::string_view text) { return rest_.starts_with(text) && Next(text.size()) == text; }

  /// Takes any `+` or `-`, and tells whether it was a `-`.
  bool TakeSign() { return !Take('+') && Take('-'); }

  /// The next `count` bytes, or all that are left.
  std::string_view Next(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view Digits() { return Next(CountDigits()); }

  /// A number of at least `fewest` digits, of which it takes at most `most`, up to 18.
  std::optional<int64_t> Number(size_t fewest, size_t most) {
    const size_t count = std::min(CountDigits(), most);
    if (count < fewest) {
      return std::nullopt;
    }
    int64_t value = 0;
    for (const char digit : Next(count)) {
      value = (value * 10) + (digit - '0');
    }
    return value;
  }

 private:
  size_t CountDigits() const {
    size_t count = 0;
    while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') {
      ++count;
    }
    return count;
  }

  std::string_view rest_;
};

}  // namespace varve
