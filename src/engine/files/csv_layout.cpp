#include "engine/files/csv_layout.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/error.h"
#include "base/text.h"

namespace varve::engine {
namespace {

constexpr size_t kRecordsExamined = 200;
// Of two that fit equally well, the earlier is less likely to be part of the text.
constexpr std::string_view kDelimiters = "\t;|,";

struct Record {
  std::vector<std::string> cells{1};
  size_t quoted_cells = 0;

  bool IsSpaced() const {
    return std::all_of(cells.begin() + 1, cells.end(), [](const std::string& cell) { return cell.starts_with(' '); });
  }

  size_t Filled() const {
    return std::ranges::count_if(cells, [](const std::string& cell) { return !Trim(cell).empty(); });
  }
};

std::vector<Record> Split(std::string_view text, bool whole_file, char delimiter, size_t most) {
  std::vector<Record> records(1);
  bool in_quotes = false;
  for (size_t i = 0; i < text.size() && records.size() <= most; ++i) {
    Record& record = records.back();
    const char c = text[i];
    if (in_quotes && c == '"') {
      in_quotes = text.substr(i).starts_with("\"\"");
      record.cells.back().append(in_quotes ? 1 : 0, text[i]);
      i += in_quotes ? 1 : 0;
    } else if (!in_quotes && c == '"' && Trim(record.cells.back()).empty()) {
      in_quotes = true;
      ++record.quoted_cells;
    } else if (!in_quotes && c == delimiter) {
      record.cells.emplace_back();
    } else if (!in_quotes && (c == '\n' || c == '\r')) {
      i += text.substr(i).starts_with("\r\n") ? 1 : 0;
      records.emplace_back();
    } else {
      record.cells.back() += c;
    }
  }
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

CsvLayout DetectLayout(const std::string& path, std::string_view start, bool whole_file, std::optional<char> delimiter,
                       std::optional<size_t> skip) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  start.remove_prefix(start.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  const auto split = [&](char candidate) {
    std::vector<Record> records = Split(start, whole_file, candidate, skip.value_or(0) + kRecordsExamined);
    records.erase(records.begin(), records.begin() + std::min(skip.value_or(0), records.size()));
    return records;
  };

  CsvLayout layout{.delimiter = delimiter.value_or(',')};
  size_t best_fit = 0;
  for (const char candidate : delimiter ? "" : kDelimiters) {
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
      skip ? std::ranges::find_if(records, &Record::Filled) - records.begin() : CountTitles(path, records, width);
  layout.skipped = skip.value_or(0) + first;
  layout.first_record = records[first].cells;
  layout.quotes_everything = std::ranges::all_of(std::span(records).subspan(first), [](const Record& record) {
    return record.Filled() == 0 || record.quoted_cells == record.cells.size();
  });
  layout.spaced = width > 1 && std::ranges::all_of(std::span(records).subspan(first), &Record::IsSpaced);
  return layout;
}

}  // namespace varve::engine
