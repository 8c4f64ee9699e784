#pragma once

// Numbers, dates and times as people and spreadsheets write them. Each function takes a trimmed cell.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/datetime.h"

namespace varve::engine {

/// Whether the cell is empty, or one of the usual marks for a missing number or date, such as NULL or N/A.
bool MarksNoValue(std::string_view cell);

std::optional<bool> ReadBoolean(std::string_view cell);

struct PlainNumber {
  /// With a decimal point and no grouping.
  std::string text;
  int whole_digits = 0;
  int fraction_digits = 0;
  /// It has neither an exponent nor a name, such as NaN.
  bool exact = true;
};

/// Thousands may be grouped by the other of point and comma, a space or an apostrophe. What starts with a needless zero
/// or a plus is a code or a telephone number, not a number.
std::optional<PlainNumber> ReadNumber(std::string_view cell, char decimal_separator);

/// A double holds every number with no more digits than this.
inline constexpr size_t kExactDoubleDigits = 15;

/// Whether a double holds this whole number, which is digits with an optional minus.
bool IsExactAsDouble(std::string_view integer);

/// Whether it is shaped like a telephone number or an IP address, which would pass for grouped thousands.
bool LooksLikeCode(std::string_view cell);

enum class DateOrder : uint8_t { kDayFirst, kMonthFirst };

struct WrittenMoment {
  /// In UTC if `zoned`.
  int64_t micros = 0;
  bool has_time = false;
  bool zoned = false;
  /// A year of two digits, taken to lie from 1969 to 2068.
  bool short_year = false;
};

/// A date, and perhaps a time and a zone. `order` matters only where slashes or hyphens part two leading numbers,
/// unless the user has stated it. Then it goes for dots too, and with any of them the year may have two digits.
std::optional<WrittenMoment> ReadMoment(std::string_view cell, DateOrder order, bool is_stated);

/// Microseconds since midnight.
std::optional<int64_t> ReadTimeOfDay(std::string_view cell);

}  // namespace varve::engine
