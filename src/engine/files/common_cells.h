#pragma once

// Reads numbers and dates as programs write them, many times faster than cell_text.h, and to the same values. Each
// function gives nothing for a cell that is spelled in any other way.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/datetime.h"

namespace varve::engine {

/// Takes the digits at `next` as further ones of `number`, and counts them. Too many make it wrap around.
inline size_t TakeDigits(std::string_view cell, size_t next, uint64_t& number) {
  const size_t first = next;
  for (; next < cell.size() && cell[next] >= '0' && cell[next] <= '9'; ++next) {
    number = (number * 10) + (cell[next] - '0');
  }
  return next - first;
}

inline std::optional<int64_t> ReadCommonInteger(std::string_view cell) {
  constexpr size_t kMostDigits = 18;
  const size_t first = cell.starts_with('-') ? 1 : 0;
  uint64_t number = 0;
  const size_t digits = TakeDigits(cell, first, number);
  if (first + digits != cell.size() || digits == 0 || digits > kMostDigits || (digits > 1 && cell[first] == '0')) {
    return std::nullopt;
  }
  return first > 0 ? -static_cast<int64_t>(number) : static_cast<int64_t>(number);
}

inline std::optional<double> ReadCommonDouble(std::string_view cell, char decimal_separator) {
  // With so few digits both numbers are exact, and so their quotient is rounded rightly.
  static constexpr std::array kPowers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  const size_t first = cell.starts_with('-') ? 1 : 0;
  uint64_t number = 0;
  const size_t whole = TakeDigits(cell, first, number);
  const size_t point = first + whole;
  const size_t fraction =
      point < cell.size() && cell[point] == decimal_separator ? TakeDigits(cell, point + 1, number) : 0;
  if (point + (fraction > 0 ? 1 + fraction : 0) != cell.size() || whole == 0 || whole + fraction > kPowers.size() ||
      (whole > 1 && cell[first] == '0')) {
    return std::nullopt;
  }
  const double magnitude = static_cast<double>(number) / kPowers[fraction];
  return first > 0 ? -magnitude : magnitude;
}

/// Days since 1970, from 2024-01-31.
inline std::optional<int64_t> ReadCommonDate(std::string_view cell) {
  uint64_t year = 0;
  uint64_t month = 0;
  uint64_t day = 0;
  if (cell.size() != 10 || cell[4] != '-' || cell[7] != '-' || TakeDigits(cell, 0, year) != 4 ||
      TakeDigits(cell, 5, month) != 2 || TakeDigits(cell, 8, day) != 2) {
    return std::nullopt;
  }
  return DaysIfValid(static_cast<int64_t>(year), static_cast<int64_t>(month), static_cast<int64_t>(day));
}

}  // namespace varve::engine
