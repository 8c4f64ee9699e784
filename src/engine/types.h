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
#include <span>
#include <string>
#include <string_view>

#include "analyzer/type.h"
#include "base/value.h"

namespace varve::engine {

duckdb::LogicalType ToLogicalType(const analyzer::Type& type);

inline Int128 ToInt128(duckdb::hugeint_t value) { return (Int128{value.upper} << 64) | value.lower; }
inline duckdb::hugeint_t ToHugeint(Int128 value) {
  return {static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)};
}

/// DuckDB holds a UUID as a number that sorts as its 16 bytes do.
std::string UuidBytes(duckdb::hugeint_t uuid);
duckdb::hugeint_t UuidFromBytes(std::string_view bytes);

duckdb::Value ToDuckValue(const Value& value, const duckdb::LogicalType& type);
Value FromDuckValue(const duckdb::Value& value);

/// Where a row of a flat, constant or dictionary vector is held.
struct Cell {
  const duckdb::Vector& vector;
  size_t index;

  bool IsNull() const { return !vector.Buffer().GetValidityMask().RowIsValid(index); }
};
Cell Locate(const duckdb::Vector& vector, size_t row);

Value ReadValue(const duckdb::Vector& vector, size_t row);

/// Reads the first rows into every `stride`th of `values`, and reuses the memory that those hold.
void ReadValues(const duckdb::Vector& vector, std::span<Value> values, size_t stride = 1);

/// Sets a row of a flat vector. The caller sets the vector's size; lists grow their children themselves.
void WriteValue(const Value& value, duckdb::Vector& vector, size_t row);
void WriteBytes(std::string_view bytes, duckdb::Vector& vector, size_t row);

}  // namespace varve::engine
