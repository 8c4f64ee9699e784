#include "iceberg/theta_sketch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/murmur3.h"
#include "iceberg/values.h"

namespace varve::iceberg {
namespace {

constexpr uint64_t kSeed = 9001;
constexpr size_t kKeptHashes = 4096;
constexpr size_t kFewestSlots = 16;

/// The first of the one to three words that come before a compact sketch's hashes. The second has their number, and the
/// third is theta. A sketch of one word has one hash at most.
struct Preamble {
  static constexpr uint8_t kReadOnly = 2;
  static constexpr uint8_t kEmpty = 4;
  static constexpr uint8_t kCompact = 8;
  static constexpr uint8_t kOrdered = 16;

  uint8_t words = 1;
  uint8_t version = 3;
  uint8_t family = 3;
  uint16_t unused [[gnu::packed]] = 0;
  uint8_t flags = kReadOnly | kCompact | kOrdered;
  uint16_t seed_hash = 0x93CC;
};

/// The hash of a value's binary form in the specification. Zero stands for none.
template <typename T>
uint64_t Hash(T value) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return value.empty() ? 0 : Murmur3::Of(value, kSeed)[0] >> 1;  // DataSketches ignores what is empty.
  } else {
    using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint8_t>>;
    return Murmur3::OfWord(std::bit_cast<Bits>(value), sizeof value, kSeed)[0] >> 1;
  }
}

uint64_t HashUnscaled(int64_t digits) {
  const int length = (std::bit_width(static_cast<uint64_t>(digits ^ (digits >> 63))) / 8) + 1;
  return Murmur3::OfWord(std::byteswap(static_cast<uint64_t>(digits) << (64 - (8 * length))), length, kSeed)[0] >> 1;
}

uint64_t HashUnscaled(std::string_view padded) {
  return Hash<std::string_view>(DecimalToBytes(DecimalFromBytes(padded).unscaled()));
}

}  // namespace

template <typename T>
void ThetaSketch::Add(const Type& type, std::span<const T> values) {
  const auto add = [&](auto hash_of) {
    std::array<uint64_t, 1024> low;
    for (size_t first = 0; first < values.size(); first += low.size()) {
      const uint64_t theta = theta_.load(std::memory_order_relaxed);
      size_t count = 0;
      for (const T value : values.subspan(first, std::min(low.size(), values.size() - first))) {
        const uint64_t hash = hash_of(value);
        low[count] = hash;
        count += hash < theta ? 1 : 0;
      }
      if (count > 0) {
        const std::scoped_lock lock(mutex_);
        Insert({low.data(), count});
      }
    }
  };
  if constexpr (!std::is_floating_point_v<T>) {
    if (type.id == TypeId::kDecimal) {
      add([](T value) { return HashUnscaled(value); });
      return;
    }
  }
  if constexpr (std::is_same_v<T, int32_t>) {
    if (type.id == TypeId::kBoolean) {
      add([](T value) { return Hash(static_cast<uint8_t>(value)); });
      return;
    }
  }
  add([](T value) { return Hash(value); });
}

template void ThetaSketch::Add(const Type&, std::span<const int32_t>);
template void ThetaSketch::Add(const Type&, std::span<const int64_t>);
template void ThetaSketch::Add(const Type&, std::span<const float>);
template void ThetaSketch::Add(const Type&, std::span<const double>);
template void ThetaSketch::Add(const Type&, std::span<const std::string_view>);

bool ThetaSketch::Merge(std::string_view compact) {
  if (compact.empty() || compact.size() % sizeof(uint64_t) != 0) {
    return false;
  }
  std::vector<uint64_t> words(compact.size() / sizeof(uint64_t));
  std::memcpy(words.data(), compact.data(), compact.size());
  const auto preamble = std::bit_cast<Preamble>(words[0]);
  constexpr Preamble kOurs;
  if (preamble.version != kOurs.version || preamble.family != kOurs.family || preamble.words < 1 ||
      preamble.words > std::min<size_t>(3, words.size())) {
    return false;
  }
  if ((preamble.flags & Preamble::kEmpty) != 0) {
    return true;
  }
  const auto hashes = std::span(words).subspan(preamble.words);
  const uint64_t theta = preamble.words == 3 ? words[2] : kAllHashes;
  if (preamble.seed_hash != kOurs.seed_hash || theta == 0 || theta > kAllHashes ||
      hashes.size() != (preamble.words == 1 ? 1 : static_cast<uint32_t>(words[1]))) {
    return false;
  }
  const std::scoped_lock lock(mutex_);
  theta_ = std::min(theta_.load(), theta);
  Insert(hashes);
  return true;
}

int64_t ThetaSketch::Estimate() {
  const std::scoped_lock lock(mutex_);
  constexpr double kMost = 1e18;
  const auto kept = static_cast<double>(Trim().size());
  return std::llround(std::min(kept * (static_cast<double>(kAllHashes) / static_cast<double>(theta_)), kMost));
}

std::string ThetaSketch::ToCompact() {
  const std::scoped_lock lock(mutex_);
  std::vector<uint64_t> hashes = Trim();
  std::ranges::sort(hashes);
  Preamble preamble;
  if (theta_ < kAllHashes) {
    preamble.words = 3;
  } else if (hashes.empty()) {
    preamble.flags |= Preamble::kEmpty;
  } else {
    preamble.words = 2;
  }
  // Beside the count is the share of the values that were offered to the sketch.
  const uint64_t count = hashes.size() | uint64_t{std::bit_cast<uint32_t>(1.0F)} << 32;
  const std::array<uint64_t, 3> start{std::bit_cast<uint64_t>(preamble), count, theta_};
  hashes.insert(hashes.begin(), start.begin(), start.begin() + preamble.words);
  return {reinterpret_cast<const char*>(hashes.data()), std::span(hashes).size_bytes()};
}

void ThetaSketch::Insert(std::span<const uint64_t> hashes) {
  for (const uint64_t hash : hashes) {
    if (2 * count_ >= slots_.size()) [[unlikely]] {
      Rebuild();
    }
    if (hash == 0 || hash >= theta_.load(std::memory_order_relaxed)) {
      continue;
    }
    const size_t mask = slots_.size() - 1;
    size_t slot = hash & mask;
    while (slots_[slot] != hash && slots_[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    count_ += slots_[slot] == 0 ? 1 : 0;
    slots_[slot] = hash;
  }
}

/// Lowers theta until few enough hashes are below it, and returns those.
std::vector<uint64_t> ThetaSketch::Trim() {
  std::vector<uint64_t> hashes = slots_;
  std::erase_if(hashes, [theta = theta_.load()](uint64_t hash) { return hash == 0 || hash >= theta; });
  if (hashes.size() > kKeptHashes) {
    std::ranges::nth_element(hashes, hashes.begin() + kKeptHashes);
    theta_ = hashes[kKeptHashes];
    hashes.resize(kKeptHashes);
  }
  return hashes;
}

void ThetaSketch::Rebuild() {
  const std::vector<uint64_t> hashes = Trim();
  slots_.assign(std::max(kFewestSlots, std::bit_ceil(4 * hashes.size())), 0);
  count_ = 0;
  Insert(hashes);
}

}  // namespace varve::iceberg
