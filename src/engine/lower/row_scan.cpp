#include "engine/lower/row_scan.h"

#include <duckdb/parser/tableref/table_function_ref.hpp>

#include "engine/errors.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using analyzer::RowSource;

class Cells final : public RowSource {
 public:
  Cells(const std::vector<analyzer::Column>& columns, size_t rows, const Terms& cells) : rows_(rows) {
    for (const analyzer::Column& column : columns) {
      columns_.push_back({"", column.type});
    }
    cells_.reserve(cells.size());
    for (const Term& cell : cells) {
      cells_.push_back(*cell.constant());
    }
  }

  const std::vector<analyzer::NamedType>& columns() const override { return columns_; }
  size_t size() const override { return rows_; }
  Value Get(size_t row, size_t column) const override { return cells_[(row * columns_.size()) + column]; }

 private:
  std::vector<analyzer::NamedType> columns_;
  size_t rows_;
  std::vector<Value> cells_;
};

struct Rows final : duckdb::TableFunctionInfo, duckdb::TableFunctionData {
  explicit Rows(std::shared_ptr<const RowSource> source) : source(std::move(source)) {}

  std::shared_ptr<const RowSource> source;
};

struct Cursor final : duckdb::GlobalTableFunctionState {
  duckdb::vector<duckdb::column_t> columns;
  size_t next = 0;
};

const RowSource& SourceOf(const duckdb::FunctionData& data) { return *static_cast<const Rows&>(data).source; }

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& /*client*/, duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<duckdb::LogicalType>& types,
                                              duckdb::vector<duckdb::Identifier>& names) {
  const auto& source = static_cast<const Rows&>(*input.ref.bind_info).source;
  for (const analyzer::NamedType& column : source->columns()) {
    types.push_back(ToLogicalType(column.type));
  }
  if (types.empty()) {
    types.emplace_back(duckdb::LogicalType::BOOLEAN);  // DuckDB has no relation without columns.
  }
  for (size_t i = 0; i < types.size(); ++i) {
    names.emplace_back(fmt::format("field_{}", i));
  }
  return duckdb::make_uniq<Rows>(source);
}

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> Start(duckdb::ClientContext& /*client*/,
                                                           duckdb::TableFunctionInitInput& input) {
  auto cursor = duckdb::make_uniq<Cursor>();
  cursor->columns = input.column_ids;
  return cursor;
}

void Read(duckdb::ClientContext& /*client*/, duckdb::TableFunctionInput& input, duckdb::DataChunk& output) {
  InCallback([&] {
    const RowSource& source = SourceOf(*input.bind_data);
    auto& cursor = input.global_state->Cast<Cursor>();
    const size_t count = std::min<size_t>(source.size() - cursor.next, STANDARD_VECTOR_SIZE);
    output.SetChildCardinality(count);
    for (size_t i = 0; i < cursor.columns.size(); ++i) {
      const size_t column = cursor.columns[i];
      const bool exists = column < source.columns().size();
      for (size_t row = 0; row < count; ++row) {
        WriteValue(exists ? source.Get(cursor.next + row, column) : Value(), output.data[i], row);
      }
    }
    cursor.next += count;
  });
}

duckdb::TableFunction MakeFunction() {
  duckdb::TableFunction function("varve_rows", duckdb::vector<duckdb::LogicalType>(), Read, Bind, Start);
  function.projection_pushdown = true;
  function.cardinality = [](duckdb::ClientContext& /*client*/, const duckdb::FunctionData* data) {
    const size_t rows = InCallback([&] { return SourceOf(*data).size(); });
    return duckdb::make_uniq<duckdb::NodeStatistics>(rows, rows);
  };
  return function;
}

}  // namespace

std::shared_ptr<const RowSource> ConstantRows(const std::vector<analyzer::Column>& columns, size_t rows,
                                              const Terms& cells) {
  if (!std::ranges::all_of(cells, [](const Term& cell) { return cell.constant() != nullptr; })) {
    return nullptr;
  }
  return std::make_shared<Cells>(columns, rows, cells);
}

duckdb::unique_ptr<duckdb::TableRef> LowerRowScan(Connection::State& connection,
                                                  std::shared_ptr<const RowSource> source) {
  static const duckdb::TableFunction function = MakeFunction();
  return connection.CallTableFunction(function, duckdb::make_shared_ptr<Rows>(std::move(source)));
}

}  // namespace varve::engine
