#pragma once

#include <array>
#include <bit>
#include <string>

namespace varve::engine {

static_assert(std::endian::native == std::endian::little);

template <typename Number>
std::string BigEndian(Number number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  return {bytes.rbegin(), bytes.rend()};
}

}  // namespace varve::engine
