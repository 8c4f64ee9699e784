#include "iceberg/clock_notes.h"

#include <fmt/format.h>

#include "base/clock.h"
#include "base/number_text.h"

namespace varve::iceberg {
namespace {

/// Commits in quick succession, and those of machines whose clocks agree well, are stamped less far ahead.
constexpr int64_t kToleranceMs = 1000;

std::string MemberStart() { return fmt::format(",\"{}\":", kClockNote); }

}  // namespace

std::optional<int64_t> ClockIfBehind(int64_t stamp_ms) {
  const int64_t now = NowMillis();
  return stamp_ms > now + kToleranceMs ? std::optional(now) : std::nullopt;
}

std::string ClockMember(int64_t stamp_ms) {
  const std::optional<int64_t> clock = ClockIfBehind(stamp_ms);
  return clock ? MemberStart() + std::to_string(*clock) : "";
}

std::optional<int64_t> ClockIn(std::string_view members) {
  const std::string start = MemberStart();
  return members.starts_with(start) ? ParseInteger(members.substr(start.size())) : std::nullopt;
}

}  // namespace varve::iceberg
