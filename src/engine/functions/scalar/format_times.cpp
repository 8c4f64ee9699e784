// The conversions of dates and times in a FormatString.

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/moments.h"
#include "engine/functions/scalar/date_pattern.h"
#include "engine/functions/scalar/format_string.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using enum analyzer::TypeKind;

constexpr std::string_view kOfDates = "BbhAaCYyjmdeDF";
constexpr std::string_view kOfClocks = "HIklMSLNpRTr";

/// An integer counts milliseconds since the epoch.
Moment MomentOf(const Type& type, const Value& value) {
  return IsInteger(type) ? Moment::FromMillis(value.integer())
                         : MomentCodec(type).Unpack(WidenedOf(value)).Rounded(kNanosecondPrecision);
}

bool HasField(const Type& type, char field) {
  if (type.kind == kDate || type.kind == kTime) {
    return (type.kind == kDate ? kOfDates : kOfClocks).contains(field);
  }
  if (type.kind == kTimestamp) {
    return kOfDates.contains(field) || kOfClocks.contains(field);
  }
  return type.kind == kTimestampWithZone || IsInteger(type);
}

std::string ByPattern(char field, const Moment& moment) {
  static constexpr std::string_view kFields = "HIklMSLpzZBbhAaYjmdeRTrFc";
  static const auto kPatterns = [] {
    std::vector<DatePattern> patterns;
    patterns.reserve(kFields.size());
    for (const char* pattern : {"HH",    "hh",       "H",          "h",          "mm",
                                "ss",    "SSS",      "a",          "Z",          "z",
                                "MMMM",  "MMM",      "MMM",        "EEEE",       "EEE",
                                "YYYY",  "DDD",      "MM",         "dd",         "d",
                                "HH:mm", "HH:mm:ss", "hh:mm:ss a", "YYYY-MM-dd", "EEE MMM dd HH:mm:ss z YYYY"}) {
      patterns.push_back(DatePattern::Joda(pattern, 0));
    }
    return patterns;
  }();
  std::string text;
  kPatterns.at(kFields.find(field)).Format(moment, text);
  return text;
}

std::string FieldOf(char field, const Moment& moment) {
  switch (field) {
    case 'N':
      return fmt::format("{:09}", moment.picos / 1000);
    case 'p':
      return Lower(ByPattern(field, moment));
    case 's':
      return fmt::to_string(moment.seconds);
    case 'Q':
      return fmt::to_string(moment.ToMillis());
    case 'C':
    case 'y': {
      const std::string year = ByPattern('Y', moment);
      return field == 'C' ? year.substr(0, year.size() - 2) : year.substr(year.size() - 2);
    }
    case 'D':
      return fmt::format("{}/{}/{}", FieldOf('m', moment), FieldOf('d', moment), FieldOf('y', moment));
    default:
      return ByPattern(field, moment);
  }
}

/// With as few groups of digits as show all of it.
void AppendShortTime(std::string& out, const Moment& moment) {
  int precision = 0;
  while (moment.Rounded(precision) != moment) {
    precision += 3;
  }
  AppendTime(out, moment, precision);
  if (out.ends_with(":00")) {
    out.resize(out.size() - 3);
  }
}

}  // namespace

std::optional<std::string> FormatTimeField(char field, const Type& type, const Value& value) {
  return HasField(type, field) ? std::optional(FieldOf(field, MomentOf(type, value))) : std::nullopt;
}

std::string MomentAsJava(const Type& type, const Value& value) {
  const Moment moment = MomentOf(type, value);
  std::string text;
  if (type.kind != kTime) {
    AppendDate(text, moment.LocalDays());
  }
  if (type.kind != kDate) {
    text += text.empty() ? "" : "T";
    AppendShortTime(text, moment);
  }
  if (IsZoned(type)) {
    AppendIsoOffset(text, moment);
    if (const std::string zone = moment.zone.name(); std::isalpha(zone[0]) != 0) {
      text += fmt::format("[{}]", zone);
    }
  }
  return text;
}

}  // namespace varve::engine
