#include "engine/scan/packed_integers.h"

#include <algorithm>

namespace varve::engine {
namespace {

constexpr size_t kBlock = Selection::kCapacity;

template <typename Distance>
std::vector<Distance> Pack(std::span<const int64_t> values, uint64_t base) {
  std::vector<Distance> distances(values.size());
  std::ranges::transform(values, distances.begin(), [base](int64_t value) { return value - base; });
  return distances;
}

/// Every x86-64 processor of the last ten years can compare several of these at a time.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
Interval IntervalOf(std::span<const int64_t> values) {
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  for (const int64_t value : values) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  return {least, greatest};
}

}  // namespace

PackedIntegers::PackedIntegers(std::span<const int64_t> values) {
  Interval whole{INT64_MAX, INT64_MIN};
  for (size_t first = 0; first < values.size(); first += kBlock) {
    const Interval block =
        blocks_.emplace_back(IntervalOf(values.subspan(first, std::min(kBlock, values.size() - first))));
    whole = {std::min(whole.least, block.least), std::max(whole.greatest, block.greatest)};
  }
  base_ = whole.least;
  const auto base = static_cast<uint64_t>(base_);
  if (const uint64_t span = whole.greatest - base; span <= UINT8_MAX) {
    distances_ = Pack<uint8_t>(values, base);
  } else if (span <= UINT16_MAX) {
    distances_ = Pack<uint16_t>(values, base);
  } else if (span <= UINT32_MAX) {
    distances_ = Pack<uint32_t>(values, base);
  } else {
    distances_ = Pack<uint64_t>(values, base);
  }
}

template <typename T>
void PackedIntegers::Unpack(const Selection& rows, T* output) const {
  std::visit(
      [&rows, output, base = static_cast<uint64_t>(base_)](const auto& distances) {
        const auto* from = distances.data();
        if (rows.is_range()) {
          std::ranges::transform(std::span(from + rows.front(), rows.size()), output,
                                 [base](auto distance) { return static_cast<T>(base + distance); });
        } else {
          rows.ForEach([=](size_t index, uint32_t row) { output[index] = static_cast<T>(base + from[row]); });
        }
      },
      distances_);
}

template void PackedIntegers::Unpack(const Selection&, int16_t*) const;
template void PackedIntegers::Unpack(const Selection&, int32_t*) const;
template void PackedIntegers::Unpack(const Selection&, uint32_t*) const;
template void PackedIntegers::Unpack(const Selection&, int64_t*) const;

void PackedIntegers::KeepWithin(Interval interval, Selection& rows) const {
  const Interval block = blocks_[rows.front() / kBlock];
  const Interval shared{std::max(interval.least, block.least), std::min(interval.greatest, block.greatest)};
  if (shared.least > shared.greatest) {
    rows.Clear();
  } else if (shared != block) {
    const uint64_t start = static_cast<uint64_t>(shared.least) - base_;
    const uint64_t span = static_cast<uint64_t>(shared.greatest) - shared.least;
    std::visit(
        [&](const auto& distances) {
          rows.Keep([from = distances.data(), start, span](uint32_t row) { return from[row] - start <= span; });
        },
        distances_);
  }
}

void PackedIntegers::KeepFlagged(std::span<const uint8_t> passes, Selection& rows) const {
  std::visit(
      [&rows, flags = passes.data() + base_](const auto& distances) {
        rows.Keep([from = distances.data(), flags](uint32_t row) { return flags[from[row]] != 0; });
      },
      distances_);
}

size_t PackedIntegers::bytes() const {
  return std::visit([](const auto& distances) { return std::span(distances).size_bytes(); }, distances_) +
         std::span(blocks_).size_bytes();
}

}  // namespace varve::engine
