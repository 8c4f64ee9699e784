#include "engine/files/cell_text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "base/number_text.h"
#include "base/text.h"
#include "base/text_cursor.h"

namespace varve::engine {
namespace {

bool IsAnyOf(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return EqualsIgnoreCase(cell, word); });
}

/// Empty if there is none.
std::string_view GroupMarkAt(std::string_view rest, char decimal_separator) {
  for (const std::string_view mark : {decimal_separator == '.' ? "," : ".", " ", "'", "\u2019", "\u00A0", "\u202F"}) {
    if (rest.starts_with(mark)) {
      return mark;
    }
  }
  return "";
}

/// An English day of the week, and what parts it from the date.
void SkipWeekday(TextCursor& cursor) {
  const std::string_view word = cursor.rest().substr(0, cursor.rest().find_first_of(", "));
  for (const std::string_view day : {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}) {
    if (word.size() >= 3 && EqualsIgnoreCase(word, day.substr(0, word.size()))) {
      cursor.Next(word.size());
      cursor.Take(',');
      cursor.Take(' ');
    }
  }
}

/// An English month, whole or cut to at least three letters.
std::optional<int64_t> TakeMonthName(TextCursor& cursor) {
  static constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                               "may",       "june",     "july",     "august",
                                                               "september", "october",  "november", "december"};
  const std::string_view rest = cursor.rest();
  const size_t letters = std::ranges::find_if_not(rest, [](unsigned char c) { return std::isalpha(c); }) - rest.begin();
  for (size_t month = 0; letters >= 3 && month < kMonths.size(); ++month) {
    if (EqualsIgnoreCase(rest.substr(0, letters), kMonths[month].substr(0, letters))) {
      cursor.Next(letters);
      return month + 1;
    }
  }
  return std::nullopt;
}

std::optional<int64_t> TakeYear(TextCursor& cursor, bool may_be_short, WrittenMoment& moment) {
  constexpr int64_t kFirstShortYear = 69;
  if (const std::optional<int64_t> year = cursor.Number(4, 4); year || !may_be_short) {
    return year;
  }
  moment.short_year = true;
  return cursor.Number(2, 2).transform([](int64_t year) { return year + (year < kFirstShortYear ? 2000 : 1900); });
}

std::optional<int64_t> TakeDate(TextCursor& cursor, DateOrder order, bool is_stated, WrittenMoment& moment) {
  SkipWeekday(cursor);
  std::optional<int64_t> year = cursor.Number(4, 4);
  std::optional<int64_t> month = year ? std::nullopt : TakeMonthName(cursor);
  std::optional<int64_t> day = year || month ? std::nullopt : cursor.Number(1, 2);
  const std::string_view mark = cursor.Next(cursor.rest().starts_with(". ") ? 2 : 1);
  if (mark.empty() || !std::string_view("-/. ").contains(mark[0])) {
    return std::nullopt;
  }
  if (year) {  // 2024-01-31
    month = mark == " " ? std::nullopt : cursor.Number(1, 2);
    day = cursor.Take(mark) ? cursor.Number(1, 2) : std::nullopt;
  } else if (month) {  // Jan 31, 2024
    day = cursor.Number(1, 2);
    cursor.Take(',');
    year = cursor.Take(mark) || cursor.Take(' ') ? TakeYear(cursor, false, moment) : std::nullopt;
  } else if (month = TakeMonthName(cursor); month) {  // 31-Jan-2024
    year = cursor.Take(mark) || cursor.Take(' ') ? TakeYear(cursor, true, moment) : std::nullopt;
  } else if (mark != " ") {  // 31/01/2024, 01/31/2024 or 31.01.2024; but 1.2.24 is a version
    month = cursor.Number(1, 2);
    year = cursor.Take(mark) ? TakeYear(cursor, mark == "/" || is_stated, moment) : std::nullopt;
    if (order == DateOrder::kMonthFirst && (mark[0] != '.' || is_stated)) {
      day.swap(month);
    }
  }
  return year && month && day ? DaysIfValid(*year, *month, *day) : std::nullopt;
}

/// Refuses digits finer than a microsecond rather than drop them.
std::optional<int64_t> TakeTime(TextCursor& cursor) {
  std::optional<int64_t> hour = cursor.Number(1, 2);
  const std::optional<int64_t> minute = cursor.Take(':') ? cursor.Number(2, 2) : std::nullopt;
  const std::optional<int64_t> second = cursor.Take(':') ? cursor.Number(2, 2) : 0;
  const int64_t picos = cursor.Take('.') || cursor.Take(',') ? FractionToPicos(cursor.Digits()) : 0;
  if (!hour || !minute || !second || *minute > 59 || *second > 59 || picos % kPicosPerMicro != 0) {
    return std::nullopt;
  }
  if (const std::string_view half = Trim(cursor.rest().substr(0, 3)); *hour <= 12 && IsAnyOf(half, {"am", "pm"})) {
    hour = (*hour % 12) + (EqualsIgnoreCase(half, "pm") ? 12 : 0);
    cursor.Next(3);
  }
  if (*hour > 23) {
    return std::nullopt;
  }
  return (((*hour * 3600) + (*minute * 60) + *second) * kMicrosPerSecond) + (picos / kPicosPerMicro);
}

}  // namespace

bool MarksNoValue(std::string_view cell) { return IsAnyOf(cell, {"", "null", "na", "n/a", "#n/a", "\\N"}); }

std::optional<bool> ReadBoolean(std::string_view cell) {
  return IsAnyOf(cell, {"true", "false"}) ? std::optional(EqualsIgnoreCase(cell, "true")) : std::nullopt;
}

std::optional<PlainNumber> ReadNumber(std::string_view cell, char decimal_separator) {
  TextCursor cursor(cell);
  PlainNumber number{.text = cursor.Take('-') || cursor.Take("\u2212") ? "-" : ""};
  const std::string_view lead = cursor.Digits();
  if (lead.empty() && IsAnyOf(cursor.rest(), {"nan", "inf", "infinity"})) {
    return PlainNumber{.text = number.text + (EqualsIgnoreCase(cursor.rest(), "nan") ? "NaN" : "Infinity"),
                       .exact = false};
  }
  number.text += lead;
  number.whole_digits = static_cast<int>(lead.size());
  const std::string_view mark = GroupMarkAt(cursor.rest(), decimal_separator);
  while (!mark.empty() && !lead.empty() && lead.size() <= 3 && lead[0] != '0' && cursor.Take(mark)) {
    const std::string_view group = cursor.Digits();
    if (group.size() != 3) {
      return std::nullopt;
    }
    number.text += group;
    number.whole_digits += 3;
  }
  if (cursor.Take(decimal_separator)) {
    const std::string_view fraction = cursor.Digits();
    if (fraction.empty()) {
      return std::nullopt;
    }
    number.text.append(".").append(fraction);
    number.fraction_digits = static_cast<int>(fraction.size());
  }
  if (cursor.Take('e') || cursor.Take('E')) {
    // 12E3 is more often a code than a number: programs write a sign or a fraction.
    const bool has_sign = cursor.rest().starts_with('-') || cursor.rest().starts_with('+');
    number.text += cursor.TakeSign() ? "e-" : "e";
    const std::string_view exponent = cursor.Digits();
    if (exponent.empty() || (!has_sign && number.fraction_digits == 0)) {
      return std::nullopt;
    }
    number.text += exponent;
    number.exact = false;
    const double value = ParseDouble(number.text).value_or(NAN);
    if (!std::isfinite(value) || (value == 0 && number.text.find_first_of("123456789") < number.text.find('e'))) {
      return std::nullopt;
    }
  }
  const bool padded = lead.size() > 1 && lead[0] == '0';
  return cursor.AtEnd() && !padded && number.whole_digits + number.fraction_digits > 0 ? std::optional(number)
                                                                                       : std::nullopt;
}

bool IsExactAsDouble(std::string_view integer) {
  return integer.size() <= kExactDoubleDigits || fmt::format("{:.0f}", ParseDouble(integer).value_or(0)) == integer;
}

bool LooksLikeCode(std::string_view cell) {
  constexpr int64_t kMostInAddress = 255;
  TextCursor cursor(cell);
  const char mark = cell.contains('.') ? '.' : ' ';
  int parts = 0;
  do {
    const std::optional<int64_t> part = cursor.Number(mark == '.' ? 1 : 3, 3);
    if (!part || (mark == '.' && *part > kMostInAddress)) {
      return false;
    }
    ++parts;
  } while (cursor.Take(mark));
  return cursor.AtEnd() && parts == (mark == '.' ? 4 : 3);
}

std::optional<WrittenMoment> ReadMoment(std::string_view cell, DateOrder order, bool is_stated) {
  TextCursor cursor(cell);
  WrittenMoment moment;
  const std::optional<int64_t> days = TakeDate(cursor, order, is_stated, moment);
  moment.has_time = cursor.Take('T') || cursor.Take(' ') || cursor.Take(", ");
  const std::optional<int64_t> time = moment.has_time ? TakeTime(cursor) : 0;
  if (!days || !time) {
    return std::nullopt;
  }
  moment.micros = (*days * kMicrosPerDay) + *time;
  if (cursor.AtEnd()) {
    return moment;
  }
  const std::optional<TimeZone> zone = moment.has_time ? TimeZone::Find(Trim(cursor.rest())) : std::nullopt;
  if (!zone) {
    return std::nullopt;
  }
  const Moment local = Moment::FromMicros(moment.micros);
  moment.micros = Moment::FromLocal(local.seconds, local.picos, *zone).ToMicros();
  moment.zoned = true;
  return moment;
}

std::optional<int64_t> ReadTimeOfDay(std::string_view cell) {
  TextCursor cursor(cell);
  const std::optional<int64_t> time = TakeTime(cursor);
  // 3:45 alone may be a duration or a score.
  return cursor.AtEnd() && std::ranges::count(cell, ':') == 2 ? time : std::nullopt;
}

}  // namespace varve::engine
