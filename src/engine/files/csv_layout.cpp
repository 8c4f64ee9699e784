#include "engine/files/csv_layout.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "engine/files/cell_text.h"
#include "engine/files/csv_lines.h"

namespace varve::engine {
namespace {

constexpr size_t kRecordsExamined = 200;
// Of two that fit equally well, the earlier is less likely to be part of the text.
constexpr std::string_view kDelimiters = "\t;|,";

struct Record {
  std::vector<std::string> cells{1};
  size_t quoted_cells = 0;
  bool ends_in_quotes = false;
  /// Of the cells after the first, those that start with a space, and those that start with text outside quotes.
  size_t spaced_cells = 0;
  size_t unspaced_cells = 0;

  size_t Filled() const {
    return std::ranges::count_if(cells, [](const std::string& cell) { return !Trim(cell).empty(); });
  }
};

std::vector<Record> Split(std::string_view text, bool whole_file, char delimiter, char escape, size_t most) {
  std::vector<Record> records(1);
  bool in_quotes = false;
  for (size_t i = 0; i < text.size() && records.size() <= most; ++i) {
    Record& record = records.back();
    const char c = text[i];
    if (in_quotes && c == escape && c != '"') {
      record.cells.back() += text.substr(++i, 1);
    } else if (in_quotes && c == '"') {
      in_quotes = text.substr(i).starts_with("\"\"");
      record.cells.back().append(in_quotes ? 1 : 0, text[i]);
      i += in_quotes ? 1 : 0;
    } else if (!in_quotes && c == '"' && Trim(record.cells.back()).empty()) {
      in_quotes = true;
      ++record.quoted_cells;
    } else if (!in_quotes && c == delimiter) {
      record.cells.emplace_back();
      const char next = i + 1 < text.size() ? text[i + 1] : '\n';
      const bool is_text = next != delimiter && !std::string_view(" \"\r\n").contains(next);
      record.spaced_cells += next == ' ' && delimiter != ' ' ? 1 : 0;
      record.unspaced_cells += is_text ? 1 : 0;
    } else if (!in_quotes && (c == '\n' || c == '\r')) {
      i += text.substr(i).starts_with("\r\n") ? 1 : 0;
      records.emplace_back();
    } else {
      record.cells.back() += c;
    }
  }
  records.back().ends_in_quotes = in_quotes;
  if (!whole_file && records.size() > 1) {
    records.pop_back();
  }
  return records;
}

/// The commonest number of cells in a record, and how many records have it.
struct Width {
  size_t cells = 0;
  size_t records = 0;
};

Width CommonestWidth(std::span<const Record> records) {
  std::map<size_t, size_t> counts;
  for (const Record& record : records) {
    counts[record.cells.size()] += record.Filled() > 0 ? 1 : 0;
  }
  // Titles have one cell, and may outnumber the rows of a short table, but they do not come last.
  const auto last = std::find_if(records.rbegin(), records.rend(), [](const Record& r) { return r.Filled() > 0; });
  if (last != records.rend() && last->cells.size() > 1 && counts[last->cells.size()] > 1) {
    counts.erase(1);
  }
  Width width;
  for (const auto& [cells, count] : counts) {
    if (count > 0 && count >= width.records) {
      width = {cells, count};
    }
  }
  return width;
}

/// Some writers end each row with the delimiter, but not the header, or the reverse.
void DropTrailingDelimiters(std::span<Record> records) {
  const auto widest =
      std::ranges::max_element(records, {}, [](const Record& r) { return r.Filled() > 0 ? r.cells.size() : 0; });
  const size_t most = widest == records.end() ? 0 : widest->cells.size();
  const auto is_shorter = [&](const Record& record) { return record.cells.size() + 1 == most && record.Filled() > 1; };
  const auto fills_last = [&](const Record& record) {
    return record.cells.size() == most && !record.cells.back().empty();
  };
  if (std::ranges::any_of(records, is_shorter) && std::ranges::none_of(records, fills_last)) {
    for (Record& record : records) {
      record.cells.resize(std::min(record.cells.size(), most - 1));
    }
  }
}

bool HasDigit(const std::string& cell) { return cell.find_first_of("0123456789") != std::string::npos; }

bool IsFigure(std::string_view cell) {
  cell = Trim(cell);
  return ReadNumber(cell, '.') || ReadNumber(cell, ',') || ReadMoment(cell, DateOrder::kDayFirst, false) ||
         ReadMoment(cell, DateOrder::kMonthFirst, false);
}

/// A title may be as wide as the table. Then a later line with no digits heads a column of figures.
std::optional<size_t> FindLaterHeader(std::span<const Record> records) {
  constexpr size_t kMostTitles = 10;
  for (size_t column = 0; column < records[0].cells.size(); ++column) {
    size_t last_word = 0;
    size_t figures = 0;
    for (size_t i = 1; i < records.size() && last_word <= kMostTitles; ++i) {
      if (column >= records[i].cells.size() || MarksNoValue(Trim(records[i].cells[column]))) {
        continue;
      }
      const bool is_figure = IsFigure(records[i].cells[column]);
      last_word = is_figure ? last_word : figures == 0 ? i : SIZE_MAX;
      figures += is_figure ? 1 : 0;
    }
    if (last_word > 0 && last_word <= kMostTitles && figures > 1 &&
        std::ranges::none_of(records[last_word].cells, HasDigit)) {
      return last_word;
    }
  }
  return std::nullopt;
}

/// A spreadsheet pads a title with empty cells to the table's width.
bool StartsTable(const Record& record, size_t width) {
  const size_t filled = record.Filled();
  const bool only_first = width > 1 && filled == 1 && !Trim(record.cells[0]).empty();
  return record.cells.size() == width && filled * 2 >= width && !only_first;
}

size_t CountTitles(const std::string& path, std::span<const Record> records, size_t width) {
  for (size_t i = 0; i < records.size(); ++i) {
    const Record& record = records[i];
    if (StartsTable(record, width)) {
      return i;
    }
    const bool set_apart = i + 1 < records.size() && records[i + 1].Filled() == 0;
    if (record.Filled() > 1 && record.Filled() + 1 >= width && !set_apart) {
      Fail(ErrorKind::kInvalidFunctionArgument,
           "Line {} of '{}' has {} cells where most lines have {}. If it is not part of the table, set skip => {}",
           i + 1, path, record.cells.size(), width, i + 1);
    }
  }
  Fail(ErrorKind::kInvalidFunctionArgument,
       "Cannot tell where the table in '{}' starts. Set skip to the number of lines above it", path);
}

}  // namespace

CsvLayout DetectLayout(const std::string& path, std::string_view start, bool whole_file, const GivenLayout& given) {
  start.remove_prefix(start.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  start.remove_suffix(start.ends_with(kEndOfFileMark) ? 1 : 0);
  const size_t skip = given.skip.value_or(0);
  const auto split = [&](char candidate) {
    std::vector<Record> records = Split(start, whole_file, candidate, given.escape, skip + kRecordsExamined);
    records.erase(records.begin(), records.begin() + std::min(skip, records.size()));
    for (size_t left = given.skip_last.value_or(0);
         left > 0 && records.size() > 1 && records.size() <= kRecordsExamined && whole_file;) {
      left -= records.back().Filled() > 0 ? 1 : 0;
      records.pop_back();
    }
    DropTrailingDelimiters(records);
    return records;
  };

  CsvLayout layout{.delimiter = given.delimiter.value_or(',')};
  size_t best_fit = 0;
  for (const char candidate : given.delimiter ? "" : kDelimiters) {
    if (const Width width = CommonestWidth(split(candidate)); width.cells > 1 && width.records > best_fit) {
      best_fit = width.records;
      layout.delimiter = candidate;
    }
  }
  const std::vector<Record> records = split(layout.delimiter);
  const size_t width = CommonestWidth(records).cells;
  if (width == 0) {
    Fail(ErrorKind::kInvalidFunctionArgument, "'{}' has no rows", path);
  }
  const size_t first =
      given.skip ? std::ranges::find_if(records, &Record::Filled) - records.begin() : CountTitles(path, records, width);
  const std::span table = std::span(records).subspan(first);
  if (table[0].ends_in_quotes && given.header.value_or(true)) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Line {} of '{}' has a quote that is not closed", skip + first + 1, path);
  }
  if (const auto later = given.skip || given.header || width == 1 ? std::nullopt : FindLaterHeader(table)) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "The header of '{}' may be line {} or line {}. Set skip => {} or skip => {} to choose", path, first + 1,
         first + *later + 1, first, first + *later);
  }
  layout.skipped = skip + first;
  layout.first_record = table[0].cells;
  layout.quotes_everything = std::ranges::all_of(
      table, [](const Record& record) { return record.Filled() == 0 || record.quoted_cells == record.cells.size(); });
  layout.spaced = table[0].spaced_cells > 0 && std::ranges::none_of(table, &Record::unspaced_cells);
  if (!given.skip && first > 0 && records[first - 1].Filled() > 0) {
    const Record& above = records[first - 1];
    // It may be a header that leaves most columns unnamed, or head one column of values such as "Doe, Jane".
    layout.has_doubtful_title = above.cells.size() == width ? above.Filled() > 1 || Trim(above.cells[0]).empty()
                                                            : first == 1 && layout.spaced && !given.delimiter;
  }
  return layout;
}

}  // namespace varve::engine
