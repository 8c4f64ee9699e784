#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/numbers.h"

namespace varve {

/// One value of any SQL or Iceberg type. It does not know its type: whoever holds it does.
///
///   monostate      NULL
///   bool           boolean
///   int64_t        integers; dates in days, times and timestamps in microseconds, all since the epoch and in UTC if
///                  zoned; intervals in months or milliseconds
///   double         real and double
///   Int128         a decimal's unscaled digits; a time or timestamp that is finer or carries its own zone
///   string         text, JSON and bytes; the 16 big-endian bytes of a UUID or an IP address
///   vector<Value>  an array's elements, a row's fields, or a map's keys and values in turn
struct Value : std::variant<std::monostate, bool, int64_t, double, Int128, std::string, std::vector<Value>> {
  using variant::variant;

  bool is_null() const { return index() == 0; }
  bool boolean() const { return std::get<bool>(*this); }
  int64_t integer() const { return std::get<int64_t>(*this); }
  double floating() const { return std::get<double>(*this); }
  Int128 unscaled() const { return std::get<Int128>(*this); }
  const std::string& bytes() const { return std::get<std::string>(*this); }
  const std::vector<Value>& items() const { return std::get<std::vector<Value>>(*this); }
};

}  // namespace varve
