#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace varve::engine {

/// Where a CSV file's table is, and how its cells are set apart.
struct CsvLayout {
  char delimiter = ',';
  /// Whether a space follows every delimiter, and so is no part of the cells.
  bool spaced = false;
  /// The records above the table's first: titles and empty rows.
  size_t skipped = 0;
  /// The cells of the table's first record, which is normally its header.
  std::vector<std::string> first_record;
  /// Whether the file quotes every cell, so that "" is its only way to write NULL.
  bool quotes_everything = false;
};

/// Works out the layout from the start of a file, in UTF-8, keeping to what the user has given. Fails if the file is
/// empty, or if a record above the table might belong to it.
CsvLayout DetectLayout(const std::string& path, std::string_view start, bool whole_file, std::optional<char> delimiter,
                       std::optional<size_t> skip);

}  // namespace varve::engine
