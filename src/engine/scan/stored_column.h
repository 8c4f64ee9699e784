#pragma once

#include <cstddef>
#include <vector>

namespace varve::engine {

/// A column of a file, or a field of the structs in one.
struct StoredColumn {
  /// Among the file's top-level columns.
  size_t column = 0;
  /// The way down to the field: each struct's place among its siblings, and last its own.
  std::vector<size_t> members;

  bool operator==(const StoredColumn&) const = default;
};

}  // namespace varve::engine
