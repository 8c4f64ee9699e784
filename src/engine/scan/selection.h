#pragma once

#include <array>
#include <cstdint>
#include <duckdb.hpp>

namespace varve::engine {

/// A chunk's worth of rows at most, by their numbers, in rising order.
class Selection {
 public:
  static constexpr size_t kCapacity = STANDARD_VECTOR_SIZE;

  void SelectRange(size_t first, size_t count) {
    is_range_ = true;
    rows_[0] = static_cast<uint32_t>(first);
    size_ = count;
  }

  void Clear() { size_ = 0; }

  /// There must be room.
  void Append(const Selection& other) {
    is_range_ = false;
    other.ForEach([to = &rows_[size_]](size_t index, uint32_t row) { to[index] = row; });
    size_ += other.size_;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  uint32_t front() const { return rows_[0]; }

  /// Whether the rows are known to have no gaps between them.
  bool is_range() const { return is_range_; }

  /// Calls `visit` with each row's place in the selection, and its number.
  template <typename Visit>
  void ForEach(Visit visit) const {
    const size_t size = size_;
    if (const uint32_t first = front(); is_range_) {
      for (size_t i = 0; i < size; ++i) {
        visit(i, static_cast<uint32_t>(first + i));
      }
    } else {
      for (size_t i = 0; i < size; ++i) {
        visit(i, rows_[i]);
      }
    }
  }

  /// Keeps the rows for whose number `passes` holds.
  template <typename Test>
  void Keep(Test passes) {
    size_t kept = 0;
    ForEach([&](size_t /*index*/, uint32_t row) {
      rows_[kept] = row;
      kept += passes(row) ? 1 : 0;
    });
    Narrow(kept);
  }

  /// Keeps the rows at these places in the selection.
  void KeepAt(const duckdb::SelectionVector& places, size_t count) {
    if (count == size_) {
      return;
    }
    const uint32_t first = front();
    for (size_t i = 0; i < count; ++i) {
      const size_t place = places.get_index(i);
      rows_[i] = is_range_ ? static_cast<uint32_t>(first + place) : rows_[place];
    }
    Narrow(count);
  }

  /// A copy of the numbers, which a vector may keep.
  duckdb::SelectionVector ToVector() const {
    duckdb::SelectionVector numbers(size_);
    ForEach([to = numbers.data()](size_t index, uint32_t row) { to[index] = row; });
    return numbers;
  }

 private:
  void Narrow(size_t size) {
    is_range_ = is_range_ && size == size_;
    size_ = size;
  }

  /// Of a range, only the first is sure to be set.
  std::array<uint32_t, kCapacity> rows_{};
  size_t size_ = 0;
  bool is_range_ = false;
};

}  // namespace varve::engine
