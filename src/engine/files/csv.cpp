// DuckDB splits CSV files into cells of text. Which rows are the table's and what the cells mean is decided here,
// because its own detection guesses where a file is ambiguous.

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/text.h"
#include "engine/files/column_guess.h"
#include "engine/files/common_cells.h"
#include "engine/files/csv_layout.h"
#include "engine/files/file_options.h"
#include "engine/files/reader.h"
#include "engine/files/text_file.h"
#include "engine/functions/function_list.h"
#include "sql/name_case.h"

namespace varve::engine {
namespace {

using analyzer::ExpressionPtr;
using analyzer::RelationPtr;
using analyzer::Type;

constexpr size_t kBytesForLayout = 1 << 20;
constexpr int64_t kDefaultSampleRows = 100'000;

struct CsvOptions {
  explicit CsvOptions(const FileOptions& options)
      : given{.delimiter = options.Character("delimiter"),
              .escape = options.OneOf("escape", {"\"", "\\"}).value_or("\"").front(),
              .header = options.Flag("header"),
              .skip = options.Integer("skip", 0),
              .skip_last = options.Integer("skip_last", 0)},
        encoding(EncodingOf(options)),
        all_text(options.Flag("all_text").value_or(false)),
        text_columns(options.Texts("text_columns")),
        sample_rows(options.Integer("sample_rows", 1).value_or(kDefaultSampleRows)) {
    if (const std::optional<std::string> separator = options.OneOf("decimal_separator", {".", ","})) {
      conventions.decimal_separator = separator->front();
    }
    if (const std::optional<std::string> order = options.OneOf("date_order", {"dmy", "mdy"})) {
      conventions.date_order = order == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
    }
  }

  GivenLayout given;
  std::string encoding;
  bool all_text;
  std::vector<std::string> text_columns;
  int64_t sample_rows;
  Conventions conventions;
};

/// One file's cells, all as text.
struct Cells : InspectedFiles {
  CsvLayout layout;
  bool has_header = true;
  TextSource text;

  const std::string& path() const { return text.path; }

  duckdb::unique_ptr<duckdb::TableRef> Lower(Connection::State& connection) const override {
    duckdb::child_list_t<duckdb::Value> types;
    while (types.size() < columns.size()) {
      types.emplace_back(duckdb::Identifier(fmt::format("c{}", types.size())), duckdb::Value("VARCHAR"));
    }
    const ReaderCall call = {"read_csv",
                             {text.Alias(connection)},
                             {{"auto_detect", duckdb::Value::BOOLEAN(false)},
                              {"hive_partitioning", duckdb::Value::BOOLEAN(false)},
                              {"compression", duckdb::Value("uncompressed")},
                              {"columns", duckdb::Value::STRUCT(std::move(types))},
                              {"delim", duckdb::Value(std::string(1, layout.delimiter))},
                              {"new_line", duckdb::Value("\\n")},
                              {"quote", duckdb::Value("\"")},
                              {"escape", duckdb::Value(std::string(1, text.csv.value().escape))},
                              {"header", duckdb::Value::BOOLEAN(false)},
                              {"skip", duckdb::Value::BIGINT(text.csv.value().leading_records)},
                              {"max_line_size", duckdb::Value::BIGINT(kMaxCsvLineBytes)},
                              // The default is many times the longest line, for each thread.
                              {"buffer_size", duckdb::Value::UBIGINT(kMaxCsvLineBytes)},
                              {"allow_quoted_nulls", duckdb::Value::BOOLEAN(layout.quotes_everything)}}};
    return call.ToTableRef();
  }
};

struct CsvFiles : InspectedFiles {
  /// What `relation` calls.
  std::deque<analyzer::Function> cell_readers;
  RelationPtr relation;

  duckdb::unique_ptr<duckdb::TableRef> Lower(Connection::State& connection) const override {
    return AsTable(connection.Lower(*relation));
  }
};

CsvLayout ReadLayout(Connection::State& connection, const TextSource& text, const GivenLayout& given) {
  std::string start = text.ReadStart(connection, kBytesForLayout);
  const bool whole = start.size() < kBytesForLayout;
  if (start.starts_with("PK\x03\x04")) {
    Fail(ErrorKind::kInvalidFunctionArgument, "'{}' is a workbook or a ZIP file. Save the table in it as CSV",
         text.path);
  }
  start.resize(whole ? start.size() : std::min(start.size(), start.find_last_of("\r\n")));
  if (!duckdb::Value::StringIsValid(start) || start.contains('\0')) {
    FailEncoding(text.path, text.encoding);
  }
  return DetectLayout(text.path, start, whole, given);
}

std::shared_ptr<Cells> OpenCells(Connection::State& connection, const std::string& path, const CsvOptions& options) {
  auto cells = std::make_shared<Cells>();
  cells->text = {path, options.encoding};
  const CsvLayout& layout = cells->layout = ReadLayout(connection, cells->text, options.given);
  const bool header = cells->has_header = options.given.header.value_or(true);
  for (std::string& name :
       ColumnNames(header ? layout.first_record : std::vector<std::string>(layout.first_record.size()), path)) {
    cells->columns.push_back({std::move(name), Type::Varchar()});
  }
  cells->text.csv = {.delimiter = layout.delimiter,
                     .escape = options.given.escape,
                     .spaced = layout.spaced,
                     .leading_records = layout.skipped + (header ? 1 : 0),
                     .skip_last = options.given.skip_last,
                     .drops_headers = header};
  return cells;
}

/// Its place among the file's columns, or their number if it is not there.
size_t PlaceIn(const Cells& file, std::string_view name) {
  const auto exact = std::ranges::find(file.columns, name, &analyzer::NamedType::name);
  const auto is_same = [&](const analyzer::NamedType& column) { return sql::IsSameName(column.name, name); };
  return (exact != file.columns.end() ? exact : std::ranges::find_if(file.columns, is_same)) - file.columns.begin();
}

template <typename Node>
ExpressionPtr MakeExpression(Type type, Node node) {
  return std::make_shared<analyzer::Expression>(std::move(type), std::move(node));
}

template <typename Node>
RelationPtr MakeRelation(std::vector<analyzer::Column> columns, Node node) {
  return std::make_shared<analyzer::Relation>(std::move(columns), std::move(node));
}

ExpressionPtr Read(const analyzer::Column& column) {
  return MakeExpression(column.type, analyzer::ColumnRef{column.id});
}

RelationPtr Scan(const std::shared_ptr<const Cells>& file, analyzer::ColumnId& next_id) {
  std::vector<analyzer::Column> columns;
  for (const analyzer::NamedType& column : file->columns) {
    columns.push_back({next_id++, column.type});
  }
  return MakeRelation(std::move(columns), analyzer::FileScan{file});
}

RelationPtr WithoutEmptyRows(const RelationPtr& cells) {
  using analyzer::Form;
  const Type boolean{analyzer::TypeKind::kBoolean};
  Form first_value{Form::Kind::kCoalesce};
  std::ranges::transform(cells->columns, std::back_inserter(first_value.operands), Read);
  const ExpressionPtr empty =
      MakeExpression(boolean, Form{Form::Kind::kIsNull, {MakeExpression(Type::Varchar(), std::move(first_value))}});
  return MakeRelation(cells->columns,
                      analyzer::Filter{cells, MakeExpression(boolean, Form{Form::Kind::kNot, {empty}})});
}

/// For each column of the first file, its place in `file`.
std::vector<size_t> PlacesIn(const Cells& file, const Cells& first) {
  std::vector<size_t> places;
  for (const analyzer::NamedType& column : first.columns) {
    places.push_back(PlaceIn(file, column.name));
  }
  if (file.columns.size() != places.size() || std::ranges::contains(places, places.size())) {
    Fail(ErrorKind::kInvalidFunctionArgument, "'{}' has other columns than '{}'", file.path(), first.path());
  }
  return places;
}

/// Shows `guesses` the first rows of a file. Returns whether those were all.
bool Sample(Connection& connection, const std::shared_ptr<const Cells>& file, const std::vector<size_t>& places,
            int64_t rows, std::vector<ColumnGuess>& guesses) {
  analyzer::ColumnId next_id = 0;
  const RelationPtr cells = Scan(file, next_id);
  const RelationPtr sample = MakeRelation(cells->columns, analyzer::Limit{cells, rows});
  const std::unique_ptr<RowStream> stream = connection.Run(*sample);
  std::string cell;
  while (const std::optional<Batch> batch = stream->Next()) {
    rows -= static_cast<int64_t>(batch->rows());
    for (size_t column = 0; column < places.size(); ++column) {
      for (size_t row = 0; row < batch->rows(); ++row) {
        cell.clear();
        if (!batch->IsNull(row, places[column])) {
          batch->AppendText(row, places[column], cell);
          guesses[column].Observe(cell);
        }
      }
    }
  }
  return rows > 0;
}

/// Whether a cell of the first record does not fit its column.
bool CannotBeRow(const Cells& file, const std::vector<size_t>& places, const std::vector<ColumnReading>& readings) {
  return std::ranges::any_of(std::views::iota(size_t{0}, readings.size()), [&](size_t i) {
    return readings[i].type != Type::Varchar() && !readings[i].Read(file.layout.first_record[places[i]]);
  });
}

/// For a first record that could be a row. Taking a row for the header would lose it.
void CheckHeader(const Cells& file, const std::vector<size_t>& places, const std::vector<ColumnReading>& readings) {
  const size_t skipped = file.layout.skipped;
  const std::string_view one_column = "If the file has one column, set delimiter => '\\t'";
  if (file.layout.has_doubtful_title) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "Line {} of '{}' may be a title or the header. Set skip => {} or skip => {} to choose. {}", skipped,
         file.path(), skipped, skipped - 1, one_column);
  }
  for (size_t i = 0; i < readings.size(); ++i) {
    if (readings[i].type != Type::Varchar() && !Trim(file.layout.first_record[places[i]]).empty()) {
      Fail(ErrorKind::kInvalidFunctionArgument,
           "Line {} of '{}' may be a header or a row of data. Set header => true or header => false{}{}", skipped + 1,
           file.path(), skipped == 1 ? ". " : "", skipped == 1 ? one_column : "");
    }
  }
}

void ApplyTextOptions(const CsvOptions& options, const Cells& file, std::vector<ColumnGuess>& guesses) {
  std::vector<std::string> names;
  std::ranges::transform(file.columns, std::back_inserter(names), &analyzer::NamedType::name);
  for (const std::string& name : options.text_columns) {
    const size_t place = PlaceIn(file, name);
    if (place == names.size()) {
      Fail(ErrorKind::kColumnNotFound, "'{}' has no column '{}'{}", file.path(), name, DidYouMean(name, names));
    }
    guesses[place].KeepAsText();
  }
}

analyzer::Function CellReader(const ColumnReading& reading, const std::string& column, const std::string& path) {
  const auto read_any = [reading, column, path](std::string_view cell) {
    std::optional<Value> value = reading.Read(cell);
    if (!value) {
      Fail(ErrorKind::kInvalidCastArgument,
           "'{}' in column {} of '{}' is not of type {}, as the first rows are. "
           "Raise sample_rows, or set text_columns => ARRAY[{}]",
           cell, column, path, reading.type.ToString(), Quote(column, '\''));
    }
    return std::move(*value);
  };
  const auto trying_first = [&](auto read_common, auto from_value) {
    return Kernel([=](std::string_view cell) {
      auto number = read_common(cell);
      if (!number) {
        const Value value = read_any(cell);
        number = value.is_null() ? std::nullopt : std::optional(std::invoke(from_value, value));
      }
      return number;
    });
  };
  const auto kernel = [&] {
    switch (reading.type.kind) {
      case analyzer::TypeKind::kBigint:
        return trying_first([](std::string_view cell) { return ReadCommonInteger(cell); }, &Value::integer);
      case analyzer::TypeKind::kDate:
        return trying_first([](std::string_view cell) { return ReadCommonDate(cell); }, &Value::integer);
      case analyzer::TypeKind::kDouble:
        return trying_first(
            [point = reading.decimal_separator](std::string_view cell) { return ReadCommonDouble(cell, point); },
            &Value::floating);
      default:
        return Kernel(read_any);
    }
  };
  return FunctionList().Add("read_cell", "", "", kernel());
}

}  // namespace

std::shared_ptr<const InspectedFiles> InspectCsv(Connection& connection, const analyzer::FileRequest& request) {
  const CsvOptions options(FileOptions("read_csv", request.options,
                                       {"delimiter", "escape", "header", "skip", "skip_last", "encoding",
                                        "decimal_separator", "date_order", "text_columns", "all_text", "sample_rows"}));
  std::vector<std::shared_ptr<Cells>> files;
  for (const std::string& path : FindFiles(connection.state(), request)) {
    files.push_back(OpenCells(connection.state(), path, options));
  }
  const Cells& first = *files[0];

  std::vector<ColumnGuess> guesses;
  for (const analyzer::NamedType& column : first.columns) {
    guesses.emplace_back(column.name, options.conventions);
  }
  ApplyTextOptions(options, first, guesses);
  bool sampled_all = !options.all_text;
  const int64_t rows_each = ((options.sample_rows - 1) / std::ssize(files)) + 1;
  for (size_t i = 0; i < files.size() && !options.all_text; ++i) {
    sampled_all = Sample(connection, files[i], PlacesIn(*files[i], first), rows_each, guesses) && sampled_all;
  }
  const std::vector<ColumnReading> readings =
      ColumnGuess::Settle(guesses, options.conventions, first.path(), first.layout.delimiter);

  auto source = std::make_shared<CsvFiles>();
  std::vector<size_t> kept;
  for (size_t i = 0; i < readings.size(); ++i) {
    // Spreadsheets leave columns that have neither a name nor a value.
    if (!sampled_all || guesses[i].any_text() || !Trim(first.layout.first_record[i]).empty()) {
      kept.push_back(i);
      source->columns.push_back({first.columns[i].name, readings[i].type});
    }
  }
  analyzer::ColumnId next_id = 0;
  const auto new_columns = [&] {
    std::vector<analyzer::Column> columns;
    for (const analyzer::NamedType& column : source->columns) {
      columns.push_back({next_id++, column.type});
    }
    return columns;
  };
  analyzer::SetOperation all{analyzer::SetOperation::Kind::kUnion, true};
  for (const std::shared_ptr<Cells>& file : files) {
    const std::vector<size_t> places = PlacesIn(*file, first);
    const bool is_plain_header = file->has_header && CannotBeRow(*file, places, readings);
    if (!is_plain_header && !options.given.header) {
      CheckHeader(*file, places, readings);
    }
    file->text.csv.value().drops_headers = is_plain_header;
    analyzer::Project typed{WithoutEmptyRows(Scan(file, next_id))};
    for (const size_t i : kept) {
      ExpressionPtr value = Read(typed.input->columns[places[i]]);
      if (readings[i].type != Type::Varchar()) {
        source->cell_readers.push_back(CellReader(readings[i], first.columns[i].name, file->path()));
        value = MakeExpression(readings[i].type, analyzer::Call{&source->cell_readers.back(), {value}});
      }
      typed.expressions.push_back(std::move(value));
    }
    all.inputs.push_back(MakeRelation(new_columns(), std::move(typed)));
  }
  source->relation = files.size() == 1 ? all.inputs[0] : MakeRelation(new_columns(), all);
  return source;
}

}  // namespace varve::engine
