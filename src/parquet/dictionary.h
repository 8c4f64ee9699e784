#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace varve::parquet {

/// Numbers distinct values from zero, in the order in which they come. T is a number or std::string_view. Two values
/// are the same just if their bytes are. There must be no more of them than the greatest Code.
template <typename T, typename Code = uint32_t>
class Dictionary {
  static constexpr bool kIsBytes = std::is_same_v<T, std::string_view>;

 public:
  Dictionary() { Rebuild(kFewestSlots); }

  size_t size() const { return entries_.size(); }
  size_t value_bytes() const { return kIsBytes ? bytes_.size() : size() * sizeof(T); }

  /// A string is valid until the next value is added.
  T operator[](size_t code) const {
    if constexpr (kIsBytes) {
      return {bytes_.data() + entries_[code].start, entries_[code].key.size};
    } else {
      return std::bit_cast<T>(entries_[code].key);
    }
  }

  /// Adds the value if it is new.
  [[gnu::always_inline]] Code CodeOf(T value) {
    const Key key = KeyOf(value);
    size_t slot = Hash(key) >> shift_;
    for (; slots_[slot] != 0; slot = (slot + 1) & (slots_.size() - 1)) {
      const Code code = slots_[slot] - 1;
      if (entries_[code].key == key && (IsWhole(key) || (*this)[code] == value)) {
        return code;
      }
    }
    return Add(value, key, slot);
  }

  /// Keeps the memory, for as many values may come again.
  void Clear() {
    entries_.clear();
    bytes_.clear();
    std::ranges::fill(slots_, 0);
  }

 private:
  static constexpr size_t kFewestSlots = 16;
  /// So sparse that a search seldom takes a second step, which the processor would not foresee.
  static constexpr size_t kSlotsPerEntry = 4;
  static constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

  /// All the bytes of a short string, or else its hash.
  struct StringKey {
    bool operator==(const StringKey&) const = default;

    uint64_t front = 0;
    uint64_t back = 0;
    size_t size = 0;
  };
  using Key = std::conditional_t<kIsBytes, StringKey, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

  struct NumberEntry {
    Key key;
  };
  struct StringEntry {
    Key key;
    size_t start;
  };

  static bool IsWhole(const Key& key) {
    if constexpr (kIsBytes) {
      return key.size <= 2 * sizeof(uint64_t);
    }
    return true;
  }

  [[gnu::always_inline]] static Key KeyOf(T value) {
    if constexpr (kIsBytes) {
      const size_t size = value.size();
      const auto byte = [&](size_t place) { return uint64_t{static_cast<uint8_t>(value[place])}; };
      const auto word = [&](size_t place) {
        uint32_t bits = 0;
        std::memcpy(&bits, value.data() + place, sizeof bits);
        return uint64_t{bits};
      };
      if (size < 4) {
        return {size == 0 ? 0 : (byte(0) << 16) | (byte(size / 2) << 8) | byte(size - 1), 0, size};
      }
      if (!IsWhole({.size = size})) {
        return {std::hash<std::string_view>()(value), 0, size};
      }
      // Four words that may overlap cover any length from 4 to 16.
      const size_t step = size / 8 * 4;
      return {(word(0) << 32) | word(step), (word(size - 4) << 32) | word(size - 4 - step), size};
    } else {
      return std::bit_cast<Key>(value);
    }
  }

  /// Its high bits are the good ones.
  static uint64_t Hash(const Key& key) {
    const auto mix = [](uint64_t bits) { return (bits ^ (bits >> 32)) * kGoldenRatio; };
    if constexpr (kIsBytes) {
      return mix(mix(key.front) + key.back + key.size);
    } else {
      return mix(key);
    }
  }

  [[gnu::noinline]] Code Add([[maybe_unused]] T value, Key key, size_t slot) {
    if constexpr (kIsBytes) {
      entries_.push_back({key, bytes_.size()});
      bytes_ += value;
    } else {
      entries_.push_back({key});
    }
    slots_[slot] = static_cast<Code>(size());
    if (size() * kSlotsPerEntry > slots_.size()) {
      Rebuild(slots_.size() * 2);
    }
    return static_cast<Code>(size() - 1);
  }

  void Rebuild(size_t slot_count) {
    slots_.assign(slot_count, 0);
    shift_ = std::countl_zero(slot_count - 1);
    for (size_t code = 0; code < size(); ++code) {
      size_t slot = Hash(entries_[code].key) >> shift_;
      while (slots_[slot] != 0) {
        slot = (slot + 1) & (slot_count - 1);
      }
      slots_[slot] = static_cast<Code>(code + 1);
    }
  }

  std::vector<std::conditional_t<kIsBytes, StringEntry, NumberEntry>> entries_;
  std::string bytes_;
  /// By hash, one more than an entry's code.
  std::vector<Code> slots_;
  size_t shift_ = 0;
};

}  // namespace varve::parquet
