#pragma once

// An IP address is held as the 16 bytes of IPv6. One of IPv4 is mapped into ::ffff:0:0/96.

#include <optional>
#include <string>
#include <string_view>

namespace varve {

inline constexpr std::string_view kIpv4Prefix{"\0\0\0\0\0\0\0\0\0\0\xFF\xFF", 12};

/// Takes both versions. The scope that may follow an address of IPv6, as in `fe80::1%eth0`, is dropped.
std::optional<std::string> ParseIpAddress(std::string_view text);

/// In the shortest spelling, as RFC 5952 defines it.
std::string FormatIpAddress(std::string_view bytes);

}  // namespace varve
