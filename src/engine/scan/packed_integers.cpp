#include "engine/scan/packed_integers.h"

#include <algorithm>

namespace varve::engine {
namespace {

constexpr size_t kBlock = Selection::kCapacity;

template <typename T>
Interval IntervalOf(std::span<const T> values) {
  Interval interval;
  Vectorized([&] {
    T least = values[0];
    T greatest = values[0];
    for (const T value : values) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
    interval = {least, greatest};
  });
  return interval;
}

}  // namespace

/// Calls `visit` with the distances, as a pointer to their type.
template <typename Visit>
void PackedIntegers::WithDistances(Visit visit) const {
  void* const distances = const_cast<duckdb::data_ptr_t>(distances_.get());
  if (const uint64_t span = static_cast<uint64_t>(whole_.greatest) - whole_.least; span <= UINT8_MAX) {
    visit(static_cast<uint8_t*>(distances));
  } else if (span <= UINT16_MAX) {
    visit(static_cast<uint16_t*>(distances));
  } else if (span <= UINT32_MAX) {
    visit(static_cast<uint32_t*>(distances));
  } else {
    visit(static_cast<uint64_t*>(distances));
  }
}

template <typename T>
PackedIntegers::PackedIntegers(std::span<const T> values) {
  blocks_.reserve((values.size() + kBlock - 1) / kBlock);
  for (size_t first = 0; first < values.size(); first += kBlock) {
    const Interval block =
        blocks_.emplace_back(IntervalOf(values.subspan(first, std::min(kBlock, values.size() - first))));
    whole_ = {std::min(whole_.least, block.least), std::max(whole_.greatest, block.greatest)};
  }
  WithDistances([&]<typename Distance>(Distance* /*none yet*/) {
    distances_ = duckdb::Allocator::DefaultAllocator().Allocate(values.size() * sizeof(Distance));
    Vectorized(
        [values, to = reinterpret_cast<Distance*>(distances_.get()), base = static_cast<Distance>(whole_.least)] {
          std::ranges::transform(values, to, [base](T value) { return static_cast<Distance>(value) - base; });
        });
  });
}

template PackedIntegers::PackedIntegers(std::span<const int32_t>);
template PackedIntegers::PackedIntegers(std::span<const int64_t>);

template <typename T>
void PackedIntegers::Unpack(const Selection& rows, T* output) const {
  using Unsigned = std::make_unsigned_t<T>;
  WithDistances([&](const auto* from) {
    Vectorized([&rows, from, output, base = static_cast<Unsigned>(whole_.least)] {
      rows.ForEach(
          [=](size_t index, size_t row) { output[index] = static_cast<T>(base + static_cast<Unsigned>(from[row])); });
    });
  });
}

template void PackedIntegers::Unpack(const Selection&, int16_t*) const;
template void PackedIntegers::Unpack(const Selection&, int32_t*) const;
template void PackedIntegers::Unpack(const Selection&, int64_t*) const;

void PackedIntegers::KeepWithin(Interval interval, Selection& rows) const {
  const Interval block = blocks_[rows.front() / kBlock];
  const Interval shared{std::max(interval.least, block.least), std::min(interval.greatest, block.greatest)};
  if (shared.least > shared.greatest) {
    rows.Clear();
  } else if (shared != block) {
    WithDistances([&]<typename Distance>(Distance* from) {
      const auto start = static_cast<Distance>(static_cast<uint64_t>(shared.least) - whole_.least);
      const auto span = static_cast<Distance>(static_cast<uint64_t>(shared.greatest) - shared.least);
      rows.Keep([=](size_t row) { return static_cast<Distance>(from[row] - start) <= span; });
    });
  }
}

void PackedIntegers::KeepFlagged(const uint8_t* passes, Selection& rows) const {
  WithDistances([&](const auto* from) { rows.Keep([=](size_t row) { return passes[from[row]] != 0; }); });
}

void PackedIntegers::KeepListed(const uint32_t* bits, int64_t first, Selection& rows) const {
  WithDistances([&](const auto* from) {
    rows.Keep([=, shift = static_cast<uint32_t>(static_cast<uint64_t>(whole_.least) - first)](size_t row) {
      const uint32_t place = static_cast<uint32_t>(from[row]) + shift;
      return ((bits[place / 32] >> (place % 32)) & 1) != 0;
    });
  });
}

size_t PackedIntegers::bytes() const { return distances_.GetSize() + std::span(blocks_).size_bytes(); }

}  // namespace varve::engine
