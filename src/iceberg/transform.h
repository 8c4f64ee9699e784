#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/value.h"
#include "iceberg/schema.h"

namespace varve::iceberg {

enum class TransformKind : uint8_t { kIdentity, kBucket, kTruncate, kYear, kMonth, kDay, kHour, kVoid, kUnknown };

/// A function from a column's values to partition values or sort keys.
struct Transform {
  TransformKind kind = TransformKind::kIdentity;
  /// The positive number of buckets, or width to truncate to.
  int parameter = 0;
  /// The spelling of a kUnknown transform, which prunes nothing and cannot be applied.
  std::string unknown_name;

  /// Reads the spelling in metadata, such as `bucket[16]`.
  static Transform Parse(std::string_view text);
  std::string ToString() const;

  bool Accepts(const Type& source) const;

  /// kDay gives a date; kYear, kMonth, kHour and kBucket give an int.
  Type ResultType(const Type& source) const;

  /// NULL gives NULL. Fails with kNotSupported for kUnknown, and with kNumericValueOutOfRange if the result does not
  /// fit its type.
  Value Apply(const Type& source, const Value& value) const;

  /// A result of Apply as people read it: `2024-05` for a month.
  std::string ToHumanString(const Type& source, const Value& result) const;

  bool operator==(const Transform&) const = default;
};

/// The specification's 32-bit hash of an int, long, date, time or timestamp.
int32_t HashInteger(int64_t value);
/// The same of a string, binary, fixed or UUID.
int32_t HashBytes(std::string_view bytes);
int32_t HashDecimal(Int128 unscaled);

inline int32_t BucketOfHash(int32_t hash, int count) { return (hash & INT32_MAX) % count; }

/// Whole units since 1970, rounded down.
int32_t YearOfDays(int64_t days);
int32_t MonthOfDays(int64_t days);
inline int64_t DayOfMicros(int64_t micros) { return FloorDiv<int64_t>(micros, 86'400'000'000); }
inline int64_t HourOfMicros(int64_t micros) { return FloorDiv<int64_t>(micros, 3'600'000'000); }

}  // namespace varve::iceberg
