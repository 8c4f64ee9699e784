#pragma once

// Small tables that the session makes itself, and their types as SQL text.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/type.h"
#include "base/time_zone.h"
#include "base/value.h"

namespace varve::session {

using Row = std::vector<Value>;

struct Rows {
  std::vector<analyzer::NamedType> columns;
  std::vector<Row> rows;
};

/// The type that `text` spells, and the reverse.
analyzer::Type TypeFromSql(std::string_view text);
std::string TypeToSql(const analyzer::Type& type);

/// The columns of a list such as "id bigint, name varchar".
std::vector<analyzer::NamedType> Columns(std::string_view list);

analyzer::Type RowType(const std::vector<analyzer::NamedType>& fields);

/// A value of type timestamp(3) with time zone.
Value InstantValue(int64_t millis, TimeZone zone);

template <typename T>
Value ValueOrNull(const std::optional<T>& value) {
  return value ? Value(*value) : Value();
}

}  // namespace varve::session
