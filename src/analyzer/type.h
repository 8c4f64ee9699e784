#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace varve::analyzer {

enum class TypeKind : uint8_t {
  kUnknown,  // The type of a bare NULL.
  kBoolean,
  kTinyint,
  kSmallint,
  kInteger,
  kBigint,
  kReal,
  kDouble,
  kDecimal,
  kVarchar,
  kChar,
  kVarbinary,
  kJson,
  kUuid,
  kIpAddress,
  kDate,
  kTime,
  kTimeWithZone,
  kTimestamp,
  kTimestampWithZone,
  kIntervalYearMonth,
  kIntervalDaySecond,
  kArray,
  kMap,
  kRow,
  kFunction,
};

/// The name of such types without their parameters: "varchar", "timestamp with time zone".
std::string_view NameOf(TypeKind kind);

/// The reverse, for the types that SQL can name.
std::optional<TypeKind> KindNamed(std::string_view name);

/// One of Trino's types.
struct Type {
  static constexpr int kUnbounded = std::numeric_limits<int>::max();
  static constexpr int kMaxCharLength = 65536;
  /// Of a time or timestamp whose precision is not written.
  static constexpr int kDefaultTimePrecision = 3;
  /// The precision at which tables store times and timestamps.
  static constexpr int kMicrosecondPrecision = 6;

  TypeKind kind = TypeKind::kUnknown;
  /// A decimal's digits, a time's or timestamp's fractional digits, or a varchar's or char's length.
  int precision = 0;
  int scale = 0;
  /// Set on a timestamp with time zone whose values are all in UTC, as a table column's are, and so need not carry
  /// their zones. Users cannot see the difference. It coerces to the general type, and comparisons cast both sides to
  /// it, which is how filters on such columns reach the scan.
  bool utc = false;
  /// An array's element; a map's key and value; a row's fields; a function's parameters and then its result.
  std::vector<Type> children;
  /// A row's field names, empty where a field has none.
  std::vector<std::string> names;

  static Type Decimal(int precision, int scale) { return {TypeKind::kDecimal, precision, scale}; }
  static Type Varchar(int length = kUnbounded) { return {TypeKind::kVarchar, length}; }
  static Type Timestamp(int precision) { return {TypeKind::kTimestamp, precision}; }
  static Type TimestampWithZone(int precision) { return {TypeKind::kTimestampWithZone, precision}; }
  static Type TimestampInUtc(int precision) { return {TypeKind::kTimestampWithZone, precision, 0, true}; }
  static Type Array(Type element);
  static Type Map(Type key, Type value);
  static Type Row(std::vector<Type> fields, std::vector<std::string> names);

  /// Whether this is a time or a timestamp, with or without a zone.
  bool HasTimeOfDay() const { return kind >= TypeKind::kTime && kind <= TypeKind::kTimestampWithZone; }

  /// Whether this is a time or timestamp whose values do not fit 64 bits of microseconds, because they are finer or
  /// carry a zone each. Those are an Int128: picoseconds (in UTC if zoned), shifted left by 16 bits, plus the zone's
  /// id.
  bool IsWide() const;

  /// As Trino's `typeof` spells it.
  std::string ToString() const;

  bool operator==(const Type&) const = default;
};

/// A column of a result, a file or a metadata table.
struct NamedType {
  std::string name;
  Type type;
};

}  // namespace varve::analyzer
