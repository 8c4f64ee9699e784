#include "engine/write/sink.h"

#include <algorithm>
#include <array>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>

#include "engine/errors.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using duckdb::DataChunk;

struct SinkRequest final : duckdb::TableFunctionInfo {
  explicit SinkRequest(Sink& target) : sink(target) {}

  Sink& sink;
};

struct BoundSink final : duckdb::TableFunctionData {
  explicit BoundSink(Sink& target) : sink(target) {}

  Sink& sink;
};

struct SinkThread final : duckdb::LocalTableFunctionState {
  Sink::Local* local = nullptr;
};

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& /*client*/, duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<duckdb::LogicalType>& types,
                                              duckdb::vector<duckdb::Identifier>& names) {
  types.emplace_back(duckdb::LogicalType::BOOLEAN);
  names.emplace_back("nothing");
  return duckdb::make_uniq<BoundSink>(input.ref.bind_info->Cast<SinkRequest>().sink);
}

duckdb::unique_ptr<duckdb::LocalTableFunctionState> StartThread(duckdb::ExecutionContext& /*context*/,
                                                                duckdb::TableFunctionInitInput& /*input*/,
                                                                duckdb::GlobalTableFunctionState* /*global*/) {
  return duckdb::make_uniq<SinkThread>();
}

duckdb::OperatorResultType Swallow(duckdb::ExecutionContext& /*context*/, duckdb::TableFunctionInput& input,
                                   DataChunk& rows, DataChunk& /*output*/) {
  Sink& sink = input.bind_data->Cast<BoundSink>().sink;
  Sink::Local*& local = input.local_state->Cast<SinkThread>().local;
  InCallback([&] {
    if (local == nullptr) {
      local = &sink.NewLocal();
    }
    sink.Consume(*local, rows);
  });
  return duckdb::OperatorResultType::NEED_MORE_INPUT;
}

/// Lets the input's source decide how many threads run.
duckdb::unique_ptr<duckdb::GlobalTableFunctionState> StartSink(duckdb::ClientContext& /*client*/,
                                                               duckdb::TableFunctionInitInput& /*input*/) {
  struct AnyThreads final : duckdb::GlobalTableFunctionState {
    duckdb::idx_t MaxThreads() const override { return MAX_THREADS; }
  };
  return duckdb::make_uniq<AnyThreads>();
}

/// A function of a table, which returns no rows.
duckdb::TableFunction MakeSinkFunction() {
  duckdb::TableFunction function("table_sink", {duckdb::LogicalType::TABLE}, nullptr, Bind, StartSink, StartThread);
  function.in_out_function = Swallow;
  function.order_preservation_type = duckdb::OrderPreservationType::NO_ORDER;
  return function;
}

bool IsLiteral(const analyzer::Values& values) {
  return std::ranges::all_of(values.rows, [](const std::vector<analyzer::ExpressionPtr>& row) {
    return std::ranges::all_of(
        row, [](const analyzer::ExpressionPtr& cell) { return std::holds_alternative<analyzer::Literal>(cell->node); });
  });
}

template <typename Test>
void KeepRows(DataChunk& rows, const Test& passes) {
  duckdb::SelectionVector kept(rows.size());
  size_t count = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    kept.set_index(count, row);
    count += passes(row) ? 1 : 0;
  }
  rows.Slice(kept, count);
}

}  // namespace

Sink::Outcome Sink::Run() {
  if (const auto* values = std::get_if<analyzer::Values>(&change_.rows->node);
      values != nullptr && IsLiteral(*values)) {
    RunLiterals(*values);
  } else {
    RunQuery();
  }
  Outcome outcome;
  uint64_t delete_count = 0;
  for (Local& local : locals_) {
    outcome.row_count += local.row_count;
    delete_count += local.delete_count;
    outcome.deletes.merge(local.deletes);
    for (const auto& [file, positions] : local.deletes) {
      outcome.deletes[file] |= positions;
    }
  }
  CheckNoneRepeats(outcome.deletes, delete_count);
  return outcome;
}

void Sink::RunLiterals(const analyzer::Values& values) {
  Local& local = NewLocal();
  for (size_t first = 0; first < values.rows.size(); first += STANDARD_VECTOR_SIZE) {
    connection_.ThrowIfCanceled();
    const size_t count = std::min<size_t>(STANDARD_VECTOR_SIZE, values.rows.size() - first);
    DataChunk chunk;
    for (const analyzer::Column& column : change_.rows->columns) {
      const size_t index = chunk.data.size();
      duckdb::Vector& cells = chunk.data.emplace_back(ToLogicalType(column.type), count);
      for (size_t row = 0; row < count; ++row) {
        WriteValue(std::get<analyzer::Literal>(values.rows[first + row][index]->node).value, cells, row);
      }
    }
    chunk.SetChildCardinality(count);
    Consume(local, chunk);
  }
}

void Sink::RunQuery() {
  static const duckdb::TableFunction function = MakeSinkFunction();
  auto rows = duckdb::make_uniq<duckdb::SubqueryExpression>();
  rows->GetSubqueryTypeMutable() = duckdb::SubqueryType::SCALAR;
  rows->SubqueryMutable() = duckdb::make_uniq<duckdb::SelectStatement>();
  rows->SubqueryMutable()->node = connection_.Lower(*change_.rows);

  auto select = duckdb::make_uniq<duckdb::SelectNode>();
  select->from_table = connection_.CallTableFunction(function, duckdb::make_shared_ptr<SinkRequest>(*this));
  auto& call = select->from_table->Cast<duckdb::TableFunctionRef>().function->Cast<duckdb::FunctionExpression>();
  call.GetArgumentsMutable().emplace_back(std::move(rows));
  // Under an aggregate, DuckDB has no order of rows to keep, and so uses all threads.
  select->select_list.push_back(duckdb::make_uniq<duckdb::FunctionExpression>(
      duckdb::Identifier("count_star"), duckdb::vector<duckdb::FunctionArgument>()));
  auto statement = duckdb::make_uniq<duckdb::SelectStatement>();
  statement->node = std::move(select);
  connection_.Execute(std::move(statement));
}

Sink::Local& Sink::NewLocal() {
  const std::scoped_lock lock(mutex_);
  return locals_.emplace_back(connection_.client(), writer_ != nullptr ? &writer_->NewLocal() : nullptr);
}

void Sink::Consume(Local& local, DataChunk& rows) {
  local.row_count += static_cast<int64_t>(rows.size());
  if (const std::optional<size_t> column = change_.file_column; column && left_out_ == nullptr) {
    NoteDeletes(local, rows.data[*column], rows.data[*column + 1], rows.size());
  }
  if (writer_ != nullptr) {
    Insert(local, rows);
  }
}

void Sink::NoteDeletes(Local& local, const duckdb::Vector& files, const duckdb::Vector& positions, size_t count) const {
  const auto file_of = files.Values<int64_t>();
  const auto position_of = positions.Values<int64_t>();
  std::array<uint32_t, STANDARD_VECTOR_SIZE> run;
  for (size_t row = 0; row < count;) {
    if (!file_of[row].IsValid()) {
      ++row;
      continue;
    }
    const int64_t file = file_of[row].GetValue();
    size_t length = 0;
    for (; row < count && length < run.size() && file_of[row].IsValid() && file_of[row].GetValue() == file; ++row) {
      run[length++] = static_cast<uint32_t>(position_of[row].GetValue());
    }
    local.deletes[file].addMany(length, run.data());
    local.delete_count += length;
  }
  // Weighing takes time in proportion to the bitmaps, so it is done each time that they may have grown by an eighth.
  if (local.delete_count > local.count_when_charged + (local.count_when_charged / 8)) {
    local.count_when_charged = local.delete_count;
    size_t bytes = 0;
    for (const auto& [file, deleted] : local.deletes) {
      bytes += deleted.getSizeInBytes();
    }
    CheckNoneRepeats(local.deletes, local.delete_count);
    local.charge.Set(bytes);
  }
}

void Sink::CheckNoneRepeats(const DeletedPositions& deletes, uint64_t count) const {
  for (const auto& [file, positions] : deletes) {
    count -= positions.cardinality();
  }
  if (count == 0) {
    return;
  }
  Check(change_.reject_repeated_deletes, "only a MERGE meets a row twice");
  Fail(ErrorKind::kMergeTargetRowMultipleMatches, "One MERGE target table row matched more than one source row");
}

void Sink::Insert(Local& local, DataChunk& rows) {
  DataChunk values;
  for (size_t i = 0; i < change_.value_count; ++i) {
    Check(rows.data[i].GetType() == writer_->types()[i], "a change's values have the types of their columns");
    values.data.push_back(duckdb::Vector::Ref(rows.data[i]));
  }
  for (size_t i = 0; values.data.size() < writer_->types().size(); ++i) {
    values.data.push_back(change_.lineage_column ? duckdb::Vector::Ref(rows.data[*change_.lineage_column + i])
                                                 : duckdb::Vector(duckdb::Value(duckdb::LogicalType::BIGINT),
                                                                  duckdb::count_t(rows.size())));
  }
  values.SetCardinalityUnsafe(rows.size());
  if (change_.insert_column) {
    const auto flags = rows.data[*change_.insert_column].Values<bool>();
    KeepRows(values, [&](size_t row) { return flags[row].GetValue(); });
  } else if (left_out_ != nullptr) {
    const auto file_of = rows.data[change_.file_column.value()].Values<int64_t>();
    const auto position_of = rows.data[change_.file_column.value() + 1].Values<int64_t>();
    KeepRows(values, [&](size_t row) {
      return !left_out_->at(file_of[row].GetValue()).contains(static_cast<uint32_t>(position_of[row].GetValue()));
    });
  }
  if (values.size() > 0) {
    writer_->Append(*local.inserts, values);
  }
}

}  // namespace varve::engine
