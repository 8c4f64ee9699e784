#include "base/ip_address.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>

namespace varve {

std::optional<std::string> ParseIpAddress(std::string_view text) {
  const bool is_v6 = text.contains(':');
  const std::string address(is_v6 ? text.substr(0, text.find('%')) : text);
  std::string bytes(kIpv4Prefix);
  bytes.resize(sizeof(in6_addr));
  if (address.contains('\0') ||
      inet_pton(is_v6 ? AF_INET6 : AF_INET, address.c_str(), &bytes[is_v6 ? 0 : kIpv4Prefix.size()]) != 1) {
    return std::nullopt;
  }
  return bytes;
}

std::string FormatIpAddress(std::string_view bytes) {
  const auto byte = [&](size_t i) { return static_cast<uint8_t>(bytes[i]); };
  if (bytes.starts_with(kIpv4Prefix)) {
    return fmt::format("{}.{}.{}.{}", byte(12), byte(13), byte(14), byte(15));
  }
  std::array<int, 8> groups{};
  size_t longest = 0;
  size_t longest_end = 0;
  for (size_t i = 0, zeros = 0; i < groups.size(); ++i) {
    groups[i] = (byte(2 * i) << 8) | byte((2 * i) + 1);
    zeros = groups[i] == 0 ? zeros + 1 : 0;
    if (zeros > longest) {
      longest = zeros;
      longest_end = i + 1;
    }
  }
  const std::span<const int> all = groups;
  if (longest < 2) {
    return fmt::format("{:x}", fmt::join(all, ":"));
  }
  return fmt::format("{:x}::{:x}", fmt::join(all.first(longest_end - longest), ":"),
                     fmt::join(all.subspan(longest_end), ":"));
}

}  // namespace varve
