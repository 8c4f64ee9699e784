#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace varve::engine {

inline constexpr size_t kMaxCsvLineBytes = 16 << 20;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
/// DOS ended files with it.
inline constexpr char kEndOfFileMark = '\x1A';

struct CsvRules {
  char delimiter = ',';
  /// What stands before a quote within quotes.
  char escape = '"';
  /// Whether a space after a delimiter is no part of the cell.
  bool spaced = false;
  /// The records before the first row: titles, empty rows and the header.
  size_t leading_records = 0;
  /// How many rows at the end are no part of the table. If unset, a last row of totals is an error.
  std::optional<size_t> skip_last;
  /// Whether a row that equals the header is another header, as where files were joined.
  bool drops_headers = false;
};

/// Evens out the lines of a CSV file as it streams by: each ends with a line feed, and those that are not rows of the
/// table are empty. Lines keep their numbers, and what is within quotes stays as it is.
class CsvLines {
 public:
  /// `path` is for messages.
  CsvLines(CsvRules rules, std::string path) : rules_(rules), path_(std::move(path)) {}

  /// Moves the whole records of `input` to `output`. With `is_end`, no more input will come.
  void Convert(std::string& input, bool is_end, std::string& output);

 private:
  /// False if it was left out or is above the rows.
  bool Add(std::string_view record, std::string& output);
  std::string WithoutSpaces(std::string_view record) const;
  bool IsTotal(std::string_view row) const;

  const CsvRules rules_;
  const std::string path_;
  size_t records_ = 0;
  std::string header_;
  /// The latest rows, each with the empty lines after it, which may turn out to be the last.
  std::deque<std::string> held_;
  bool ends_with_total_ = false;
};

}  // namespace varve::engine
