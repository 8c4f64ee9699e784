// Adding to, subtracting and truncating dates, times and intervals.

#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <ranges>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "engine/functions/moments.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

/// Its length is in milliseconds or else in months.
struct Unit {
  std::string_view name;
  int64_t millis = 0;
  int months = 0;

  /// Days and longer units follow the local calendar, and shorter ones the passing of time.
  bool OnCalendar() const { return months > 0 || millis >= kMillisPerDay; }
};

constexpr std::array<Unit, 9> kUnits{{{"millisecond", 1},
                                      {"second", 1000},
                                      {"minute", 60'000},
                                      {"hour", 3'600'000},
                                      {"day", kMillisPerDay},
                                      {"week", 7 * kMillisPerDay},
                                      {"month", 0, 1},
                                      {"quarter", 0, 3},
                                      {"year", 0, 12}}};
constexpr Unit kMillisecond = kUnits[0];
constexpr Unit kMonth = kUnits[6];

Unit FindUnit(std::string_view name, const Type& type) {
  auto valid = kUnits | std::views::filter([&](const Unit& unit) {
                 return unit.OnCalendar() ? !IsTime(type) : type.kind != TypeKind::kDate;
               });
  for (const Unit& unit : valid) {
    if (EqualsIgnoreCase(name, unit.name)) {
      return unit;
    }
  }
  Fail(ErrorKind::kInvalidFunctionArgument, "'{}' is not a valid unit for {}. Use one of: {}", name, type.ToString(),
       fmt::to_string(fmt::join(valid | std::views::transform(&Unit::name), ", ")));
}

/// Reads a call's first argument.
struct UnitReader {
  const Unit& Read(std::string_view name) {
    if (!unit || !site.constants[0]) {
      unit = FindUnit(name, site.arguments.back());
    }
    return *unit;
  }

  const CallSite& site;
  std::optional<Unit> unit;
};

[[gnu::always_inline]] inline Moment Add(Moment moment, const Unit& unit, int64_t count) {
  if (!unit.OnCalendar()) {
    int64_t millis = 0;
    if (__builtin_mul_overflow(count, unit.millis, &millis)) {
      Fail(ErrorKind::kInvalidFunctionArgument, "Cannot add {} {}s: the result is out of range", count, unit.name);
    }
    const int64_t picos = moment.picos + (FloorMod(millis, 1000) * kPicosPerMilli);
    return {moment.seconds + FloorDiv(millis, 1000) + (picos / kPicosPerSecond), picos % kPicosPerSecond, moment.zone};
  }
  if (!std::in_range<int32_t>(count)) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Cannot add {} {}s: the result is out of range", count, unit.name);
  }
  const int64_t local = moment.LocalSeconds();
  const int64_t today = FloorDiv(local, kSecondsPerDay);
  const int64_t days =
      unit.months > 0 ? AddMonths(today, count * unit.months) - today : count * (unit.millis / kMillisPerDay);
  return AtLocal(moment, local + (days * kSecondsPerDay), moment.picos);
}

[[gnu::always_inline]] inline Moment Truncate(Moment moment, const Unit& unit) {
  if (unit.millis == 1) {
    return {moment.seconds, moment.picos - (moment.picos % kPicosPerMilli), moment.zone};
  }
  if (!unit.OnCalendar()) {
    return {moment.seconds - FloorMod(moment.LocalSeconds(), unit.millis / 1000), 0, moment.zone};
  }
  int64_t days = moment.LocalDays();
  if (unit.months > 0) {
    const CivilDate date = CivilFromDays(days);
    days = unit.months == 1 ? days - (date.day - 1)
                            : DaysFromCivil({date.year, date.month - ((date.month - 1) % unit.months), 1});
  } else if (unit.millis > kMillisPerDay) {
    days -= DayOfWeek(days) - 1;
  }
  return AtLocal(moment, days * kSecondsPerDay, 0);
}

/// Whole months between two local times in milliseconds, of which `start` is the earlier.
int64_t MonthsBetween(int64_t start, int64_t end) {
  const int64_t first_day = FloorDiv(start, kMillisPerDay);
  const CivilDate first = CivilFromDays(first_day);
  const CivilDate last = CivilFromDays(FloorDiv(end, kMillisPerDay));
  const int64_t months = ((last.year - first.year) * 12) + last.month - first.month;
  return start + ((AddMonths(first_day, months) - first_day) * kMillisPerDay) > end ? months - 1 : months;
}

/// Whole units, counted on the calendar of `zone`. Digits finer than milliseconds are ignored.
int64_t Between(const Moment& start, const Moment& end, const Unit& unit, TimeZone zone) {
  const auto millis = [&](const Moment& moment) {
    const int offset = unit.OnCalendar() ? zone.OffsetAt(moment.seconds) : 0;
    return ((moment.seconds + offset) * 1000) + (moment.picos / kPicosPerMilli);
  };
  const int64_t from = millis(start);
  const int64_t to = millis(end);
  if (unit.months == 0) {
    return (to - from) / unit.millis;
  }
  return (from <= to ? MonthsBetween(from, to) : -MonthsBetween(to, from)) / unit.months;
}

Int128 PicosBetween(const Moment& start, const Moment& end) {
  return (Int128{end.seconds - start.seconds} * kPicosPerSecond) + end.picos - start.picos;
}

/// Halves go to the longer interval, except that Trino rounds what two zoned timestamps have below a millisecond apart.
Int128 MillisBetween(const Moment& start, const Moment& end, bool rounds_apart) {
  const Int128 picos = PicosBetween(start, end);
  const int64_t apart = rounds_apart ? (end.picos % kPicosPerMilli) - (start.picos % kPicosPerMilli) : 0;
  return FloorDiv(picos - apart + (kPicosPerMilli / 2), kPicosPerMilli) + DivideRounding(apart, kPicosPerMilli);
}

Kernel AddInterval(int sign) {
  return Kernel([sign](const CallSite& site) {
    const Unit unit = site.arguments[1].kind == TypeKind::kIntervalYearMonth ? kMonth : kMillisecond;
    const bool in_micros = unit.months == 0 && site.result.kind == TypeKind::kTimestamp && !site.result.IsWide();
    return [=, in = MomentCodec(site.arguments[0]), out = MomentCodec(site.result),
            whole_days = site.result.kind == TypeKind::kDate && unit.months == 0](Int128 value, int64_t count) {
      // Far from the limits of its range, such a sum needs neither a calendar nor rounding.
      if (const Int128 sum = value + (Int128{count} * sign * 1000);
          in_micros && sum > INT64_MIN / 2 && sum < INT64_MAX / 2) {
        return sum;
      }
      if (whole_days && count % kMillisPerDay != 0) {
        Fail(ErrorKind::kInvalidFunctionArgument,
             "Cannot add hours, minutes or seconds to a date. Cast it to a timestamp first");
      }
      return out.Pack(Add(in.Unpack(value), unit, sign * count));
    };
  });
}

/// Intervals of months have 32 bits, and no interval is so low that it cannot be negated.
int64_t CheckedInterval(Int128 count, const Type& type) {
  const int64_t limit = type.kind == TypeKind::kIntervalYearMonth ? INT32_MAX : INT64_MAX;
  if (count > limit || count < -limit) {
    Fail(ErrorKind::kNumericValueOutOfRange, "Value is out of range for {}", type.ToString());
  }
  return static_cast<int64_t>(count);
}

int64_t CheckedInterval(double count, const Type& type) {
  if (std::isnan(count)) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Cannot multiply or divide an interval by NaN");
  }
  return CheckedInterval(static_cast<Int128>(std::clamp(count, -0x1p64, 0x1p64)), type);
}

/// Declares `left op right`, and if it has a `swapped` rewrite, `right op left` too.
void AddOperator(FunctionList& list, std::string_view name, std::string_view left, std::string_view right,
                 std::string_view result, const Kernel& kernel, Rewrite swapped = nullptr) {
  list.Add(name, FunctionList::Keep(fmt::format("({}, {}) -> {}", left, right, result)), "", kernel);
  if (swapped != nullptr) {
    list.Add(name, FunctionList::Keep(fmt::format("({}, {}) -> {}", right, left, result)), "", swapped);
  }
}

Kernel MultiplyByInteger() {
  return Kernel([](const CallSite& site) {
    return [&site](int64_t count, int64_t factor) { return CheckedInterval(Int128{count} * factor, site.result); };
  });
}

Kernel MultiplyByDouble() {
  return Kernel([](const CallSite& site) {
    return [&site](int64_t count, double factor) { return CheckedInterval(count * factor, site.result); };
  });
}

Term RunSwapped(Invocation& call, const Kernel& kernel) {
  std::swap(call.arguments[0], call.arguments[1]);
  return call.Run(kernel);
}

constexpr std::string_view kDaySecond = "interval day to second";
constexpr std::string_view kYearMonth = "interval year to month";

void AddIntervalOperators(FunctionList& list, std::string_view type) {
  AddOperator(list, "$add", type, type, type, Kernel([](const CallSite& site) {
                return [&site](int64_t a, int64_t b) { return CheckedInterval(Int128{a} + b, site.result); };
              }));
  AddOperator(list, "$subtract", type, type, type, Kernel([](const CallSite& site) {
                return [&site](int64_t a, int64_t b) { return CheckedInterval(Int128{a} - b, site.result); };
              }));
  AddOperator(list, "$multiply", type, "bigint", type, MultiplyByInteger(),
              [](Invocation& call) { return RunSwapped(call, MultiplyByInteger()); });
  AddOperator(list, "$multiply", type, "double", type, MultiplyByDouble(),
              [](Invocation& call) { return RunSwapped(call, MultiplyByDouble()); });
  AddOperator(list, "$divide", type, "double", type, Kernel([](const CallSite& site) {
                return [&site](int64_t count, double divisor) {
                  if (divisor == 0) {
                    Fail(ErrorKind::kInvalidFunctionArgument, "Cannot divide an interval by zero");
                  }
                  return CheckedInterval(count / divisor, site.result);
                };
              }));
  list.Add("$negate", FunctionList::Keep(fmt::format("({0}) -> {0}", type)), "", [](int64_t count) { return -count; });
}

/// `in_millis` is the type with at least three fractional digits.
void AddMomentOperators(FunctionList& list, std::string_view type, std::string_view in_millis) {
  const Rewrite swapped = [](Invocation& call) { return RunSwapped(call, AddInterval(1)); };
  AddOperator(list, "$add", type, kDaySecond, in_millis, AddInterval(1), swapped);
  AddOperator(list, "$subtract", type, kDaySecond, in_millis, AddInterval(-1));
  if (!type.starts_with("time(")) {
    AddOperator(list, "$add", type, kYearMonth, type, AddInterval(1), swapped);
    AddOperator(list, "$subtract", type, kYearMonth, type, AddInterval(-1));
  }
  AddOperator(list, "$subtract", type, type, kDaySecond, Kernel([](const CallSite& site) {
                return [left = MomentCodec(site.arguments[0]), right = MomentCodec(site.arguments[1]),
                        rounds_apart = site.arguments[0].kind == TypeKind::kTimestampWithZone](Int128 a, Int128 b) {
                  return MillisBetween(right.Unpack(b), left.Unpack(a), rounds_apart);
                };
              }));
}

void AddUnitFunctions(FunctionList& list, std::string_view type) {
  list.Add("date_add", FunctionList::Keep(fmt::format("(varchar, bigint, {0}) -> {0}", type)),
           "Adds a number of units, such as 'day'", [](const CallSite& site) {
             return [units = UnitReader(site), codec = MomentCodec(site.result)](std::string_view unit, int64_t count,
                                                                                 Int128 value) mutable {
               return codec.Pack(Add(codec.Unpack(value), units.Read(unit), count));
             };
           });
  list.Add("date_trunc", FunctionList::Keep(fmt::format("(varchar, {0}) -> {0}", type)),
           "Goes back to the start of a unit, such as 'month'", [](const CallSite& site) {
             return [units = UnitReader(site), codec = MomentCodec(site.result)](std::string_view unit,
                                                                                 Int128 value) mutable {
               return codec.Pack(Truncate(codec.Unpack(value), units.Read(unit)));
             };
           });
  // Trino counts in the zone of the first value, but in UTC if the type is finer than milliseconds.
  list.Add("date_diff", FunctionList::Keep(fmt::format("(varchar, {0}, {0}) -> bigint", type)),
           "Counts the whole units from the first value to the second", [](const CallSite& site) {
             return [units = UnitReader(site), first = MomentCodec(site.arguments[1]),
                     second = MomentCodec(site.arguments[2]), is_fine = site.arguments[1].precision > 3,
                     is_time = IsTime(site.arguments[1])](std::string_view name, Int128 a, Int128 b) mutable {
               const Unit& unit = units.Read(name);
               const Moment start = first.Unpack(a);
               const Moment end = second.Unpack(b);
               return is_time ? static_cast<int64_t>(PicosBetween(start, end)) / (unit.millis * kPicosPerMilli)
                              : Between(start, end, unit, is_fine ? TimeZone() : start.zone);
             };
           });
}

}  // namespace

void AddDateTimeArithmetic(FunctionList& list) {
  static constexpr std::array<std::array<std::string_view, 2>, 5> kTypes{
      {{"date", "date"},
       {"time(p)", "time(max(3, p))"},
       {"time(p) with time zone", "time(max(3, p)) with time zone"},
       {"timestamp(p)", "timestamp(max(3, p))"},
       {"timestamp(p) with time zone", "timestamp(max(3, p)) with time zone"}}};
  for (const auto& [type, in_millis] : kTypes) {
    AddMomentOperators(list, type, in_millis);
    AddUnitFunctions(list, type);
  }
  AddIntervalOperators(list, kDaySecond);
  AddIntervalOperators(list, kYearMonth);
}

}  // namespace varve::engine
