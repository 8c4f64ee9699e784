// DuckDB parses JSON files. Their types are decided here, from every record, because its own detection takes text such
// as "1-2-3" for a date and rounds large numbers.

#include <duckdb/parser/query_node/set_operation_node.hpp>

#include "base/error.h"
#include "engine/files/json_shape.h"
#include "engine/files/reader.h"
#include "engine/files/text_file.h"

namespace varve::engine {
namespace {

using analyzer::Type;

/// Each call gives all the columns, under the names that its files have for them.
struct JsonFiles : InspectedFiles {
  std::vector<ReaderCall> calls;

  duckdb::unique_ptr<duckdb::TableRef> Lower(Connection::State& /*connection*/) const override {
    if (calls.size() == 1) {
      return CastTo(columns, calls[0].ToTableRef());
    }
    auto all = duckdb::make_uniq<duckdb::SetOperationNode>();
    all->setop_type = duckdb::SetOperationType::UNION;
    all->setop_all = true;
    for (const ReaderCall& call : calls) {
      ParsedExpressions star;
      star.push_back(duckdb::make_uniq<duckdb::StarExpression>());
      all->children.push_back(SelectFrom(std::move(star), CastTo(columns, call.ToTableRef())));
    }
    return AsTable(std::move(all));
  }
};

/// A call of `function` on the file. A plain one is read as it is, which the reader can do from many threads.
ReaderCall CallOf(std::string function, Connection::State& connection, const TextSource& file) {
  const std::string start = file.ReadStart(connection, kByteOrderMark.size() + 1);
  if (start.contains('\0') || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    FailEncoding(file.path, file.encoding);
  }
  const bool is_plain = file.encoding == kUtf8 && !start.starts_with(kByteOrderMark);
  return {std::move(function),
          {is_plain ? file.path : file.Alias(connection)},
          {{"format", duckdb::Value("auto")},
           {"compression", duckdb::Value(is_plain ? "auto_detect" : "uncompressed")},
           // Otherwise a folder named like `day=2024-05` would replace the values of the column `day`.
           {"hive_partitioning", duckdb::Value::BOOLEAN(false)}}};
}

void ObserveFile(Connection& connection, const ReaderCall& call, size_t number, JsonShape& shape) {
  auto records = std::make_shared<JsonFiles>();
  records->columns = {{"json", Type::Varchar()}};
  records->calls = {call};
  const analyzer::Relation scan{{{0, Type::Varchar()}}, analyzer::FileScan{records}};
  const std::unique_ptr<RowStream> stream = connection.Run(scan);
  const std::string path(PathBehind(call.paths[0]));
  std::string record;
  while (const std::optional<Batch> batch = stream->Next()) {
    for (size_t row = 0; row < batch->rows(); ++row) {
      if (!batch->IsNull(row, 0)) {
        record.clear();
        batch->AppendText(row, 0, record);
        shape.Observe(record, number, path);
      }
    }
  }
}

Type WithColumnNames(Type type, const std::string& path) {
  type.names = ColumnNames(type.names, path);
  for (Type& child : type.children) {
    child = WithColumnNames(std::move(child), path);
  }
  return type;
}

}  // namespace

std::shared_ptr<const InspectedFiles> InspectJson(Connection& connection, const analyzer::FileRequest& request) {
  const std::string encoding = EncodingOf(FileOptions("read_json", request.options, {"encoding"}));
  const std::vector<std::string> paths = FindFiles(connection.state(), request);
  LoadJson(connection.state());
  JsonShape shape;
  std::vector<ReaderCall> calls;
  calls.reserve(paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    calls.push_back(CallOf("read_json_objects", connection.state(), {paths[i], encoding}));
    ObserveFile(connection, calls[i], i, shape);
  }
  const auto row_in = [&shape](size_t file) {
    return shape.has_columns() ? shape.TypeIn(file) : Type::Row({shape.TypeIn(file)}, {"json"});
  };

  auto source = std::make_shared<JsonFiles>();
  const Type named = WithColumnNames(row_in(0), paths[0]);
  for (size_t i = 0; i < named.children.size(); ++i) {
    source->columns.push_back({named.names[i], named.children[i]});
  }
  // Neighbours that are read alike share a call.
  std::optional<std::pair<Type, bool>> previous;
  for (size_t i = 0; i < paths.size(); ++i) {
    duckdb::child_list_t<duckdb::Value> types;
    const Type row = row_in(i);
    for (const Type& column : row.children) {
      types.emplace_back(duckdb::Identifier(row.names[types.size()]),
                         duckdb::Value(NamedLogicalType(column).ToString()));
    }
    ReaderCall& call = calls[i];
    if (const std::pair way(row, call.paths[0] == paths[i]); std::exchange(previous, way) == way) {
      source->calls.back().paths.push_back(call.paths[0]);
      continue;
    }
    call.function = "read_json";
    call.options.insert(call.options.end(), {{"columns", duckdb::Value::STRUCT(std::move(types))},
                                             {"auto_detect", duckdb::Value::BOOLEAN(false)},
                                             {"records", duckdb::Value(shape.has_columns() ? "true" : "false")}});
    source->calls.push_back(std::move(call));
  }
  return source;
}

}  // namespace varve::engine
