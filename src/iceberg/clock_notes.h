#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Iceberg's commit times may never go back. So once a clock has been ahead, commits are stamped in the future until it
/// catches up. They also note what the clock said, which counts for as long as their stamp is in the future.
namespace varve::iceberg {

/// The note's name, in a snapshot's summary and in an entry of the snapshot log.
inline constexpr std::string_view kClockNote = "varve.clock-ms";

/// The clock's time, if it is well behind this stamp.
std::optional<int64_t> ClockIfBehind(int64_t stamp_ms);

/// These write and read the `other_json` of an entry of the snapshot log.
std::string ClockMember(int64_t stamp_ms);
std::optional<int64_t> ClockIn(std::string_view members);

}  // namespace varve::iceberg
