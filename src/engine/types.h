#pragma once

// How Trino's types and values are held in DuckDB.
//
//   unknown                    BOOLEAN, always NULL
//   varchar, char, json        VARCHAR; a char without its padding
//   varbinary, ipaddress       BLOB
//   time, timestamp            TIME, TIMESTAMP or TIMESTAMP_TZ; if wide, HUGEINT
//   intervals                  BIGINT, of months or milliseconds
//   row                        TUPLE, whose fields have no names
//
// The rest are DuckDB's types of the same name.

#include <duckdb/common/types/value.hpp>
#include <duckdb/common/types/vector.hpp>

#include "analyzer/type.h"
#include "base/value.h"

namespace varve::engine {

duckdb::LogicalType ToLogicalType(const analyzer::Type& type);

/// Whether this is the HUGEINT of a time or timestamp that carries its zone, which comparisons must leave out.
bool CarriesZone(const duckdb::LogicalType& type);

inline Int128 ToInt128(duckdb::hugeint_t value) { return (Int128{value.upper} << 64) | value.lower; }
inline duckdb::hugeint_t ToHugeint(Int128 value) {
  return {static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)};
}

duckdb::Value ToDuckValue(const Value& value, const duckdb::LogicalType& type);
Value FromDuckValue(const duckdb::Value& value);

/// `vector` and all its children must be flat or constant, as Vector::Flatten leaves them.
Value ReadValue(const duckdb::Vector& vector, size_t row);

/// Sets a row of a flat vector. The caller sets the vector's size; lists grow their children themselves.
void WriteValue(const Value& value, duckdb::Vector& vector, size_t row);

}  // namespace varve::engine
