#pragma once

#include <cstdint>
#include <span>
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
  /// T is int32_t or int64_t, and there is a value at least.
  template <typename T>
  explicit PackedIntegers(std::span<const T> values);

  const Interval& whole() const { return whole_; }

  /// T is int16_t, int32_t or int64_t.
  template <typename T>
  void Unpack(const Selection& rows, T* output) const;

  /// `rows` all lie in one block: the Selection::kCapacity rows from a multiple of that.
  void KeepWithin(Interval interval, Selection& rows) const;

  /// `passes` has a flag for each integer of the whole interval.
  void KeepFlagged(const uint8_t* passes, Selection& rows) const;

  /// `bits` has one for each integer from `first` on, as far as the values of `rows` go.
  void KeepListed(const uint32_t* bits, int64_t first, Selection& rows) const;

  size_t bytes() const;

 private:
  template <typename Visit>
  void WithDistances(Visit visit) const;

  Interval whole_{INT64_MAX, INT64_MIN};
  duckdb::AllocatedData distances_;
  std::vector<Interval> blocks_;
};

}  // namespace varve::engine
