#pragma once

// MurmurHash3 in its variant of 128 bits for x64. It is here whole, so that loops over values can inline it.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace varve {

class Murmur3 {
 public:
  /// The low half, then the high.
  using Digest = std::array<uint64_t, 2>;

  static Digest Of(std::string_view bytes, uint64_t seed) {
    Murmur3 state(seed);
    const size_t length = bytes.size();
    for (; bytes.size() >= 2 * kWord; bytes.remove_prefix(2 * kWord)) {
      state.MixLow(Word(bytes));
      state.low_ = ((std::rotl(state.low_, 27) + state.high_) * 5) + 0x52DCE729;
      state.MixHigh(Word(bytes.substr(kWord)));
      state.high_ = ((std::rotl(state.high_, 31) + state.low_) * 5) + 0x38495AB5;
    }
    state.MixLow(Word(bytes));
    state.MixHigh(bytes.size() > kWord ? Word(bytes.substr(kWord)) : 0);
    return state.Finish(length);
  }

  /// Of the lowest `length` bytes of a little-endian word, whose others are zero.
  static Digest OfWord(uint64_t word, size_t length, uint64_t seed) {
    Murmur3 state(seed);
    state.MixLow(word);
    return state.Finish(length);
  }

 private:
  static constexpr size_t kWord = sizeof(uint64_t);
  static constexpr uint64_t kFirst = 0x87C37B91114253D5;
  static constexpr uint64_t kSecond = 0x4CF5AD432745937F;

  explicit Murmur3(uint64_t seed) : low_(seed), high_(seed) {}

  /// The first eight bytes. Those that are lacking count as zeros.
  static uint64_t Word(std::string_view bytes) {
    const auto load = [&]<typename T>(T part, size_t offset) {
      std::memcpy(&part, bytes.data() + offset, sizeof part);
      return uint64_t{part} << (8 * offset);
    };
    const size_t size = bytes.size();
    if (size >= kWord) {
      return load(uint64_t{}, 0);
    }
    // Loads that overlap cost less than a copy of varying length.
    if (size >= sizeof(uint32_t)) {
      return load(uint32_t{}, 0) | load(uint32_t{}, size - sizeof(uint32_t));
    }
    return size == 0 ? 0 : load(uint8_t{}, 0) | load(uint8_t{}, size / 2) | load(uint8_t{}, size - 1);
  }

  static uint64_t Avalanche(uint64_t word) {
    word = (word ^ (word >> 33)) * 0xFF51AFD7ED558CCD;
    word = (word ^ (word >> 33)) * 0xC4CEB9FE1A85EC53;
    return word ^ (word >> 33);
  }

  void MixLow(uint64_t word) { low_ ^= std::rotl(word * kFirst, 31) * kSecond; }
  void MixHigh(uint64_t word) { high_ ^= std::rotl(word * kSecond, 33) * kFirst; }

  Digest Finish(size_t length) const {
    const uint64_t sum = (low_ ^ length) + (high_ ^ length);
    const uint64_t high = Avalanche(sum + (high_ ^ length));
    const uint64_t low = Avalanche(sum) + high;
    return {low, low + high};
  }

  uint64_t low_;
  uint64_t high_;
};

}  // namespace varve
