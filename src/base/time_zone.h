#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace varve {

/// UTC (the default), a fixed offset, or a zone of the IANA database, which is read when the first such zone is named.
class TimeZone {
 public:
  static constexpr int kMaxOffsetMinutes = 14 * 60;

  constexpr TimeZone() = default;

  /// Takes what Trino takes: `UTC`, `Z`, `+05:30`, `GMT-3`, `Europe/Oslo`. Case matters.
  static std::optional<TimeZone> Find(std::string_view name);
  /// As Find, but fails with kNotSupported.
  static TimeZone Named(std::string_view name);
  /// Nothing beyond kMaxOffsetMinutes.
  static std::optional<TimeZone> FromOffset(int64_t minutes);
  static constexpr TimeZone FromId(uint16_t id) { return TimeZone(id); }

  /// Zero for UTC. Ids hold within one process only: never store them.
  uint16_t id() const { return id_; }
  std::string name() const;

  /// Seconds east of UTC at an instant, which is in seconds since the epoch.
  int OffsetAt(int64_t instant) const { return id_ == 0 ? 0 : LookUpOffset(instant); }

  /// The instant at which clocks here show `local`. Of a time shown twice it is the first; a skipped time moves forward
  /// by the length of the gap.
  int64_t ToInstant(int64_t local) const;

  /// Whether clocks here never show `local`.
  bool Skips(int64_t local) const;

  bool operator==(const TimeZone&) const = default;

 private:
  explicit constexpr TimeZone(uint16_t id) : id_(id) {}

  int LookUpOffset(int64_t instant) const;

  uint16_t id_ = 0;
};

/// `+05:30`
void AppendOffset(std::string& out, int minutes);

}  // namespace varve
