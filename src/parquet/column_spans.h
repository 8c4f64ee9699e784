#pragma once

#include <cstdint>
#include <vector>

#include "parquet/file_layout.h"

namespace varve::parquet {

/// The bytes that hold one top-level column of one row group.
struct ColumnSpan {
  uint64_t start = UINT64_MAX;
  uint64_t end = 0;

  uint64_t size() const { return end > start ? end - start : 0; }
};

/// The span of each column of a row group.
std::vector<ColumnSpan> ColumnSpans(const FileLayout& layout, size_t row_group);

}  // namespace varve::parquet
