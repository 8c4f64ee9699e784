#include "base/ids.h"

#include <sys/random.h>

#include <charconv>
#include <cstring>

#include "base/error.h"

namespace varve {
namespace {

constexpr size_t kUuidBytes = 16;
constexpr size_t kUuidCharacters = 36;

bool FollowsHyphen(size_t byte) { return byte == 4 || byte == 6 || byte == 8 || byte == 10; }

}  // namespace

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  Check(std::cmp_equal(getrandom(bytes.data(), count, 0), count), "the system gives random bytes");
  return bytes;
}

int64_t RandomId() {
  uint64_t bits = 0;
  std::memcpy(&bits, RandomBytes(sizeof bits).data(), sizeof bits);
  return static_cast<int64_t>(bits % INT64_MAX) + 1;
}

std::string RandomUuid() {
  std::string bytes = RandomBytes(kUuidBytes);
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return FormatUuid(bytes);
}

std::string FormatUuid(std::string_view bytes) {
  Check(bytes.size() == kUuidBytes, "a UUID has 16 bytes");
  std::string text;
  text.reserve(kUuidCharacters);
  for (size_t i = 0; i < kUuidBytes; ++i) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    if (FollowsHyphen(i)) {
      text += '-';
    }
    text += kDigits[static_cast<uint8_t>(bytes[i]) / 16];
    text += kDigits[static_cast<uint8_t>(bytes[i]) % 16];
  }
  return text;
}

std::optional<std::string> ParseUuid(std::string_view text) {
  if (text.size() != kUuidCharacters) {
    return std::nullopt;
  }
  std::string bytes;
  const char* next = text.begin();
  for (size_t i = 0; i < kUuidBytes; ++i, next += 2) {
    if (FollowsHyphen(i) && *next++ != '-') {
      return std::nullopt;
    }
    uint8_t byte = 0;
    if (std::from_chars(next, next + 2, byte, 16).ptr != next + 2) {
      return std::nullopt;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace varve
