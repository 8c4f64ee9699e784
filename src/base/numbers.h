#pragma once

#include <array>
#include <cstdint>

namespace varve {

using Int128 = __int128_t;
using UInt128 = __uint128_t;

inline constexpr int kMaxDecimalPrecision = 38;

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalPrecision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] * 10;
  }
  return powers;
}();

/// Division that rounds towards negative infinity. `divisor` is positive.
template <typename T>
constexpr T FloorDiv(T value, std::type_identity_t<T> divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

/// The remainder of FloorDiv, which is never negative.
template <typename T>
constexpr T FloorMod(T value, std::type_identity_t<T> divisor) {
  const T remainder = value % divisor;
  return remainder < 0 ? remainder + divisor : remainder;
}

}  // namespace varve
