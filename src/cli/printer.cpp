#include "cli/printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "cli/terminal_text.h"

namespace varve::cli {
namespace {

using analyzer::TypeKind;
using Columns = std::vector<ResultColumn>;

/// `text` with a backslash before each character that is in `special`.
std::string Backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.contains(c)) {
      escaped += '\\';
    }
    escaped += c;
  }
  return escaped;
}

bool IsNumber(TypeKind kind) {
  return kind == TypeKind::kTinyint || kind == TypeKind::kSmallint || kind == TypeKind::kInteger ||
         kind == TypeKind::kBigint || kind == TypeKind::kReal || kind == TypeKind::kDouble ||
         kind == TypeKind::kDecimal;
}

/// A format for people. It gathers a page of rows before it prints them, to find how wide the columns must be.
class PagePrinter : public Printer {
 public:
  void Add(const Batch& batch, std::string& out) final {
    for (size_t row = 0; row < batch.rows(); ++row) {
      for (size_t column = 0; column < fields_.size(); ++column) {
        const std::string& cell = cells_.emplace_back(CellOf(batch, row, column));
        bytes_ += sizeof(std::string) + cell.size();
        for (const std::string_view line : SplitLines(cell)) {
          fields_[column].width = std::max(fields_[column].width, DisplayWidth(line));
        }
      }
      ++rows_;
      if (rows_ - printed_rows_ == kPageRows || bytes_ >= kPageBytes) {
        PrintPage(out);
      }
    }
  }

  void Finish(std::string& out) final {
    PrintPage(out);
    PrintFooter(out);
  }

 protected:
  struct Field {
    std::string name;
    TypeKind kind;
    /// Of its widest value so far.
    size_t width = 0;

    size_t ColumnWidth() const { return std::max({size_t{1}, width, DisplayWidth(name)}); }
  };

  explicit PagePrinter(const Columns& columns) {
    for (const ResultColumn& column : columns) {
      fields_.push_back({Printable(column.name), column.type.kind});
    }
  }

  /// Turns a value's printable lines into the cell that PrintRow gets.
  virtual std::string Escape(std::string text) const { return text; }
  virtual void PrintHeader(std::string& /*out*/) const {}
  virtual void PrintRow(std::span<const std::string> cells, std::string& out) const = 0;
  virtual void PrintFooter(std::string& /*out*/) const {}

  /// Appends `text` with a space before it, filled to the column's width.
  static void AppendAligned(const Field& field, std::string_view text, std::string& out) {
    const size_t fill = field.ColumnWidth() - DisplayWidth(text);
    const size_t before = IsNumber(field.kind) ? fill : 0;
    out.append(before + 1, ' ').append(text).append(fill - before, ' ');
  }

  std::vector<Field> fields_;
  int64_t rows_ = 0;
  int64_t printed_rows_ = 0;

 private:
  static constexpr int64_t kPageRows = 10'000;
  static constexpr size_t kPageBytes = size_t{64} << 20;

  std::string CellOf(const Batch& batch, size_t row, size_t column) const {
    std::string text;
    batch.AppendText(row, column, text);
    std::string cell;
    for (const std::string_view line : SplitLines(text)) {
      cell.append(Printable(line)).push_back('\n');
    }
    cell.pop_back();
    return Escape(std::move(cell));
  }

  void PrintPage(std::string& out) {
    if (printed_rows_ == 0) {
      PrintHeader(out);
    }
    for (size_t first = 0; first < cells_.size(); first += fields_.size()) {
      PrintRow(std::span(cells_).subspan(first, fields_.size()), out);
      ++printed_rows_;
    }
    cells_.clear();
    bytes_ = 0;
  }

  std::vector<std::string> cells_;
  size_t bytes_ = 0;
};

class AlignedPrinter final : public PagePrinter {
 public:
  explicit AlignedPrinter(const Columns& columns) : PagePrinter(columns) {}

 private:
  void PrintHeader(std::string& out) const override {
    std::string rule;
    for (const Field& field : fields_) {
      const size_t fill = field.ColumnWidth() + 2 - DisplayWidth(field.name);
      out.append(fill / 2, ' ').append(field.name).append(fill - (fill / 2), ' ').push_back('|');
      rule.append(field.ColumnWidth() + 2, '-').push_back('+');
    }
    out.back() = '\n';
    rule.back() = '\n';
    out += rule;
  }

  void PrintRow(std::span<const std::string> cells, std::string& out) const override {
    std::vector<std::string_view> rests(cells.begin(), cells.end());
    for (bool more = true; more;) {
      more = false;
      for (size_t column = 0; column < rests.size(); ++column) {
        const size_t end = rests[column].find('\n');
        const bool continues = end != std::string_view::npos;
        AppendAligned(fields_[column], rests[column].substr(0, end), out);
        // A lone row, such as a plan or a table's definition, is left unmarked so that it can be copied.
        out += continues && rows_ > 1 ? "+|" : " |";
        rests[column] = continues ? rests[column].substr(end + 1) : "";
        more = more || continues;
      }
      out.back() = '\n';
    }
  }

  void PrintFooter(std::string& out) const override { out += fmt::format("({})\n", RowCount(rows_)); }
};

class VerticalPrinter final : public PagePrinter {
 public:
  explicit VerticalPrinter(const Columns& columns) : PagePrinter(columns) {
    for (const Field& field : fields_) {
      names_width_ = std::max(names_width_, DisplayWidth(field.name));
    }
  }

 private:
  void PrintRow(std::span<const std::string> cells, std::string& out) const override {
    std::string rule = fmt::format("-[ RECORD {} ]", printed_rows_ + 1);
    if (rule.size() <= names_width_ + 1) {
      rule.resize(names_width_ + 1, '-');
      rule += '+';
    }
    const size_t values_width = std::ranges::max_element(fields_, {}, &Field::width)->width;
    rule.resize(std::max(rule.size(), names_width_ + 3 + values_width), '-');
    out.append(rule).push_back('\n');
    for (size_t column = 0; column < cells.size(); ++column) {
      std::string_view name = fields_[column].name;
      for (const std::string_view line : SplitLines(cells[column])) {
        out.append(name).append(names_width_ - DisplayWidth(name), ' ').append(" | ").append(line).push_back('\n');
        name = "";
      }
    }
  }

  void PrintFooter(std::string& out) const override { out += rows_ == 0 ? "(no rows)\n" : ""; }

  size_t names_width_ = 0;
};

class MarkdownPrinter final : public PagePrinter {
 public:
  explicit MarkdownPrinter(const Columns& columns) : PagePrinter(columns) {
    for (Field& field : fields_) {
      field.name = Backslashed(field.name, kMarkup);
    }
  }

 private:
  static constexpr std::string_view kMarkup = "\\`*_{}[]<>()#+!|";

  std::string Escape(std::string text) const override {
    return fmt::to_string(fmt::join(SplitLines(Backslashed(text, kMarkup)), "<br>"));
  }

  void PrintHeader(std::string& out) const override {
    std::vector<std::string> names;
    std::string rule;
    for (const Field& field : fields_) {
      names.push_back(field.name);
      rule.append("| ").append(field.ColumnWidth(), '-').push_back(IsNumber(field.kind) ? ':' : ' ');
    }
    PrintRow(names, out);
    out += rule + "|\n";
  }

  void PrintRow(std::span<const std::string> cells, std::string& out) const override {
    for (size_t column = 0; column < cells.size(); ++column) {
      out += '|';
      AppendAligned(fields_[column], cells[column], out);
      out += ' ';
    }
    out += "|\n";
  }
};

/// CSV and TSV, in which NULL is empty.
class DelimitedPrinter final : public Printer {
 public:
  DelimitedPrinter(OutputFormat format, const Columns& columns, bool on_terminal)
      : tabs_(format == OutputFormat::kTsv), on_terminal_(on_terminal), columns_(columns.size()) {
    if (format == OutputFormat::kCsvHeader) {
      for (const ResultColumn& column : columns) {
        AppendField(column.name, header_);
      }
      header_.back() = '\n';
    }
  }

  void Add(const Batch& batch, std::string& out) override {
    out += std::exchange(header_, "");
    std::string text;
    for (size_t row = 0; row < batch.rows(); ++row) {
      for (size_t column = 0; column < columns_; ++column) {
        text.clear();
        if (!batch.IsNull(row, column)) {
          batch.AppendText(row, column, text);
        }
        AppendField(text, out);
      }
      out.back() = '\n';
    }
  }

  void Finish(std::string& out) override { out += header_; }

 private:
  static void AppendTsv(std::string_view text, std::string& out) {
    static constexpr std::string_view kSpecial{"\0\b\f\n\r\t\\", 7};
    static constexpr std::string_view kLetters = "0bfnrt\\";
    for (const char c : text) {
      const size_t special = c > '\r' && c != '\\' ? std::string_view::npos : kSpecial.find(c);
      if (special == std::string_view::npos) {
        out += c;
      } else {
        out.append(1, '\\').push_back(kLetters[special]);
      }
    }
  }

  /// Appends the field and a separator.
  void AppendField(std::string_view text, std::string& out) const {
    const size_t start = out.size();
    if (tabs_) {
      AppendTsv(text, out);
    } else if (text.contains('"')) {
      out += Quote(text, '"');
    } else {
      out.append(1, '"').append(text).push_back('"');
    }
    if (on_terminal_) {
      out.replace(start, std::string::npos, Printable(std::string_view(out).substr(start)));
    }
    out += tabs_ ? '\t' : ',';
  }

  bool tabs_;
  bool on_terminal_;
  size_t columns_;
  /// Until it is printed.
  std::string header_;
};

class JsonPrinter final : public Printer {
 public:
  JsonPrinter(const Columns& columns, bool on_terminal) : columns_(columns), on_terminal_(on_terminal) {
    for (const ResultColumn& column : columns) {
      keys_.push_back(fmt::format("{}\"{}\":", keys_.empty() ? '{' : ',', Printable(Backslashed(column.name, "\"\\"))));
    }
  }

  void Add(const Batch& batch, std::string& out) override {
    std::string line;
    for (size_t row = 0; row < batch.rows(); ++row) {
      line.clear();
      for (size_t column = 0; column < keys_.size(); ++column) {
        line += keys_[column];
        if (columns_[column].type.kind == TypeKind::kVarbinary && !batch.IsNull(row, column)) {
          line += '"';
          const size_t start = line.size();
          batch.AppendText(row, column, line);
          std::replace(line.begin() + start, line.end(), '\n', ' ');
          line += '"';
        } else {
          batch.AppendJson(row, column, line);
        }
      }
      if (on_terminal_) {
        line = Printable(line);
      }
      out.append(line).append("}\n");
    }
  }

 private:
  Columns columns_;
  bool on_terminal_;
  /// What precedes each column's value.
  std::vector<std::string> keys_;
};

class NullPrinter final : public Printer {
 public:
  void Add(const Batch& /*batch*/, std::string& /*out*/) override {}
};

}  // namespace

std::unique_ptr<Printer> MakePrinter(OutputFormat format, const Columns& columns, bool on_terminal) {
  Check(!columns.empty(), "A result with rows has columns");
  switch (format) {
    case OutputFormat::kAligned:
      return std::make_unique<AlignedPrinter>(columns);
    case OutputFormat::kVertical:
      return std::make_unique<VerticalPrinter>(columns);
    case OutputFormat::kMarkdown:
      return std::make_unique<MarkdownPrinter>(columns);
    case OutputFormat::kCsv:
    case OutputFormat::kCsvHeader:
    case OutputFormat::kTsv:
      return std::make_unique<DelimitedPrinter>(format, columns, on_terminal);
    case OutputFormat::kJson:
      return std::make_unique<JsonPrinter>(columns, on_terminal);
    case OutputFormat::kNull:
      return std::make_unique<NullPrinter>();
  }
  Bug("Unknown output format");
}

std::string RowCount(int64_t count) { return fmt::format("{} row{}", count, count == 1 ? "" : "s"); }

}  // namespace varve::cli
