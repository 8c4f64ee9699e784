// DuckDB splits CSV files into cells of text. Which rows are the table's and what the cells mean is decided here,
// because its own detection guesses where a file is ambiguous.

#include <iconv.h>

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/text.h"
#include "engine/files/column_guess.h"
#include "engine/files/common_cells.h"
#include "engine/files/csv_layout.h"
#include "engine/files/file_options.h"
#include "engine/files/reader.h"
#include "engine/functions/function_list.h"

namespace varve::engine {
namespace {

using analyzer::ExpressionPtr;
using analyzer::RelationPtr;
using analyzer::Type;

constexpr size_t kBytesForLayout = 1 << 20;
constexpr int64_t kDefaultSampleRows = 100'000;
constexpr int64_t kMaxLineBytes = 16 << 20;

struct CsvOptions {
  explicit CsvOptions(const FileOptions& options)
      : delimiter(options.Character("delimiter")),
        header(options.Flag("header")),
        skip(options.Integer("skip", 0)),
        encoding(options.OneOf("encoding", {"utf-8", "utf-16", "latin-1"}).value_or("utf-8")),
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

  std::optional<char> delimiter;
  std::optional<bool> header;
  std::optional<size_t> skip;
  std::string encoding;
  bool all_text;
  std::vector<std::string> text_columns;
  int64_t sample_rows;
  Conventions conventions;
};

/// One file's cells, all as text.
struct Cells : InspectedFiles {
  CsvLayout layout;
  ReaderCall call;

  const std::string& path() const { return call.paths[0]; }
  duckdb::unique_ptr<duckdb::TableRef> Lower(Connection::State& /*connection*/) const override {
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

/// As much of `bytes` as is whole characters, in UTF-8.
std::string ToUtf8(std::string bytes, const std::string& encoding) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(
      iconv_open("UTF-8", encoding == "latin-1" ? "LATIN1" : encoding.c_str()), iconv_close);
  std::string text(bytes.size() * 2, '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t from_left = bytes.size();
  size_t to_left = text.size();
  iconv(converter.get(), &from, &from_left, &to, &to_left);
  text.resize(text.size() - to_left);
  return text;
}

CsvLayout ReadLayout(Connection::State& connection, const std::string& path, const CsvOptions& options) {
  const auto file = duckdb::FileSystem::GetFileSystem(connection.client())
                        .OpenFile(path, duckdb::FileFlags::FILE_FLAGS_READ | duckdb::FileCompressionType::AUTO_DETECT);
  if (file->IsPipe()) {
    Fail(ErrorKind::kNotSupported, "'{}' is a pipe, and read_csv reads a file's start twice. Save it first", path);
  }
  std::string bytes(kBytesForLayout, '\0');
  bytes.resize(file->Read(bytes.data(), bytes.size()));
  const bool whole = bytes.size() < kBytesForLayout;
  std::string start = options.encoding == "utf-8" ? std::move(bytes) : ToUtf8(std::move(bytes), options.encoding);
  start.resize(whole ? start.size() : std::min(start.size(), start.find_last_of("\r\n")));
  if (!duckdb::Value::StringIsValid(start) || start.contains('\0')) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "'{}' is not {} text. Save it as UTF-8, or set encoding => 'latin-1' or encoding => 'utf-16'", path,
         Upper(options.encoding));
  }
  return DetectLayout(path, start, whole, options.delimiter, options.skip);
}

std::shared_ptr<const Cells> OpenCells(Connection::State& connection, const std::string& path,
                                       const CsvOptions& options) {
  auto cells = std::make_shared<Cells>();
  const CsvLayout& layout = cells->layout = ReadLayout(connection, path, options);
  const bool header = options.header.value_or(true);
  duckdb::child_list_t<duckdb::Value> types;
  for (std::string& name :
       ColumnNames(header ? layout.first_record : std::vector<std::string>(layout.first_record.size()), path)) {
    types.emplace_back(duckdb::Identifier(fmt::format("c{}", types.size())), duckdb::Value("VARCHAR"));
    cells->columns.push_back({std::move(name), Type::Varchar()});
  }
  cells->call = {"read_csv",
                 {path},
                 {{"auto_detect", duckdb::Value::BOOLEAN(false)},
                  {"hive_partitioning", duckdb::Value::BOOLEAN(false)},
                  {"columns", duckdb::Value::STRUCT(std::move(types))},
                  {"delim", duckdb::Value(layout.delimiter + std::string(layout.spaced ? " " : ""))},
                  {"quote", duckdb::Value("\"")},
                  {"escape", duckdb::Value("\"")},
                  {"header", duckdb::Value::BOOLEAN(header)},
                  {"skip", duckdb::Value::BIGINT(layout.skipped)},
                  {"encoding", duckdb::Value(options.encoding)},
                  {"max_line_size", duckdb::Value::BIGINT(kMaxLineBytes)},
                  // The default is many times the longest line, for each thread.
                  {"buffer_size", duckdb::Value::UBIGINT(kMaxLineBytes)},
                  {"allow_quoted_nulls", duckdb::Value::BOOLEAN(layout.quotes_everything)}}};
  return cells;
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
    places.push_back(std::ranges::find(file.columns, column.name, &analyzer::NamedType::name) - file.columns.begin());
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

/// Taking a row of data for the header would lose it.
void CheckHeader(const Cells& file, const std::vector<size_t>& places, const std::vector<ColumnReading>& readings) {
  bool looks_like_data = false;
  for (size_t i = 0; i < readings.size(); ++i) {
    if (readings[i].type != Type::Varchar()) {
      if (!readings[i].Read(file.layout.first_record[places[i]])) {
        return;
      }
      looks_like_data = looks_like_data || !Trim(file.layout.first_record[places[i]]).empty();
    }
  }
  if (looks_like_data) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "Line {} of '{}' may be a header or a row of data. Set header => true or header => false",
         file.layout.skipped + 1, file.path());
  }
}

void ApplyTextOptions(const CsvOptions& options, const Cells& file, std::vector<ColumnGuess>& guesses) {
  std::vector<std::string> names;
  std::ranges::transform(file.columns, std::back_inserter(names), &analyzer::NamedType::name);
  for (const std::string& name : options.text_columns) {
    const auto found = std::ranges::find(names, Lower(name));
    if (found == names.end()) {
      Fail(ErrorKind::kColumnNotFound, "'{}' has no column '{}'{}", file.path(), name, DidYouMean(name, names));
    }
    guesses[found - names.begin()].KeepAsText();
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
                                       {"delimiter", "header", "skip", "encoding", "decimal_separator", "date_order",
                                        "text_columns", "all_text", "sample_rows"}));
  std::vector<std::shared_ptr<const Cells>> files;
  for (const std::string& path : FindFiles(connection.state(), request)) {
    files.push_back(OpenCells(connection.state(), path, options));
  }
  const Cells& first = *files[0];

  std::vector<ColumnGuess> guesses;
  for (const analyzer::NamedType& column : first.columns) {
    guesses.emplace_back(column.name);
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
  for (const std::shared_ptr<const Cells>& file : files) {
    const std::vector<size_t> places = PlacesIn(*file, first);
    if (!options.header) {
      CheckHeader(*file, places, readings);
    }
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
