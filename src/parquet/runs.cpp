#include "parquet/runs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/error.h"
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

/// Writes 16 bytes, of which the first `width` count.
template <typename T>
void PackGroup(const T* numbers, int width, char* to) {
  const auto four = [&](size_t first) {
    return uint64_t{numbers[first]} | (uint64_t{numbers[first + 1]} << width) |
           (uint64_t{numbers[first + 2]} << (2 * width)) | (uint64_t{numbers[first + 3]} << (3 * width));
  };
  const uint64_t back = four(4);
  const std::array<uint64_t, 2> bits = {four(0) | (back << ((4 * width) - 1) << 1), back >> (64 - (4 * width))};
  std::memcpy(to, bits.data(), sizeof bits);
}

template <typename T>
void Pack(std::span<const T> numbers, int width, std::string& output) {
  const size_t start = output.size();
  const size_t end = start + ((numbers.size() + kGroup - 1) / kGroup * width);
  output.resize_and_overwrite(end + (kGroup * sizeof(uint16_t)), [=](char* bytes, size_t /*room*/) mutable {
    char* next = bytes + start;
    for (; numbers.size() >= kGroup; numbers = numbers.subspan(kGroup), next += width) {
      PackGroup(numbers.data(), width, next);
    }
    std::array<T, kGroup> last{};
    std::ranges::copy(numbers, last.begin());
    PackGroup(last.data(), width, next);
    return end;
  });
}

template <typename T>
void AppendPackedRun(std::span<const T> numbers, int width, std::string& output) {
  if (!numbers.empty()) {
    AppendVarint((((numbers.size() + kGroup - 1) / kGroup) << 1) | 1, output);
    Pack(numbers, width, output);
  }
}

/// Whether the `count` numbers from `first` are there, and all alike. A few are probed without a branch first.
template <typename T>
bool Repeats(std::span<const T> numbers, size_t first, size_t count) {
  return first + count <= numbers.size() &&
         ((numbers[first] ^ numbers[first + 1]) | (numbers[first] ^ numbers[first + (count / 3)]) |
          (numbers[first] ^ numbers[first + (count / 2)]) | (numbers[first] ^ numbers[first + count - 5]) |
          (numbers[first] ^ numbers[first + count - 1])) == 0 &&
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

/// Reads up to eight bytes past the last group.
template <int kWidth>
void UnpackGroups(const char* from, size_t groups, uint32_t* to) {
  for (; groups > 0; --groups, from += kWidth, to += kGroup) {
    [&]<size_t... kPlace>(std::index_sequence<kPlace...>) {
      const auto word_at = [from](size_t bit) {
        uint64_t word = 0;
        std::memcpy(&word, from + (bit / 8), sizeof word);
        return word >> (bit % 8);
      };
      ((to[kPlace] = static_cast<uint32_t>(word_at(kPlace * kWidth) & ((uint64_t{1} << kWidth) - 1))), ...);
    }(std::make_index_sequence<kGroup>());
  }
}

constexpr int kWidest = 32;

/// By width.
constexpr auto kUnpackers = []<int... kWidth>(std::integer_sequence<int, kWidth...>) {
  return std::array{UnpackGroups<kWidth>...};
}(std::make_integer_sequence<int, kWidest + 1>());

}  // namespace

void AppendPacked(std::span<const uint16_t> numbers, int width, std::string& output) { Pack(numbers, width, output); }

void AppendRuns(std::span<const uint8_t> numbers, int width, std::string& output) { Encode(numbers, width, output); }

void AppendRuns(std::span<const uint16_t> numbers, int width, std::string& output) { Encode(numbers, width, output); }

void AppendLevels(std::span<const uint8_t> levels, unsigned highest, std::string& page) {
  if (highest > 0) {
    std::string runs;
    AppendRuns(levels, std::bit_width(highest), runs);
    const auto length = static_cast<uint32_t>(runs.size());
    page.append(reinterpret_cast<const char*>(&length), sizeof length).append(runs);
  }
}

RunReader RunReader::OfBits(std::string_view bits) {
  RunReader reader(bits.substr(bits.size()), 1);
  reader.bytes_ = bits;
  reader.is_packed_ = true;
  reader.end_ = bits.size() * 8;
  return reader;
}

void RunReader::NextRun() {
  uint64_t header = 0;
  bool goes_on = true;
  for (int shift = 0; goes_on; shift += 7) {
    if (rest_.empty() || shift > kWidest || width_ < 0 || width_ > kWidest) {
      Fail(ErrorKind::kIcebergBadData, "A Parquet page is corrupt");
    }
    header |= (uint64_t{static_cast<uint8_t>(rest_[0])} & 0x7F) << shift;
    goes_on = (rest_[0] & 0x80) != 0;
    rest_.remove_prefix(1);
  }
  is_packed_ = (header & 1) != 0;
  const size_t count = header >> 1;
  bytes_ = rest_.substr(0, is_packed_ ? count * width_ : (width_ + 7) / 8);
  rest_.remove_prefix(bytes_.size());
  first_ = std::exchange(end_, end_ + (is_packed_ ? count * kGroup : count));
}

uint32_t RunReader::At(size_t index) {
  while (index >= end_) {
    NextRun();
  }
  const size_t bit = is_packed_ ? (index - first_) * width_ : 0;
  if (bit + width_ > bytes_.size() * 8) {
    Fail(ErrorKind::kIcebergBadData, "A Parquet page is cut short");
  }
  uint64_t bits = 0;
  std::memcpy(&bits, bytes_.data() + (bit / 8), std::min(sizeof bits, bytes_.size() - (bit / 8)));
  return static_cast<uint32_t>((bits >> (bit % 8)) & ((uint64_t{1} << width_) - 1));
}

void RunReader::Read(size_t index, std::span<uint32_t> numbers) {
  while (!numbers.empty()) {
    numbers[0] = At(index);
    const size_t in_run = std::min(numbers.size(), end_ - index);
    size_t count = 1;
    if (!is_packed_ || width_ == 0) {
      count = in_run;
      std::fill_n(numbers.begin(), count, uint32_t{numbers[0]});
    } else if ((index - first_) % kGroup == 0) {
      // The runs that follow are room for the unpacker to read into.
      const size_t offset = (index - first_) / kGroup * width_;
      const size_t room = bytes_.size() + rest_.size() - offset;
      const size_t groups = std::min(in_run / kGroup, (room - std::min(room, sizeof(uint64_t))) / width_);
      kUnpackers[width_](bytes_.data() + offset, groups, numbers.data());
      count = std::max(count, groups * kGroup);
    }
    index += count;
    numbers = numbers.subspan(count);
  }
}

bool RunReader::Repeats(size_t index, size_t count, uint32_t number) {
  return At(index) == number && !is_packed_ && count <= end_ - index;
}

std::vector<uint8_t> RunReader::Expand(size_t count) && {
  std::vector<uint8_t> numbers;
  while (numbers.size() < count) {
    numbers.push_back(static_cast<uint8_t>(At(numbers.size())));
    if (!is_packed_) {
      numbers.resize(std::min(end_, count), numbers.back());
    }
  }
  return numbers;
}

}  // namespace varve::parquet
