#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <duckdb.hpp>
#include <span>

#include "base/vectorized.h"

namespace varve::engine {

/// Eight flags, each 0 or 1, as the bits of a byte.
inline uint8_t BitsOf(const uint8_t* flags) {
  uint64_t word = 0;
  std::memcpy(&word, flags, sizeof word);
  return static_cast<uint8_t>((word * 0x0102040810204080) >> 56);
}

/// A chunk's worth of rows at most, by their numbers, in rising order.
class Selection {
 public:
  /// A block is this many rows, from a multiple of it.
  static constexpr size_t kCapacity = STANDARD_VECTOR_SIZE;
  /// Rows are handled eight at a time, so arrays have room for as many more.
  static constexpr size_t kRoom = kCapacity + 8;
  using Flags = std::array<uint8_t, kRoom>;

  void SelectRange(size_t first, size_t count) {
    rows_[0] = static_cast<uint32_t>(first);
    size_ = count;
    run_count_ = 1;
    run_ends_[0] = static_cast<uint32_t>(count);
  }

  void SelectRows(std::span<const uint32_t> rows);

  void Clear() { size_ = run_count_ = 0; }

  /// There must be room.
  void Append(const Selection& other) {
    other.ForEach([to = &rows_[size_]](size_t index, size_t row) { to[index] = static_cast<uint32_t>(row); });
    size_ += other.size_;
    run_count_ = 0;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  uint32_t front() const { return rows_[0]; }

  /// Whether the rows are known to have no gaps between them.
  bool is_range() const { return run_count_ == 1; }

  /// Calls `visit` with each row's place in the selection, and its number.
  template <typename Visit>
  void ForEach(Visit visit) const {
    size_t index = 0;
    for (const size_t end : std::span(run_ends_).first(run_count_)) {
      for (const size_t shift = rows_[index] - index; index < end; ++index) {
        visit(index, shift + index);
      }
    }
    for (const size_t size = size_; index < size; ++index) {
      visit(index, size_t{rows_[index]});
    }
  }

  /// Keeps the rows for whose number `passes` holds.
  template <typename Test>
  void Keep(Test passes) {
    if (is_range()) {
      Flags flags;
      Vectorized([&] {
        const Test test = passes;
        uint8_t* const __restrict to = flags.data();
        for (size_t i = 0, first = front(), size = size_; i < size; ++i) {
          to[i] = test(first + i) ? 1 : 0;
        }
      });
      KeepFlagged(flags);
      return;
    }
    size_t kept = 0;
    for (const uint32_t row : std::span(rows_).first(size_)) {
      rows_[kept] = row;
      kept += passes(size_t{row}) ? 1 : 0;
    }
    Narrow(kept);
  }

  /// Keeps the rows whose bit is set, the lowest first.
  void KeepSetBits(const uint8_t* bits);

  /// Keeps the rows at these places in the selection.
  void KeepAt(const duckdb::SelectionVector& places, size_t count);

  /// `rows` rise, and lie in the one block that the selection is of.
  void Drop(std::span<const uint32_t> rows);

  /// A copy of the numbers, which a vector may keep.
  duckdb::SelectionVector ToVector() const {
    duckdb::SelectionVector numbers(size_);
    ForEach([to = numbers.data()](size_t index, size_t row) { to[index] = static_cast<uint32_t>(row); });
    return numbers;
  }

 private:
  static constexpr size_t kMostRuns = 48;

  /// Of a range, with a flag for each row.
  void KeepFlagged(Flags& flags);
  template <typename Bits>
  void KeepOfRange(Bits bits_at);
  void SplitRange(std::span<const uint32_t> gaps);

  void Narrow(size_t size) {
    run_count_ = size == size_ ? run_count_ : 0;
    size_ = size;
  }

  /// Of a range, only the first is sure to be set.
  std::array<uint32_t, kRoom> rows_{};
  size_t size_ = 0;
  /// If the rows are known to be a few runs without gaps, the place where each ends.
  std::array<uint32_t, kMostRuns> run_ends_{};
  size_t run_count_ = 0;
};

}  // namespace varve::engine
