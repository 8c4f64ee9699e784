#include "engine/lower/row_scan.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <set>

#include "engine/errors.h"
#include "engine/functions/bound.h"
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

/// Offers the source a condition that is on just one of its columns.
void Narrow(duckdb::ClientContext& client, const duckdb::LogicalGet& get, Bound condition, Rows& rows) {
  std::set<size_t> columns;
  duckdb::LogicalType type;
  ReplaceEach(condition, duckdb::ExpressionClass::BOUND_COLUMN_REF, [&](Bound& part) {
    const auto& reference = part->Cast<duckdb::BoundColumnRefExpression>();
    const bool is_own = reference.Depth() == 0 && reference.Binding().table_index == get.table_index;
    columns.insert(is_own ? get.GetColumnIndex(reference.Binding()).GetPrimaryIndex() : SIZE_MAX);
    type = reference.GetReturnType();
    part = duckdb::make_uniq<duckdb::BoundReferenceExpression>(type, 0);
  });
  if (columns.size() != 1 || *columns.begin() >= rows.source->columns().size()) {
    return;
  }
  std::optional<duckdb::ExpressionExecutor> executor;
  const auto may_pass = [&](const Value& value) {
    duckdb::DataChunk input;
    input.data.emplace_back(ToDuckValue(value, type), duckdb::count_t(1));
    input.SetCardinalityUnsafe(1);
    duckdb::SelectionVector passing(1);
    return (executor ? *executor : executor.emplace(client, *condition)).SelectExpression(input, passing) > 0;
  };
  if (auto narrowed = rows.source->Narrow(*columns.begin(), may_pass)) {
    rows.source = std::move(narrowed);
  }
}

/// Leaves the conditions where they are, for they must still be applied to the rows.
void NoteConditions(duckdb::ClientContext& client, duckdb::LogicalGet& get, duckdb::FunctionData* data,
                    duckdb::vector<Bound>& conditions) {
  for (const Bound& condition : conditions) {
    if (!condition->CanThrow() && !condition->IsVolatile() && !condition->HasSubquery()) {
      InCallback([&] { Narrow(client, get, condition->Copy(), static_cast<Rows&>(*data)); });
    }
  }
}

duckdb::TableFunction MakeFunction() {
  duckdb::TableFunction function("varve_rows", duckdb::vector<duckdb::LogicalType>(), Read, Bind, Start);
  function.projection_pushdown = true;
  function.pushdown_complex_filter = NoteConditions;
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
