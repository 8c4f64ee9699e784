#include "engine/functions/scalar/date_pattern.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"

namespace varve::engine {
namespace {

using Element = DatePattern::Element;
using Field = DatePattern::Field;
using Form = DatePattern::Form;
using enum DatePattern::Field;
using enum DatePattern::Form;

constexpr size_t kShortNameLength = 3;
constexpr int kMostYearDigits = 9;

struct Range {
  std::string_view name;
  int64_t low;
  int64_t high;
};

constexpr std::array<Range, 18> kRanges{{{"era", 0, 1},
                                         {"century", 0, 2900},
                                         {"year", 1, 290'000},
                                         {"year", -290'000, 290'000},
                                         {"year", -290'000, 290'000},
                                         {"month", 1, 12},
                                         {"week", 1, 53},
                                         {"day of the year", 1, 366},
                                         {"day of the month", 1, 31},
                                         {"day of the week", 1, 7},
                                         {"half of the day", 0, 1},
                                         {"hour", 0, 23},
                                         {"hour", 1, 24},
                                         {"hour", 0, 11},
                                         {"hour", 1, 12},
                                         {"minute", 0, 59},
                                         {"second", 0, 59},
                                         {"millisecond", 0, 999}}};

const Range& RangeOf(Field field) { return kRanges[std::to_underlying(field)]; }

/// The names of a field's values, from its lowest.
std::span<const std::string_view> NamesOf(Field field) {
  static constexpr std::array<std::string_view, 12> kMonths{"January",   "February", "March",    "April",
                                                            "May",       "June",     "July",     "August",
                                                            "September", "October",  "November", "December"};
  static constexpr std::array<std::string_view, 7> kDays{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                         "Friday", "Saturday", "Sunday"};
  static constexpr std::array<std::string_view, 2> kEras{"BC", "AD"};
  static constexpr std::array<std::string_view, 2> kHalves{"AM", "PM"};
  switch (field) {
    case kMonth:
      return kMonths;
    case kDayOfWeek:
      return kDays;
    case kEra:
      return kEras;
    default:
      return kHalves;
  }
}

bool IsYear(Field field) { return field >= kYearOfEra && field <= kWeekYear; }

/// A local time, whose fields can be read and set.
struct Reading {
  int64_t days = 0;
  int64_t millis = 0;

  int64_t Get(Field field) const {
    const int64_t hour = millis / 3'600'000;
    switch (field) {
      case kEra:
        return Get(kYear) > 0 ? 1 : 0;
      case kCentury:
        return std::abs(Get(kYear)) / 100;
      case kYearOfEra:
        return Get(kYear) > 0 ? Get(kYear) : 1 - Get(kYear);
      case kYear:
        return CivilFromDays(days).year;
      case kWeekYear:
        return IsoWeekOf(days).year;
      case kMonth:
        return CivilFromDays(days).month;
      case kWeek:
        return IsoWeekOf(days).week;
      case kDayOfYear:
        return DayOfYear(days);
      case kDayOfMonth:
        return CivilFromDays(days).day;
      case kDayOfWeek:
        return DayOfWeek(days);
      case kHalfOfDay:
        return hour / 12;
      case kHour:
        return hour;
      case kHourFromOne:
        return ((hour + 23) % 24) + 1;
      case kHourOfHalf:
        return hour % 12;
      case kHourOfHalfFromOne:
        return ((hour + 11) % 12) + 1;
      case kMinute:
        return millis / 60'000 % 60;
      case kSecond:
        return millis / 1000 % 60;
      case kMillisecond:
        return millis % 1000;
    }
    std::unreachable();
  }

  /// Moves to the start of that year, month, hour and so on, within the larger units that are already set.
  void Set(Field field, int64_t value) {
    switch (field) {
      case kEra:
        return Set(kYear, value == 1 ? 1970 : -1969);
      case kCentury:
        return Set(kYear, value * 100);
      case kYearOfEra:
        return Set(kYear, Get(kEra) == 1 ? value : 1 - value);
      case kYear:
        days = DaysFromCivil({value, 1, 1});
        return;
      case kWeekYear:
        days = MondayOf({value, 1});
        return;
      case kMonth:
        days = DaysFromCivil({Get(kYear), static_cast<int>(value), 1});
        return;
      case kWeek:
        days = MondayOf({Get(kWeekYear), static_cast<int>(value)});
        return;
      case kDayOfYear:
      case kDayOfMonth:
      case kDayOfWeek:
        days += value - Get(field);
        return;
      case kHalfOfDay:
        return Set(kHour, value * 12);
      case kHour:
      case kHourFromOne:
        millis = value % 24 * 3'600'000;
        return;
      case kHourOfHalf:
      case kHourOfHalfFromOne:
        return Set(kHour, (Get(kHalfOfDay) * 12) + (value % 12));
      case kMinute:
        millis += (value - Get(field)) * 60'000;
        return;
      case kSecond:
        millis += (value - Get(field)) * 1000;
        return;
      case kMillisecond:
        millis += value - Get(field);
        return;
    }
  }
};

Element JodaElement(char letter, int count) {
  // The letters of the fields, in their order.
  constexpr std::string_view kLetters = "GCYyxMwDdeaHkKhmsS";
  switch (letter) {
    case 'G':
    case 'a':
      return {kName, static_cast<Field>(kLetters.find(letter))};
    case 'E':
      return {count > 3 ? kName : kShortName, kDayOfWeek};
    case 'S':
      return {kFraction, kMillisecond, count, count};
    case 'z':
      return {count > 3 ? kZoneName : kZoneAbbreviation};
    case 'Z':
      return {count == 1 ? kOffset : (count == 2 ? kOffsetWithColon : kZoneId)};
    default:
      break;
  }
  if (!kLetters.contains(letter)) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Illegal pattern component: {}. Put text between single quotes", letter);
  }
  const auto field = static_cast<Field>(kLetters.find(letter));
  if (IsYear(field)) {
    return {count == 2 ? kTwoDigitYear : kNumber, field, count, kMostYearDigits};
  }
  if (field == kMonth && count > 2) {
    return {count > 3 ? kName : kShortName, kMonth};
  }
  const bool has_one_digit = field == kDayOfWeek || field == kCentury;
  return {kNumber, field, count, std::max(count, field == kDayOfYear ? 3 : (has_one_digit ? 1 : 2))};
}

/// What follows an opening quote, up to the closing one. Two quotes stand for one.
std::string TakeQuoted(TextCursor& cursor) {
  if (cursor.Take('\'')) {
    return "'";
  }
  std::string text;
  while (!cursor.AtEnd()) {
    if (cursor.Take("''")) {
      text += '\'';
    } else if (cursor.Take('\'')) {
      break;
    } else {
      text += cursor.Next(1);
    }
  }
  return text;
}

/// The zone database agrees with Java on the abbreviations that are made of letters and still in use.
std::optional<std::string> AbbreviationOf(const Moment& moment) {
  using std::chrono::sys_days;
  const auto* rules = std::chrono::locate_zone(moment.zone.name());
  std::string abbreviation = rules->get_info(std::chrono::sys_seconds(std::chrono::seconds(moment.seconds))).abbrev;
  for (const int month : {1, 7}) {
    if (std::isalpha(abbreviation[0]) != 0 &&
        abbreviation == rules->get_info(sys_days(std::chrono::year(2020) / month / 1)).abbrev) {
      return abbreviation;
    }
  }
  return std::nullopt;
}

void AppendZone(Form form, const Moment& moment, std::string& out) {
  const std::string name = moment.zone.name();
  if (form == kOffset || form == kOffsetWithColon) {
    AppendOffset(out, moment.zone.OffsetAt(moment.seconds) / 60);
    if (form == kOffset) {
      out.erase(out.size() - 3, 1);
    }
  } else if (form == kZoneId || name.starts_with('+') || name.starts_with('-')) {
    out += name;
  } else if (moment.zone == TimeZone()) {
    out += form == kZoneName ? "Coordinated Universal Time" : name;
  } else if (const auto abbreviation = form == kZoneAbbreviation ? AbbreviationOf(moment) : std::nullopt) {
    out += *abbreviation;
  } else {
    Fail(ErrorKind::kNotSupported, "This name of the time zone {} is not supported. Write its id or its offset", name);
  }
}

bool TakeIgnoringCase(TextCursor& cursor, std::string_view text) {
  return EqualsIgnoreCase(cursor.rest().substr(0, text.size()), text) && !cursor.Next(text.size()).empty();
}

std::optional<TimeZone> TakeZone(TextCursor& cursor, Form form) {
  if (form == kOffset || form == kOffsetWithColon) {
    return TakeOffset(cursor);
  }
  if (form == kZoneId) {
    constexpr size_t kLongestId = 40;
    const bool is_offset = cursor.rest().starts_with('+') || cursor.rest().starts_with('-');
    for (size_t length = std::min(kLongestId, cursor.rest().size()); length > 0 && !is_offset; --length) {
      if (const auto zone = TimeZone::Find(cursor.rest().substr(0, length))) {
        cursor.Next(length);
        return zone;
      }
    }
    return std::nullopt;
  }
  static constexpr std::array<std::array<std::string_view, 3>, 6> kAbbreviations{
      {{"UTC", "UT", "UTC"},
       {"GMT", "GMT", "UTC"},
       {"EST", "EDT", "America/New_York"},
       {"CST", "CDT", "America/Chicago"},
       {"MST", "MDT", "America/Denver"},
       {"PST", "PDT", "America/Los_Angeles"}}};
  for (const auto& [winter, summer, zone] : kAbbreviations) {
    if (form == kZoneAbbreviation && (cursor.Take(winter) || cursor.Take(summer))) {
      return TimeZone::Find(zone);
    }
  }
  return std::nullopt;
}

std::optional<int64_t> TakeName(TextCursor& cursor, Field field) {
  int64_t value = RangeOf(field).low;
  for (const std::string_view name : NamesOf(field)) {
    if (TakeIgnoringCase(cursor, name) || TakeIgnoringCase(cursor, name.substr(0, kShortNameLength))) {
      return value;
    }
    ++value;
  }
  return std::nullopt;
}

std::optional<int64_t> TakeField(TextCursor& cursor, const Element& element, int64_t first_short_year) {
  constexpr int kMostDigits = 18;
  if (element.form == kName || element.form == kShortName) {
    return TakeName(cursor, element.field);
  }
  const std::string_view start = cursor.rest();
  const bool is_signed = element.field == kYear || element.field == kWeekYear;
  const bool negative = is_signed && cursor.TakeSign();
  const auto number = cursor.Number(1, std::min(element.most_digits, kMostDigits));
  if (!number) {
    return std::nullopt;
  }
  const std::string_view taken = start.substr(0, start.size() - cursor.rest().size());
  if (element.form == kFraction) {
    return FractionToPicos(taken) / kPicosPerMilli;
  }
  if (element.form == kTwoDigitYear && taken.size() == 2 && taken[0] >= '0') {
    return first_short_year + FloorMod(*number - first_short_year, 100);
  }
  if (element.form == kTwoDigitYear && element.most_digits == 2) {
    return std::nullopt;
  }
  return negative ? -*number : *number;
}

using FieldValues = std::array<std::optional<int64_t>, kRanges.size()>;

/// A week or a weekday may have led out of the year or month that was read. Joda-Time then sets each field once more,
/// this time keeping the finer ones.
void SettleWeeks(const FieldValues& values, Reading& reading) {
  for (const Field field : {kYear, kMonth, kWeek, kDayOfYear, kDayOfMonth, kDayOfWeek}) {
    const int64_t step = values[std::to_underlying(field)].value_or(reading.Get(field)) - reading.Get(field);
    if (field <= kMonth) {
      reading.days = AddMonths(reading.days, step * (field == kYear ? 12 : 1));
    } else {
      reading.days += step * (field == kWeek ? 7 : 1);
    }
    if (field == kWeek && values[std::to_underlying(kWeek)]) {
      reading.Set(kDayOfWeek, 1);
    }
  }
}

Reading Assemble(FieldValues values, std::string_view text) {
  Reading reading;
  const auto coarsest =
      static_cast<Field>(std::ranges::find_if(values, [](const auto& v) { return v.has_value(); }) - values.begin());
  if (coarsest >= kMonth && coarsest <= kDayOfWeek) {
    values[std::to_underlying(kYear)] = 2000;  // A day without a year lies in a leap year.
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) {
      continue;
    }
    const auto field = static_cast<Field>(i);
    const bool in_range = *values[i] >= kRanges[i].low && *values[i] <= kRanges[i].high;
    if (in_range) {
      reading.Set(field, *values[i]);
    }
    if (!in_range || reading.Get(field) != *values[i]) {
      Fail(ErrorKind::kInvalidFunctionArgument, "Cannot parse '{}': {} is not a valid {}", text, *values[i],
           kRanges[i].name);
    }
  }
  if (values[std::to_underlying(kWeek)] || values[std::to_underlying(kDayOfWeek)]) {
    SettleWeeks(values, reading);
  }
  return reading;
}

}  // namespace

DatePattern DatePattern::MySql(std::string_view pattern) {
  DatePattern compiled;
  compiled.source_ = pattern;
  compiled.AddMySql(pattern);
  if (compiled.elements_.empty()) {
    Fail(ErrorKind::kInvalidFunctionArgument, "The date pattern is empty");
  }
  return compiled;
}

void DatePattern::AddMySql(std::string_view pattern) {
  static const std::array<std::pair<char, Element>, 22> kSpecifiers{{
      {'a', {kShortName, kDayOfWeek}},
      {'b', {kShortName, kMonth}},
      {'c', {kNumber, kMonth, 1}},
      {'d', {kNumber, kDayOfMonth, 2}},
      {'e', {kNumber, kDayOfMonth, 1}},
      {'f', {kFraction, kMillisecond, 6, 9}},
      {'H', {kNumber, kHour, 2}},
      {'h', {kNumber, kHourOfHalfFromOne, 2}},
      {'I', {kNumber, kHourOfHalfFromOne, 2}},
      {'i', {kNumber, kMinute, 2}},
      {'j', {kNumber, kDayOfYear, 3, 3}},
      {'k', {kNumber, kHour, 1}},
      {'l', {kNumber, kHourOfHalfFromOne, 1}},
      {'M', {kName, kMonth}},
      {'m', {kNumber, kMonth, 2}},
      {'p', {kName, kHalfOfDay}},
      {'s', {kNumber, kSecond, 2}},
      {'v', {kNumber, kWeek, 2}},
      {'W', {kName, kDayOfWeek}},
      {'x', {kNumber, kWeekYear, 4, 4}},
      {'Y', {kNumber, kYear, 4, 4}},
      {'y', {kTwoDigitYear, kYear, 2}},
  }};
  for (TextCursor cursor(pattern); !cursor.AtEnd();) {
    if (!cursor.Take('%')) {
      elements_.push_back({.literal = std::string(cursor.Next(cursor.rest().find('%')))});
      continue;
    }
    for (const char letter : cursor.Next(1)) {
      const auto* specifier = std::ranges::find(kSpecifiers, letter, &std::pair<char, Element>::first);
      if (specifier != kSpecifiers.end()) {
        elements_.push_back(specifier->second);
      } else if (letter == 'r' || letter == 'S' || letter == 'T') {
        AddMySql(letter == 'r' ? "%h:%i:%s %p" : (letter == 'S' ? "%s" : "%H:%i:%s"));
      } else if (std::string_view("DUuVwX").contains(letter)) {
        Fail(ErrorKind::kInvalidFunctionArgument, "%{} not supported in date format string", letter);
      } else {
        elements_.push_back({.literal = {letter}});
      }
    }
  }
}

DatePattern DatePattern::Joda(std::string_view pattern, int64_t this_year) {
  if (pattern.empty()) {
    Fail(ErrorKind::kInvalidFunctionArgument, "The date pattern is empty");
  }
  DatePattern compiled;
  compiled.source_ = pattern;
  compiled.first_short_year_ = this_year - 80;
  std::vector<Element>& elements = compiled.elements_;
  for (TextCursor cursor(pattern); !cursor.AtEnd();) {
    const char first = cursor.rest().front();
    if (cursor.Take('\'')) {
      elements.push_back({.literal = TakeQuoted(cursor)});
    } else if (std::isalpha(static_cast<unsigned char>(first)) == 0) {
      elements.push_back({.literal = std::string(cursor.Next(1))});
    } else {
      Element element =
          JodaElement(first, static_cast<int>(cursor.Next(cursor.rest().find_first_not_of(first)).size()));
      // A year that runs into another number must leave that its digits.
      if (element.form <= kFraction && !elements.empty() && IsYear(elements.back().field)) {
        elements.back().most_digits = elements.back().width;
      }
      elements.push_back(std::move(element));
    }
  }
  return compiled;
}

bool DatePattern::ShowsZone() const {
  return std::ranges::any_of(elements_, [](const Element& element) { return element.form >= kOffset; });
}

void DatePattern::Format(Moment moment, std::string& out) const {
  const int64_t local = moment.LocalSeconds();
  const Reading reading{FloorDiv(local, kSecondsPerDay),
                        (FloorMod(local, kSecondsPerDay) * 1000) + (moment.picos / kPicosPerMilli)};
  for (const Element& element : elements_) {
    if (element.form == kLiteral) {
      out += element.literal;
      continue;
    }
    const int64_t value = reading.Get(element.field);
    if (element.form == kNumber) {
      out += value < 0 ? "-" : "";
      AppendPadded(out, std::abs(value), element.width);
    } else if (element.form == kTwoDigitYear) {
      AppendPadded(out, std::abs(value) % 100, 2);
    } else if (element.form == kFraction) {
      AppendPadded(out, value, 3);
      out.resize(out.size() - 3 + element.width, '0');
    } else if (element.form == kName || element.form == kShortName) {
      const std::string_view name = NamesOf(element.field)[value - RangeOf(element.field).low];
      out += element.form == kName ? name : name.substr(0, kShortNameLength);
    } else {
      AppendZone(element.form, moment, out);
    }
  }
}

ParsedMoment DatePattern::Parse(std::string_view text) const {
  TextCursor cursor(text);
  FieldValues values;
  std::optional<TimeZone> zone;
  const auto take = [&](const Element& element) {
    if (element.form == kLiteral) {
      return TakeIgnoringCase(cursor, element.literal);
    }
    if (element.form >= kOffset) {
      const auto taken = TakeZone(cursor, element.form);
      // An offset outranks a zone's name.
      zone = zone && element.form >= kZoneId ? zone : taken;
      return taken.has_value();
    }
    auto& value = values[std::to_underlying(element.field)];
    value = TakeField(cursor, element, first_short_year_);
    return value.has_value();
  };
  if (!std::ranges::all_of(elements_, take) || !cursor.AtEnd()) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Cannot parse '{}' with the format '{}': {}", text, source_,
         cursor.AtEnd() ? "it is too short" : fmt::format("it is malformed at '{}'", cursor.rest()));
  }
  const Reading reading = Assemble(values, text);
  return {Moment::FromMillis((reading.days * kMillisPerDay) + reading.millis), 3, zone};
}

void AppendIsoOffset(std::string& out, const Moment& moment) {
  const int offset = moment.zone.OffsetAt(moment.seconds);
  const int size = std::abs(offset);
  out += offset == 0 ? "Z" : fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+', size / 3600, size / 60 % 60);
  if (size % 60 != 0) {
    out += fmt::format(":{:02}", size % 60);
  }
}

std::optional<TimeZone> TakeOffset(TextCursor& cursor) {
  if (TakeIgnoringCase(cursor, "Z")) {
    return TimeZone();
  }
  const bool negative = cursor.Take('-');
  const auto hours = negative || cursor.Take('+') ? cursor.Number(2, 2) : std::nullopt;
  const auto minutes = cursor.Take(':') ? cursor.Number(2, 2) : cursor.Number(2, 2).value_or(0);
  cursor.Take(":00");
  if (!hours || !minutes || *minutes > 59) {
    return std::nullopt;
  }
  return TimeZone::FromOffset((negative ? -1 : 1) * (*hours * 60 + *minutes));
}

}  // namespace varve::engine
