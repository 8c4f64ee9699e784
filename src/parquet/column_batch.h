#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

namespace varve::parquet {

/// Strings that are each one of a few.
struct PickedStrings {
  using value_type = std::string_view;

  size_t size() const { return picks.size(); }
  std::string_view operator[](size_t index) const { return choices[picks[index]]; }
  PickedStrings subspan(size_t first, size_t count) const { return {choices, picks.subspan(first, count)}; }

  std::span<const std::string_view> choices;
  std::span<const uint32_t> picks;
};

/// Some whole rows of one leaf, in Parquet's model of nesting.
struct ColumnBatch {
  using Values = std::variant<std::span<const int32_t>, std::span<const int64_t>, std::span<const float>,
                              std::span<const double>, std::span<const std::string_view>, PickedStrings>;

  size_t RowCount() const;
  size_t ValueCount() const;
  /// About what the values take in the plain encoding.
  size_t PlainBytes() const;

  /// Splits off the first `count` rows, or all if there are fewer.
  ColumnBatch TakeRows(size_t count, int max_definition);

  /// A level for each slot. There are no repetitions outside a list or a map.
  std::span<const uint8_t> definitions;
  std::span<const uint8_t> repetitions;
  /// Those that are not NULL, in the leaf's physical type. Booleans are the int32_t 0 and 1.
  Values values;
};

}  // namespace varve::parquet
