#pragma once

#include "analyzer/type.h"
#include "base/datetime.h"
#include "engine/engine.h"

namespace varve::engine {

inline bool IsTime(const analyzer::Type& type) {
  return type.kind == analyzer::TypeKind::kTime || type.kind == analyzer::TypeKind::kTimeWithZone;
}

inline bool IsZoned(const analyzer::Type& type) {
  return type.kind == analyzer::TypeKind::kTimeWithZone || type.kind == analyzer::TypeKind::kTimestampWithZone;
}

inline bool IsMoment(const analyzer::Type& type) {
  return type.kind >= analyzer::TypeKind::kDate && type.kind <= analyzer::TypeKind::kTimestampWithZone;
}

inline TimeZone SessionZone(const StatementContext& statement) { return TimeZone::Named(statement.time_zone); }

/// Converts the values of one date, time or timestamp type, which a kernel takes and gives as Int128 whatever their
/// width, from and to Moments. So one kernel serves all these types.
class MomentCodec {
 public:
  explicit MomentCodec(const analyzer::Type& type)
      : precision_(type.precision),
        is_date_(type.kind == analyzer::TypeKind::kDate),
        is_time_(IsTime(type)),
        is_wide_(type.IsWide()),
        keeps_zone_(IsZoned(type) && !type.utc) {}

  Moment Unpack(Int128 value) const {
    if (is_wide_) {
      return Moment::FromWide(value);
    }
    return is_date_ ? Moment::FromDays(static_cast<int64_t>(value)) : Moment::FromMicros(static_cast<int64_t>(value));
  }

  /// Rounds to the type's precision. A date is cut instead, and a time wraps around midnight.
  [[gnu::always_inline]] Int128 Pack(Moment moment) const {
    if (is_date_) {
      return moment.LocalDays();
    }
    if (moment.picos == 0 && !is_wide_ && !is_time_ && moment.InRange()) {
      return Int128{moment.seconds} * kMicrosPerSecond;
    }
    return PackRounded(moment);
  }

 private:
  Int128 PackRounded(Moment moment) const {
    moment = moment.Rounded(precision_);
    if (is_time_) {
      moment = moment.AsTime();
    }
    if (!keeps_zone_) {
      moment.zone = {};
    }
    return is_wide_ ? moment.ToWide() : moment.ToMicros();
  }

  int precision_;
  bool is_date_;
  bool is_time_;
  bool is_wide_;
  bool keeps_zone_;
};

/// The moment that shows `local` in the zone of `origin`. Of two such, it is the one with the same offset.
inline Moment AtLocal(const Moment& origin, int64_t local, int64_t picos) {
  const int offset = origin.zone.OffsetAt(origin.seconds);
  return origin.zone.OffsetAt(local - offset) == offset ? Moment{local - offset, picos, origin.zone}
                                                        : Moment::FromLocal(local, picos, origin.zone);
}

/// The same instant, in the fixed offset that its zone has then, as a time with time zone needs.
inline Moment WithFixedOffset(Moment moment) {
  moment.zone = TimeZone::FromOffset(moment.zone.OffsetAt(moment.seconds) / 60).value_or(TimeZone());
  return moment;
}

}  // namespace varve::engine
