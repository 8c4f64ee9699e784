#include "engine/scan/selection.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace varve::engine {
namespace {

/// For each byte, the places of its set bits.
constexpr auto kSetBits = [] {
  std::array<std::array<uint8_t, 8>, 256> places{};
  for (size_t byte = 0; byte < places.size(); ++byte) {
    for (size_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) {
        places[byte][count++] = bit;
      }
    }
  }
  return places;
}();

}  // namespace

void Selection::SelectRows(std::span<const uint32_t> rows) {
  std::ranges::copy(rows, rows_.begin());
  size_ = rows.size();
  run_count_ = 0;
}

void Selection::KeepAt(const duckdb::SelectionVector& places, size_t count) {
  if (count == size_) {
    return;
  }
  const uint32_t first = front();
  const bool was_range = is_range();
  for (size_t i = 0; i < count; ++i) {
    const size_t place = places.get_index(i);
    rows_[i] = was_range ? static_cast<uint32_t>(first + place) : rows_[place];
  }
  Narrow(count);
}

/// `bits_at` gives the verdicts on the eight rows from a place on.
template <typename Bits>
void Selection::KeepOfRange(Bits bits_at) {
  size_t kept = 0;
  Vectorized([&kept, bits_at, first = front(), size = size_, to = rows_.data()] {
    size_t count = 0;
    const auto add = [&](size_t place, uint8_t bits) {
      const std::array<uint8_t, 8> places = kSetBits[bits];
      for (size_t i = 0; i < places.size(); ++i) {
        to[count + i] = static_cast<uint32_t>(first + place) + places[i];
      }
      count += std::popcount(bits);
    };
    size_t place = 0;
    for (; place + 8 <= size; place += 8) {
      add(place, bits_at(place));
    }
    if (place < size) {
      add(place, bits_at(place) & ((1U << (size - place)) - 1));
    }
    kept = count;
  });
  Narrow(kept);
}

void Selection::KeepFlagged(Flags& flags) {
  std::fill_n(&flags[size_], 8, 0);
  KeepOfRange([from = flags.data()](size_t place) { return BitsOf(from + place); });
}

void Selection::KeepSetBits(const uint8_t* bits) {
  if (is_range() && front() % 8 == 0) {
    KeepOfRange([from = bits + (front() / 8)](size_t place) { return from[place / 8]; });
  } else {
    Keep([bits](size_t row) { return ((bits[row / 8] >> (row % 8)) & 1) != 0; });
  }
}

void Selection::Drop(std::span<const uint32_t> rows) {
  if (rows.empty() || empty()) {
    return;
  }
  if (rows.size() >= kMostRuns) {
    Flags passes;
    passes.fill(1);
    for (const uint32_t row : rows) {
      passes[row % kCapacity] = 0;
    }
    Keep(
        [from = passes.data(), start = rows[0] - (rows[0] % kCapacity)](size_t row) { return from[row - start] != 0; });
  } else if (is_range()) {
    SplitRange(rows);
  } else {
    uint32_t* const end = rows_.data() + size_;
    uint32_t* to = rows_.data();
    uint32_t* from = to;
    for (const uint32_t row : rows) {
      uint32_t* const next = std::lower_bound(from, end, row);
      to = to == from ? next : std::copy(from, next, to);
      from = next != end && *next == row ? next + 1 : next;
    }
    Narrow((to == from ? end : std::copy(from, end, to)) - rows_.data());
  }
}

void Selection::SplitRange(std::span<const uint32_t> gaps) {
  uint32_t next = front();
  const auto end = static_cast<uint32_t>(next + size_);
  size_ = run_count_ = 0;
  const auto add_run_before = [&](uint32_t row) {
    if (row > next) {
      // Filling eight at a time may overshoot, for which there is room.
      for (uint32_t done = 0, *to = &rows_[size_]; done < row - next; done += 8) {
        std::iota(to + done, to + done + 8, next + done);
      }
      size_ += row - next;
      run_ends_[run_count_++] = static_cast<uint32_t>(size_);
    }
    next = std::max(next, row + 1);
  };
  Vectorized([&] {
    for (const uint32_t gap : gaps) {
      add_run_before(std::min(gap, end));
    }
    add_run_before(end);
  });
}

}  // namespace varve::engine
