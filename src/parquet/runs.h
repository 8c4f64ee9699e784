#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace varve::parquet {

/// Appends numbers of 1 to 16 bits each, the lowest first, and zeros to make their count a multiple of eight.
void AppendPacked(std::span<const uint16_t> numbers, int width, std::string& output);

/// Appends numbers of `width` bits each in Parquet's mix of repeated and bit-packed runs.
void AppendRuns(std::span<const uint8_t> numbers, int width, std::string& output);
void AppendRuns(std::span<const uint16_t> numbers, int width, std::string& output);

/// Appends the levels of a data page, which has none if they can only be zero.
void AppendLevels(std::span<const uint8_t> levels, unsigned highest, std::string& page);

/// Reads what AppendRuns writes. Fails with kIcebergBadData if that is corrupt or too short.
class RunReader {
 public:
  RunReader(std::string_view runs, int width) : rest_(runs), width_(width) {}

  /// Of bits that have no runs, as plain booleans are.
  static RunReader OfBits(std::string_view bits);

  /// In these three, `index` must be no less than any that has been read.
  uint32_t At(size_t index);
  void Read(size_t index, std::span<uint32_t> numbers);
  /// Whether one run repeats `number` from `index` on, `count` times at least.
  bool Repeats(size_t index, size_t count, uint32_t number);

  /// The first `count` numbers, which must fit a byte.
  std::vector<uint8_t> Expand(size_t count) &&;

 private:
  void NextRun();

  std::string_view rest_;
  int width_;
  /// The run at hand: its bytes, and the indexes that it covers.
  std::string_view bytes_;
  bool is_packed_ = false;
  size_t first_ = 0;
  size_t end_ = 0;
};

}  // namespace varve::parquet
