#include "base/datetime.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "base/text_cursor.h"

namespace varve {
namespace {

// The conversions count in eras of 400 years, each starting on a 1 March, so that leap days come last. <chrono> has
// the same calendar, but its years end at 32767.
constexpr int64_t kDaysPerEra = 146'097;
constexpr int64_t kEpochSinceFirstEra = 719'468;

constexpr int kZoneBits = 16;

int64_t PicosPerDigit(int precision) { return static_cast<int64_t>(kPowersOfTen[kMaxTimePrecision - precision]); }

void RequireInRange(const Moment& moment) {
  if (!moment.InRange()) [[unlikely]] {
    Fail(ErrorKind::kInvalidFunctionArgument, "Timestamp is out of range: it is over 292,000 years from 1970");
  }
}

/// The two digits of a number below 100.
void PutPair(char* at, unsigned number) {
  at[0] = static_cast<char>('0' + (number / 10));
  at[1] = static_cast<char>('0' + (number % 10));
}

void AppendClock(std::string& out, unsigned second_of_day) {
  char text[] = "hh:mm:ss";
  PutPair(&text[0], second_of_day / 3600);
  PutPair(&text[3], second_of_day / 60 % 60);
  PutPair(&text[6], second_of_day % 60);
  out.append(text, sizeof text - 1);
}

std::optional<int64_t> TakeDate(TextCursor& cursor, size_t fewest_year_digits) {
  const bool negative = cursor.TakeSign();
  const auto year = cursor.Number(fewest_year_digits, 9);
  const auto month = cursor.Take('-') ? cursor.Number(1, 2) : std::nullopt;
  const auto day = cursor.Take('-') ? cursor.Number(1, 2) : std::nullopt;
  return year && month && day ? DaysIfValid(negative ? -*year : *year, *month, *day) : std::nullopt;
}

std::optional<ParsedMoment> TakeClock(TextCursor& cursor) {
  const auto hour = cursor.Number(1, 2);
  const auto minute = cursor.Take(':') ? cursor.Number(1, 2) : std::nullopt;
  std::optional<int64_t> second = 0;
  std::string_view fraction;
  if (cursor.Take(':')) {
    second = cursor.Number(1, 2);
    if (cursor.Take('.')) {
      fraction = cursor.Digits();
      if (fraction.empty()) {
        return std::nullopt;
      }
    }
  }
  if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 59) {
    return std::nullopt;
  }
  return ParsedMoment{{(*hour * 3600) + (*minute * 60) + *second, FractionToPicos(fraction)},
                      static_cast<int>(fraction.size())};
}

}  // namespace

CivilDate CivilFromDays(int64_t days) {
  const int64_t era = FloorDiv(days + kEpochSinceFirstEra, kDaysPerEra);
  const auto day_of_era = static_cast<int>(FloorMod(days + kEpochSinceFirstEra, kDaysPerEra));
  const int year_of_era = (day_of_era - (day_of_era / 1460) + (day_of_era / 36524) - (day_of_era / 146096)) / 365;
  const int since_march = day_of_era - ((365 * year_of_era) + (year_of_era / 4) - (year_of_era / 100));
  const int months = ((5 * since_march) + 2) / 153;
  return {(era * 400) + year_of_era + (months / 10), ((months + 2) % 12) + 1,
          since_march - (((153 * months) + 2) / 5) + 1};
}

int64_t DaysFromCivil(CivilDate date) {
  const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
  const int64_t year_of_era = FloorMod(year, 400);
  const int since_march = (((153 * ((date.month + 9) % 12)) + 2) / 5) + date.day - 1;
  return (FloorDiv(year, 400) * kDaysPerEra) + (year_of_era * 365) + (year_of_era / 4) - (year_of_era / 100) +
         since_march - kEpochSinceFirstEra;
}

int DaysInMonth(int64_t year, int month) {
  static constexpr std::array kLengths{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return month == 2 && leap ? 29 : kLengths[month - 1];
}

std::optional<int64_t> DaysIfValid(int64_t year, int64_t month, int64_t day) {
  if (month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, static_cast<int>(month))) {
    return std::nullopt;
  }
  return DaysFromCivil({year, static_cast<int>(month), static_cast<int>(day)});
}

int DayOfYear(int64_t days) { return static_cast<int>(days - DaysFromCivil({CivilFromDays(days).year, 1, 1})) + 1; }

IsoWeek IsoWeekOf(int64_t days) {
  const int64_t thursday = days - DayOfWeek(days) + 4;
  return {CivilFromDays(thursday).year, (DayOfYear(thursday) + 6) / 7};
}

int64_t MondayOf(IsoWeek week) {
  const int64_t in_first_week = DaysFromCivil({week.year, 1, 4});
  return in_first_week - DayOfWeek(in_first_week) + 1 + (int64_t{7} * (week.week - 1));
}

int64_t AddMonths(int64_t days, int64_t months) {
  const CivilDate date = CivilFromDays(days);
  const int64_t total = (date.year * 12) + date.month - 1 + months;
  const int64_t year = FloorDiv(total, 12);
  const int month = static_cast<int>(FloorMod(total, 12)) + 1;
  return DaysFromCivil({year, month, std::min(date.day, DaysInMonth(year, month))});
}

Moment Moment::FromWide(Int128 packed) {
  const Int128 all_picos = packed >> kZoneBits;
  const Int128 whole = FloorDiv(all_picos, kPicosPerSecond);
  return {static_cast<int64_t>(whole), static_cast<int64_t>(all_picos - (whole * kPicosPerSecond)),
          TimeZone::FromId(static_cast<uint16_t>(packed))};
}

int64_t Moment::ToMicros() const {
  RequireInRange(*this);
  return (seconds * kMicrosPerSecond) + (picos / kPicosPerMicro);
}

Int128 Moment::ToWide() const {
  RequireInRange(*this);
  return (((Int128{seconds} * kPicosPerSecond) + picos) << kZoneBits) + zone.id();
}

Moment Moment::Rounded(int precision) const {
  // Most moments need no rounding, and a division by a variable is slow.
  if (picos == 0 || (precision >= 6 && picos % kPicosPerMicro == 0) ||
      (precision >= 3 && picos % kPicosPerMilli == 0)) {
    return {seconds + (picos / kPicosPerSecond), picos % kPicosPerSecond, zone};
  }
  const int64_t unit = PicosPerDigit(precision);
  const int64_t rounded = (picos + (unit / 2)) / unit * unit;
  return {seconds + (rounded / kPicosPerSecond), rounded % kPicosPerSecond, zone};
}

void AppendDate(std::string& out, int64_t days) {
  const CivilDate date = CivilFromDays(days);
  const int64_t year = std::abs(date.year);
  if (date.year < 0 || date.year > 9999) {
    out += date.year < 0 ? '-' : '+';
  }
  if (year > 9999) {
    AppendInteger(out, year / 10'000);
  }
  char text[] = "yyyy-mm-dd";
  PutPair(&text[0], year / 100 % 100);
  PutPair(&text[2], year % 100);
  PutPair(&text[5], date.month);
  PutPair(&text[8], date.day);
  out.append(text, sizeof text - 1);
}

void AppendTime(std::string& out, Moment moment, int precision) {
  AppendClock(out, FloorMod(moment.LocalSeconds(), kSecondsPerDay));
  if (precision > 0) {
    out += '.';
    AppendPadded(out, moment.picos / PicosPerDigit(precision), precision);
  }
}

void AppendTimeWithZone(std::string& out, Moment moment, int precision) {
  AppendTime(out, moment, precision);
  AppendOffset(out, moment.zone.OffsetAt(moment.seconds) / 60);
}

void AppendTimestamp(std::string& out, Moment moment, int precision) {
  AppendDate(out, moment.LocalDays());
  out += ' ';
  AppendTime(out, moment, precision);
}

void AppendTimestampWithZone(std::string& out, Moment moment, int precision) {
  AppendTimestamp(out, moment, precision);
  out += ' ';
  out += moment.zone.name();
}

void AppendYearMonthInterval(std::string& out, int64_t months) {
  out += months < 0 ? "-" : "";
  AppendInteger(out, std::abs(months / 12));
  out += '-';
  AppendInteger(out, std::abs(months % 12));
}

void AppendDaySecondInterval(std::string& out, int64_t millis) {
  out += millis < 0 ? "-" : "";
  AppendInteger(out, std::abs(millis / kMillisPerDay));
  out += ' ';
  AppendTime(out, Moment::FromMillis(std::abs(millis % kMillisPerDay)), 3);
}

std::string ShowMillis(int64_t epoch_millis, TimeZone zone) {
  std::string text;
  AppendTimestampWithZone(text, Moment::FromMillis(epoch_millis, zone), 3);
  return text;
}

std::optional<int64_t> ParseDate(std::string_view text) {
  TextCursor cursor(text);
  const auto days = TakeDate(cursor, 1);
  return days && cursor.AtEnd() && std::in_range<int32_t>(*days) ? days : std::nullopt;
}

std::optional<ParsedMoment> ParseTime(std::string_view text) {
  TextCursor cursor(text);
  auto parsed = TakeClock(cursor);
  if (!parsed || cursor.AtEnd()) {
    return parsed;
  }
  const std::string_view offset = Trim(cursor.rest());
  if (offset.size() == 6 && offset[3] == ':') {
    parsed->zone = TimeZone::Find(offset);
  }
  return parsed->zone ? parsed : std::nullopt;
}

std::optional<ParsedMoment> ParseTimestamp(std::string_view text) {
  TextCursor cursor(text);
  const auto days = TakeDate(cursor, 4);
  if (!days) {
    return std::nullopt;
  }
  ParsedMoment parsed;
  if (TextCursor ahead = cursor; ahead.Take(' ')) {
    if (const auto clock = TakeClock(ahead)) {
      parsed = *clock;
      cursor = ahead;
    }
  }
  parsed.local.seconds += *days * kSecondsPerDay;
  if (!cursor.AtEnd()) {
    parsed.zone = TimeZone::Find(Trim(cursor.rest()));
    if (!parsed.zone) {
      return std::nullopt;
    }
  }
  return parsed.local.InRange() ? std::optional(parsed) : std::nullopt;
}

std::optional<int64_t> ParseInterval(std::string_view text, IntervalField first, IntervalField last) {
  static constexpr std::array<int64_t, 6> kUnits{12, 1, kMillisPerDay, 3'600'000, 60'000, 1000};
  static constexpr std::string_view kSeparatorAfter = "-  ::";
  TextCursor cursor(text);
  const bool negative = cursor.TakeSign();
  Int128 total = 0;
  for (auto field = std::to_underlying(first);; ++field) {
    const auto count = cursor.Number(1, 18);
    if (!count || !std::in_range<int32_t>(*count)) {
      return std::nullopt;
    }
    total += Int128{*count} * kUnits[field];
    if (field == std::to_underlying(IntervalField::kSecond) && cursor.Take('.')) {
      total += FractionToPicos(cursor.Digits()) / kPicosPerMilli;
    }
    if (field == std::to_underlying(last) || !cursor.Take(kSeparatorAfter[field])) {
      break;
    }
  }
  if (!cursor.AtEnd() || (first <= IntervalField::kMonth && total > INT32_MAX)) {
    return std::nullopt;
  }
  return static_cast<int64_t>(negative ? -total : total);
}

int64_t FractionToPicos(std::string_view digits) {
  const auto precision = std::min<size_t>(digits.size(), kMaxTimePrecision);
  return TextCursor(digits).Number(0, precision).value() * PicosPerDigit(static_cast<int>(precision));
}

}  // namespace varve
