#pragma once

// The proleptic Gregorian calendar, which has a year 0, and Trino's text for dates, times and intervals.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/numbers.h"
#include "base/time_zone.h"

namespace varve {

inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kMillisPerDay = kSecondsPerDay * 1000;
inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;
inline constexpr int64_t kPicosPerMicro = 1'000'000;
inline constexpr int64_t kPicosPerMilli = 1'000'000'000;
inline constexpr int64_t kPicosPerSecond = 1'000'000'000'000;
inline constexpr int kMaxTimePrecision = 12;

struct CivilDate {
  int64_t year = 1970;
  int month = 1;
  int day = 1;

  bool operator==(const CivilDate&) const = default;
};

/// `days` count from 1970-01-01, here and below.
CivilDate CivilFromDays(int64_t days);
int64_t DaysFromCivil(CivilDate date);
int DaysInMonth(int64_t year, int month);
/// Nothing if there is no such day.
std::optional<int64_t> DaysIfValid(int64_t year, int64_t month, int64_t day);

/// Monday is 1 and Sunday 7.
inline int DayOfWeek(int64_t days) { return static_cast<int>(FloorMod(days + 3, 7)) + 1; }
int DayOfYear(int64_t days);

struct IsoWeek {
  int64_t year;
  int week;
};

IsoWeek IsoWeekOf(int64_t days);
int64_t MondayOf(IsoWeek week);

/// The same day of a later or earlier month, or that month's last day.
int64_t AddMonths(int64_t days, int64_t months);

/// Any date, time or timestamp, unpacked. One without a zone is held as if in UTC. A time lies on the epoch's day.
struct Moment {
  /// Since the epoch, in UTC.
  int64_t seconds = 0;
  /// Within that second, so never negative.
  int64_t picos = 0;
  TimeZone zone;

  static Moment FromDays(int64_t days) { return {days * kSecondsPerDay}; }
  static Moment FromMillis(int64_t millis, TimeZone zone = {}) {
    return {FloorDiv(millis, 1000), FloorMod(millis, 1000) * kPicosPerMilli, zone};
  }
  static Moment FromMicros(int64_t micros, TimeZone zone = {}) {
    return {FloorDiv(micros, kMicrosPerSecond), FloorMod(micros, kMicrosPerSecond) * kPicosPerMicro, zone};
  }
  /// From the packed form of a wide type: picoseconds, shifted left by 16 bits, plus the zone's id.
  static Moment FromWide(Int128 packed);
  /// The moment at which clocks in `zone` show `local` seconds.
  static Moment FromLocal(int64_t local, int64_t picos, TimeZone zone) { return {zone.ToInstant(local), picos, zone}; }

  /// Whether it is within about 292,000 years of the epoch, as every timestamp must be.
  bool InRange() const { return seconds > INT64_MIN / kMicrosPerSecond && seconds < INT64_MAX / kMicrosPerSecond; }

  /// These drop finer digits, and fail with kInvalidFunctionArgument unless InRange.
  int64_t ToMicros() const;
  int64_t ToMillis() const { return FloorDiv(ToMicros(), 1000); }
  Int128 ToWide() const;

  /// What clocks and calendars in its zone show.
  int64_t LocalSeconds() const { return seconds + zone.OffsetAt(seconds); }
  int64_t LocalDays() const { return FloorDiv(LocalSeconds(), kSecondsPerDay); }

  /// To `precision` fractional digits, halves going to the later moment.
  Moment Rounded(int precision) const;
  /// Moved by whole days onto the epoch's day in UTC, which is where times are kept.
  Moment AsTime() const { return {FloorMod(seconds, kSecondsPerDay), picos, zone}; }

  bool operator==(const Moment&) const = default;
};

/// `2001-08-22`. Years beyond four digits have a sign.
void AppendDate(std::string& out, int64_t days);
/// `03:04:05.321`, local to the moment's zone, cut to `precision` digits.
void AppendTime(std::string& out, Moment moment, int precision);
/// `03:04:05.321+01:00`
void AppendTimeWithZone(std::string& out, Moment moment, int precision);
/// `2001-08-22 03:04:05.321`
void AppendTimestamp(std::string& out, Moment moment, int precision);
/// `2001-08-22 03:04:05.321 Europe/Oslo`
void AppendTimestampWithZone(std::string& out, Moment moment, int precision);
/// `1-2`
void AppendYearMonthInterval(std::string& out, int64_t months);
/// `1 02:03:04.500`
void AppendDaySecondInterval(std::string& out, int64_t millis);

/// As AppendTimestampWithZone, for messages.
std::string ShowMillis(int64_t epoch_millis, TimeZone zone = {});

/// A time or timestamp as it was written.
struct ParsedMoment {
  /// The clock reading, with no zone applied. Digits beyond the twelfth are dropped.
  Moment local;
  /// How many fractional digits there were, perhaps more than kMaxTimePrecision.
  int precision = 0;
  std::optional<TimeZone> zone;

  /// The reading in its own zone, or else in `fallback`. For a time, take AsTime of this.
  Moment In(TimeZone fallback) const { return Moment::FromLocal(local.seconds, local.picos, zone.value_or(fallback)); }
};

/// These give nothing for text that is malformed or out of range. They skip no white space.
std::optional<int64_t> ParseDate(std::string_view text);
std::optional<ParsedMoment> ParseTime(std::string_view text);
std::optional<ParsedMoment> ParseTimestamp(std::string_view text);

enum class IntervalField : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond };

/// The text of `INTERVAL 'text' first TO last`, in months or in milliseconds. The fields are in order and of one kind.
std::optional<int64_t> ParseInterval(std::string_view text, IntervalField first, IntervalField last);

/// The digits after a second's decimal point, in picoseconds.
int64_t FractionToPicos(std::string_view digits);

}  // namespace varve
