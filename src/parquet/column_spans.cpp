#include "parquet/column_spans.h"

#include <algorithm>

namespace varve::parquet {

std::vector<ColumnSpan> ColumnSpans(const FileLayout& layout, size_t row_group) {
  const std::vector<ChunkLayout>& chunks = layout.groups[row_group].chunks;
  std::vector<ColumnSpan> columns(layout.leaves.empty() ? 0 : layout.leaves.back().column + 1);
  for (size_t i = 0; i < chunks.size(); ++i) {
    if (const ChunkLayout& chunk = chunks[i]; chunk.start != UINT64_MAX) {
      ColumnSpan& span = columns[layout.leaves[i].column];
      span = {std::min(span.start, chunk.start), std::max(span.end, chunk.start + chunk.size)};
    }
  }
  return columns;
}

}  // namespace varve::parquet
