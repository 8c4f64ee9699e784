#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "engine/scan/selection.h"

namespace varve::engine {

/// The integers from `least` to `greatest`, both included.
struct Interval {
  int64_t least = INT64_MIN;
  int64_t greatest = INT64_MAX;

  bool operator==(const Interval&) const = default;
};

/// Integers as distances from the least of them, each in as few whole bytes as the greatest needs.
class PackedIntegers {
 public:
  explicit PackedIntegers(std::span<const int64_t> values);

  /// T is int16_t, int32_t, uint32_t or int64_t.
  template <typename T>
  void Unpack(const Selection& rows, T* output) const;

  /// `rows` all lie in one block: the Selection::kCapacity rows from a multiple of that.
  void KeepWithin(Interval interval, Selection& rows) const;

  /// `passes` has a flag for each value, none of which is negative.
  void KeepFlagged(std::span<const uint8_t> passes, Selection& rows) const;

  size_t bytes() const;

 private:
  int64_t base_ = 0;
  std::variant<std::vector<uint8_t>, std::vector<uint16_t>, std::vector<uint32_t>, std::vector<uint64_t>> distances_;
  std::vector<Interval> blocks_;
};

}  // namespace varve::engine
