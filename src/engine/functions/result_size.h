#pragma once

#include <cstddef>
#include <string_view>

#include "base/error.h"

namespace varve::engine {

/// For a function whose result can be as large as the product of its arguments, to call as the result grows.
inline void CheckResultSize(std::string_view function, size_t bytes) {
  constexpr size_t kMaxMebibytes = 256;
  if (bytes > kMaxMebibytes << 20) {
    Fail(ErrorKind::kExceededFunctionMemoryLimit, "The result of {} is larger than the limit of {} MiB", function,
         kMaxMebibytes);
  }
}

}  // namespace varve::engine
