#include "engine/write/row_sorter.h"

#include <duckdb/planner/bound_result_modifier.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/storage/buffer_manager.hpp>
#include <numeric>

namespace varve::engine {

RowSorter::Run::Run(RowSorter& sorter)
    : sorter_(sorter),
      thread_(sorter.client_),
      context_(sorter.client_, thread_, nullptr),
      state_(sorter.sort_->GetLocalSinkState(context_)) {}

void RowSorter::Run::Add(duckdb::DataChunk& rows) {
  duckdb::OperatorSinkInput input{*sorter_.runs_, *state_, sorter_.never_blocks_};
  sorter_.row_count_ += rows.size();
  sorter_.sort_->Sink(context_, rows, input);
}

void RowSorter::Run::Close() {
  duckdb::OperatorSinkCombineInput input{*sorter_.runs_, *state_, sorter_.never_blocks_};
  sorter_.sort_->Combine(context_, input);
}

RowSorter::RowSorter(duckdb::ClientContext& client, const duckdb::vector<duckdb::LogicalType>& types,
                     std::span<const iceberg::SortField> keys)
    : client_(client), thread_(client), context_(client, thread_, nullptr) {
  const size_t first_key = types.size() - keys.size();
  duckdb::vector<duckdb::BoundOrderByNode> order;
  for (size_t i = 0; i < keys.size(); ++i) {
    order.emplace_back(keys[i].descending ? duckdb::OrderType::DESCENDING : duckdb::OrderType::ASCENDING,
                       keys[i].nulls_first ? duckdb::OrderByNullType::NULLS_FIRST : duckdb::OrderByNullType::NULLS_LAST,
                       duckdb::make_uniq<duckdb::BoundReferenceExpression>(types[first_key + i], first_key + i));
  }
  duckdb::vector<duckdb::idx_t> outputs(first_key + 1);
  std::ranges::iota(outputs, duckdb::idx_t{0});
  output_.Initialize(client, {types.begin(), types.begin() + std::ssize(outputs)});

  // A Sort looks up a function in DuckDB's catalog, and literal rows are written outside any query.
  const auto prepare = [&] { sort_.emplace(client, order, types, outputs); };
  if (client.transaction.HasActiveTransaction()) {
    prepare();
  } else {
    client.RunFunctionInTransaction(prepare);
  }
  runs_ = sort_->GetGlobalSinkState(client);
}

duckdb::DataChunk* RowSorter::Next() {
  if (!merge_) {
    // The merge holds 122,880 rows in memory at once, however wide they are, unless this setting makes that 2,048.
    const duckdb::BufferManager& memory = duckdb::BufferManager::GetBufferManager(client_);
    client_.config.verify_parallelism = memory.GetUsedSwap() > 0 || memory.GetUsedMemory() > memory.GetMaxMemory() / 2;
    duckdb::OperatorSinkFinalizeInput input{*runs_, never_blocks_};
    sort_->Finalize(client_, input);
    client_.config.verify_parallelism = false;
    merge_ = sort_->GetGlobalSourceState(client_, *runs_);
    cursor_ = sort_->GetLocalSourceState(context_, *merge_);
  }
  while (!ended_) {
    output_.Reset();
    duckdb::OperatorSourceInput input{*merge_, *cursor_, never_blocks_};
    ended_ = sort_->GetData(context_, output_, input) == duckdb::SourceResultType::FINISHED;
    if (output_.size() > 0) {
      return &output_;
    }
  }
  return nullptr;
}

}  // namespace varve::engine
