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
  /// Whether the line that was taken for a title may as well be the header, as only the columns' types can rule out.
  bool has_doubtful_title = false;
};

/// What the user has said of it.
struct GivenLayout {
  std::optional<char> delimiter;
  char escape = '"';
  std::optional<bool> header;
  std::optional<size_t> skip;
  std::optional<size_t> skip_last;
};

/// Works out the layout from the start of a file, in UTF-8, keeping to what the user has given. Fails if the file is
/// empty, or if it is in doubt where the table starts.
CsvLayout DetectLayout(const std::string& path, std::string_view start, bool whole_file, const GivenLayout& given);

}  // namespace varve::engine
