#pragma once

#include <chrono>
#include <cstdint>

namespace varve {

/// Wall-clock time since the Unix epoch. It may jump in either direction.
inline int64_t NowMicros() {
  using std::chrono::microseconds;
  return std::chrono::floor<microseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

inline int64_t NowMillis() { return NowMicros() / 1000; }

}  // namespace varve
