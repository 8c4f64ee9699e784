#include "parquet/runs.h"

#include <bit>
#include <cstring>

#include "parquet/thrift.h"

namespace varve::parquet {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Numbers are packed this many at a time.
constexpr size_t kGroup = 8;
/// Shorter repeats save little, and slow readers down.
constexpr size_t kShortestRepeat = 3 * kGroup;
/// Some readers unpack a whole run at once.
constexpr size_t kLongestPackedRun = 256 * kGroup;

template <typename T>
void Pack(std::span<const T> numbers, int width, std::string& output) {
  const size_t start = output.size();
  const size_t size = (numbers.size() + kGroup - 1) / kGroup * width;
  output.resize(start + size + sizeof(uint64_t));
  char* next = output.data() + start;
  uint64_t bits = 0;
  int filled = 0;
  for (const T number : numbers) {
    bits |= uint64_t{number} << filled;
    filled += width;
    if (filled >= 32) {
      std::memcpy(next, &bits, 4);
      next += 4;
      bits >>= 32;
      filled -= 32;
    }
  }
  std::memcpy(next, &bits, 4);
  output.resize(start + size);
}

template <typename T>
void AppendPackedRun(std::span<const T> numbers, int width, std::string& output) {
  if (!numbers.empty()) {
    AppendVarint((((numbers.size() + kGroup - 1) / kGroup) << 1) | 1, output);
    Pack(numbers, width, output);
  }
}

/// Whether the `count` numbers from `first` are there, and all alike.
template <typename T>
bool Repeats(std::span<const T> numbers, size_t first, size_t count) {
  return first + count <= numbers.size() && numbers[first] == numbers[first + count - 1] &&
         std::memcmp(&numbers[first], &numbers[first + 1], (count - 1) * sizeof(T)) == 0;
}

template <typename T>
void Encode(std::span<const T> numbers, int width, std::string& output) {
  size_t written = 0;
  for (size_t next = 0; next < numbers.size();) {
    const bool repeats = Repeats(numbers, next, kShortestRepeat);
    if (repeats || next - written == kLongestPackedRun) {
      AppendPackedRun(numbers.subspan(written, next - written), width, output);
      written = next;
    }
    if (!repeats) {
      next += kGroup;
      continue;
    }
    while (Repeats(numbers, next, kShortestRepeat)) {
      next += kShortestRepeat - 1;
    }
    const uint32_t repeated = numbers[written];
    while (next < numbers.size() && numbers[next] == repeated) {
      ++next;
    }
    AppendVarint((next - written) << 1, output);
    output.append(reinterpret_cast<const char*>(&repeated), (width + 7) / 8);
    written = next;
  }
  AppendPackedRun(numbers.subspan(written), width, output);
}

}  // namespace

void AppendPacked(std::span<const uint32_t> numbers, int width, std::string& output) { Pack(numbers, width, output); }

void AppendRuns(std::span<const uint8_t> numbers, int width, std::string& output) { Encode(numbers, width, output); }

void AppendRuns(std::span<const uint32_t> numbers, int width, std::string& output) { Encode(numbers, width, output); }

}  // namespace varve::parquet
