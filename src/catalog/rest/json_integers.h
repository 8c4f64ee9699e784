#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/error.h"
#include "catalog/rest/json.h"

/// The library's own conversions cut a fraction or a number that is too large down to some other id.
namespace varve::catalog::rest {

template <typename Integer>
Integer AsInteger(const Json& number, const char* key) {
  if (!number.is_number_integer() || !(number.is_number_unsigned() ? std::in_range<Integer>(number.get<uint64_t>())
                                                                   : std::in_range<Integer>(number.get<int64_t>()))) {
    Fail(ErrorKind::kInvalidArguments, "'{}' takes {}-bit integers, not {:.100}", key, sizeof(Integer) * 8,
         Dump(number));
  }
  return number.get<Integer>();
}

inline int IntOf(const Json& object, const char* key) { return AsInteger<int>(object.at(key), key); }
inline int64_t LongOf(const Json& object, const char* key) { return AsInteger<int64_t>(object.at(key), key); }

template <typename Integer>
std::vector<Integer> IntegersOf(const Json& object, const char* key) {
  std::vector<Integer> integers;
  for (const Json& number : ArrayOf(object, key)) {
    integers.push_back(AsInteger<Integer>(number, key));
  }
  return integers;
}

}  // namespace varve::catalog::rest
