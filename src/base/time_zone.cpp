#include "base/time_zone.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

#include "base/datetime.h"
#include "base/error.h"
#include "base/number_text.h"
#include "base/text_cursor.h"

namespace varve {
namespace {

constexpr int kZeroOffsetId = TimeZone::kMaxOffsetMinutes + 1;
constexpr int kFirstNamedId = 2 * kZeroOffsetId;

/// The names of all zones and links, sorted. A named zone's id is its place here.
const std::vector<std::string_view>& ZoneNames() {
  static const std::vector<std::string_view> kNames = [] {
    std::vector<std::string_view> names;
    for (const auto& zone : std::chrono::get_tzdb().zones) {
      names.push_back(zone.name());
    }
    for (const auto& link : std::chrono::get_tzdb().links) {
      names.push_back(link.name());
    }
    // Trino leaves these out. People who write the first three mean a zone with summer time.
    for (const std::string_view name : {"EST", "HST", "MST", "Factory"}) {
      std::erase(names, name);
    }
    std::ranges::sort(names);
    return names;
  }();
  return kNames;
}

/// `+1`, `+01`, `+0130` or `+01:30`, in minutes.
std::optional<int64_t> ParseOffset(std::string_view text) {
  TextCursor cursor(text);
  const bool negative = cursor.Take('-');
  if (!negative && !cursor.Take('+')) {
    return std::nullopt;
  }
  const auto hours = cursor.Number(text.size() == 2 ? 1 : 2, 2);
  std::optional<int64_t> minutes = 0;
  if (!cursor.AtEnd()) {
    cursor.Take(':');
    minutes = cursor.Number(2, 2);
  }
  if (!hours || !minutes || *minutes > 59 || !cursor.AtEnd()) {
    return std::nullopt;
  }
  return (negative ? -1 : 1) * (*hours * 60 + *minutes);
}

/// An instant with the same offset that is within the years that the library can count.
int64_t WithinKnownYears(int64_t instant) {
  constexpr int64_t kCycle = 146097 * kSecondsPerDay;  // The calendar repeats every 400 years.
  return instant < 2 * kCycle ? std::max(instant, -kCycle) : kCycle + (instant % kCycle);
}

}  // namespace

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  TextCursor cursor(name);
  const bool posix_signs = name.starts_with("Etc/GMT");
  cursor.Take("Etc/");
  static constexpr std::array kUtcNames{"UTC", "UT", "Z", "GMT", "GMT0", "UCT", "Universal", "Greenwich", "Zulu"};
  if (std::ranges::contains(kUtcNames, cursor.rest())) {
    return TimeZone();
  }
  const bool prefixed = cursor.Take("UTC") || cursor.Take("GMT") || cursor.Take("UT");
  if (const auto minutes = ParseOffset(prefixed ? cursor.rest() : name)) {
    return FromOffset(posix_signs ? -*minutes : *minutes);
  }
  const auto& names = ZoneNames();
  const auto found = std::ranges::lower_bound(names, name);
  if (found == names.end() || *found != name) {
    return std::nullopt;
  }
  return TimeZone(kFirstNamedId + (found - names.begin()));
}

TimeZone TimeZone::Named(std::string_view name) {
  if (const auto zone = Find(name)) {
    return *zone;
  }
  Fail(ErrorKind::kNotSupported, "Time zone not supported: {}", name);
}

std::optional<TimeZone> TimeZone::FromOffset(int64_t minutes) {
  if (minutes < -kMaxOffsetMinutes || minutes > kMaxOffsetMinutes) {
    return std::nullopt;
  }
  return TimeZone(minutes == 0 ? 0 : kZeroOffsetId + minutes);
}

std::string TimeZone::name() const {
  if (id_ == 0) {
    return "UTC";
  }
  if (id_ >= kFirstNamedId) {
    return std::string(ZoneNames()[id_ - kFirstNamedId]);
  }
  std::string text;
  AppendOffset(text, id_ - kZeroOffsetId);
  return text;
}

int TimeZone::LookUpOffset(int64_t instant) const {
  if (id_ < kFirstNamedId) {
    return (id_ - kZeroOffsetId) * 60;
  }
  // The library takes a lock for each look-up, and neighbouring rows mostly share a period.
  thread_local struct {
    uint16_t id = 0;
    const std::chrono::time_zone* rules = nullptr;
    std::chrono::sys_info period;
  } last;
  if (last.id != id_) {
    last = {id_, std::chrono::locate_zone(ZoneNames()[id_ - kFirstNamedId]), {}};
  }
  const std::chrono::sys_seconds time{std::chrono::seconds(WithinKnownYears(instant))};
  if (time < last.period.begin || time >= last.period.end) {
    last.period = last.rules->get_info(time);
  }
  return static_cast<int>(last.period.offset.count());
}

int64_t TimeZone::ToInstant(int64_t local) const {
  const int before = OffsetAt(local - kSecondsPerDay);
  const int actual = OffsetAt(local - before);
  return actual != before && OffsetAt(local - actual) == actual ? local - actual : local - before;
}

bool TimeZone::Skips(int64_t local) const {
  const int64_t instant = ToInstant(local);
  return instant + OffsetAt(instant) != local;
}

void AppendOffset(std::string& out, int minutes) {
  out += minutes < 0 ? '-' : '+';
  AppendPadded(out, std::abs(minutes) / 60, 2);
  out += ':';
  AppendPadded(out, std::abs(minutes) % 60, 2);
}

}  // namespace varve
