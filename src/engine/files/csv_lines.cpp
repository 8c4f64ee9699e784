#include "engine/files/csv_lines.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace varve::engine {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// Finds one character again and again, from places that only advance, and looks at no byte twice.
class Finder {
 public:
  Finder(std::string_view text, char wanted) : text_(text), wanted_(wanted), next_(text.find(wanted)) {}

  size_t From(size_t start) {
    if (next_ < start) {
      next_ = text_.find(wanted_, start);
    }
    return next_;
  }

 private:
  std::string_view text_;
  char wanted_;
  size_t next_;
};

class RecordFinder {
 public:
  RecordFinder(std::string_view text, const CsvRules& rules)
      : text_(text),
        rules_(rules),
        feeds_(text, '\n'),
        returns_(text, '\r'),
        quotes_(text, '"'),
        escapes_(text, rules.escape) {}

  /// Where the line end after the record at `start` is, if the text has it.
  size_t EndOf(size_t start) {
    for (size_t at = start; at != kNowhere;) {
      const size_t end = std::min(feeds_.From(at), returns_.From(at));
      const size_t quote = quotes_.From(at);
      if (end <= quote) {
        return end;
      }
      const std::string_view before = text_.substr(start, quote - start);
      const size_t last = rules_.delimiter == ' ' ? before.size() - 1 : before.find_last_not_of(' ');
      at = last == kNowhere || before[last] == rules_.delimiter ? AfterQuotes(quote + 1) : quote + 1;
    }
    return kNowhere;
  }

  /// What follows the closing quote of the cell whose text starts here, if the text has it.
  size_t AfterQuotes(size_t at) {
    for (;; at += 2) {
      at = rules_.escape == '"' ? quotes_.From(at) : std::min(quotes_.From(at), escapes_.From(at));
      if (at == kNowhere) {
        return kNowhere;
      }
      if (text_[at] == '"' && !text_.substr(at + 1).starts_with('"')) {
        return at + 1;
      }
    }
  }

 private:
  std::string_view text_;
  const CsvRules& rules_;
  Finder feeds_;
  Finder returns_;
  Finder quotes_;
  Finder escapes_;
};

}  // namespace

void CsvLines::Convert(std::string& input, bool is_end, std::string& output) {
  const std::string_view text = input;
  RecordFinder finder(text, rules_);
  std::string_view last_row;
  size_t start = 0;
  while (start < text.size()) {
    start += text.substr(start).starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    const size_t end = std::min(finder.EndOf(start), text.size());
    // A line feed may follow a return. Whoever reads on refuses a line that is too long.
    if (end + 1 >= text.size() && !is_end && text.size() - start <= kMaxCsvLineBytes) {
      break;
    }
    if (const std::string_view record = text.substr(start, end - start); Add(record, output)) {
      last_row = record;
    }
    start = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  ends_with_total_ = last_row.empty() ? ends_with_total_ : IsTotal(last_row);
  input.erase(0, start);
  if (is_end && ends_with_total_ && !rules_.skip_last) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "The last row of '{}' may hold totals of the others. Set skip_last => 1 to leave it out, or skip_last => 0 "
         "to keep it",
         path_);
  }
}

bool CsvLines::Add(std::string_view record, std::string& output) {
  if (++records_ == rules_.leading_records) {
    header_ = record;
  }
  const auto is_blank = [this](char c) {
    return c == ' ' || c == '\t' || c == rules_.delimiter || c == kEndOfFileMark;
  };
  // DuckDB's reader would skip the rest of the file after a title or a header with text behind a closing quote.
  const bool is_leading = records_ <= rules_.leading_records;
  if (is_leading || std::ranges::all_of(record, is_blank) || (rules_.drops_headers && record == header_)) {
    (held_.empty() ? output : held_.back()) += '\n';
    return false;
  }
  const std::string unspaced = rules_.spaced ? WithoutSpaces(record) : "";
  record = rules_.spaced ? std::string_view(unspaced) : record;
  if (rules_.skip_last.value_or(0) == 0) {
    output.append(record) += '\n';
    return true;
  }
  held_.emplace_back(record) += '\n';
  if (held_.size() > rules_.skip_last) {
    output += held_.front();
    held_.pop_front();
  }
  return true;
}

std::string CsvLines::WithoutSpaces(std::string_view record) const {
  std::string text;
  RecordFinder finder(record, rules_);
  for (size_t start = 0; start < record.size();) {
    const size_t first = std::min(record.find_first_not_of(' ', start), record.size());
    const size_t end =
        record.find(rules_.delimiter, record.substr(first).starts_with('"') ? finder.AfterQuotes(first + 1) : start);
    const size_t next = end == kNowhere ? record.size() : end + 1;
    text += record.substr(start, next - start);
    start = next + (record.substr(next).starts_with(' ') ? 1 : 0);
  }
  return text;
}

bool CsvLines::IsTotal(std::string_view row) const {
  constexpr std::array kLabels = {"total", "totals", "grand total", "sum"};
  const std::string marks = {' ', '"', ':', rules_.delimiter};
  row.remove_prefix(std::min(row.find_first_not_of(marks), row.size()));
  std::string_view label = row.substr(0, row.find(rules_.delimiter));
  const bool has_figures = row.find_first_of("0123456789", label.size()) != kNowhere;
  label = label.substr(0, label.find_last_not_of(marks) + 1);
  return has_figures && records_ > rules_.leading_records + 2 &&
         std::ranges::any_of(kLabels, [&](const char* word) { return EqualsIgnoreCase(label, word); });
}

}  // namespace varve::engine
