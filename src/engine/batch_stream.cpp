#include "engine/batch_stream.h"

#include <duckdb/main/buffered_data/buffered_data.hpp>

#include "engine/arrow/record_batch.h"
#include "engine/batch_state.h"
#include "engine/errors.h"

namespace varve::engine {
namespace {

/// Threads wait while DuckDB counts 10 MiB as unread. Record batches are larger than that, and count for less than
/// their size, so that a few can be made at once.
constexpr size_t kMostCountedBytes = size_t{2} << 20;

struct Unit final : duckdb::ResultUnit {
  using ResultUnit::ResultUnit;

  std::unique_ptr<Batch::State> rows = std::make_unique<Batch::State>();
};

struct SharedState final : duckdb::ResultFormatGlobalState {
  std::shared_ptr<BatchRequest> request = std::make_shared<BatchRequest>();
};

struct ThreadState final : duckdb::ResultFormatLocalState {
  bool is_building() const { return builder && builder->rows() > 0; }

  duckdb::unique_ptr<duckdb::DataChunk> chunk;
  std::optional<RecordBatchBuilder> builder;
};

class BatchFormat final : public duckdb::ChunkFormat {
 public:
  using Shared = duckdb::ResultFormatGlobalState;
  using Local = duckdb::ResultFormatLocalState;

  duckdb::unique_ptr<Shared> InitGlobal(const duckdb::ResultFormatContext& /*context*/) override {
    return duckdb::make_uniq<SharedState>();
  }

  duckdb::unique_ptr<Local> InitLocal(Shared& /*shared*/) override { return duckdb::make_uniq<ThreadState>(); }

  void AppendToUnit(Shared& shared, Local& local, duckdb::DataChunk& chunk) override {
    auto& thread = local.Cast<ThreadState>();
    const BatchRequest::Types types = shared.Cast<SharedState>().request->arrow_types();
    // A unit ends with its row group, so the few rows that pass a narrow filter are left for the reader to gather.
    if (!types || (!thread.is_building() && chunk.size() < STANDARD_VECTOR_SIZE / 8)) {
      thread.chunk = duckdb::BufferedData::CopyForBuffering(chunk);
      return;
    }
    InCallback([&] { (thread.builder ? *thread.builder : thread.builder.emplace(*types)).Append(chunk); });
  }

  bool IsUnitFinished(Local& local) override {
    const auto& thread = local.Cast<ThreadState>();
    return thread.chunk || (thread.builder && thread.builder->is_full());
  }

  duckdb::unique_ptr<duckdb::ResultUnit> FinishUnit(Shared& shared, Local& local) override {
    auto& thread = local.Cast<ThreadState>();
    duckdb::unique_ptr<Unit> unit;
    if (thread.chunk) {
      unit = duckdb::make_uniq<Unit>(thread.chunk->size(), thread.chunk->GetDataSize());
      unit->rows->chunk = std::move(thread.chunk);
    } else if (thread.builder && thread.is_building()) {
      unit = duckdb::make_uniq<Unit>(thread.builder->rows(), std::min(thread.builder->bytes(), kMostCountedBytes));
      unit->rows->array = std::make_unique<duckdb::ArrowArrayWrapper>(thread.builder->Finish());
    } else {
      return nullptr;
    }
    unit->rows->request = shared.Cast<SharedState>().request;
    return unit;
  }
};

}  // namespace

duckdb::shared_ptr<duckdb::ResultFormat> BatchStream::Format() { return duckdb::make_shared_ptr<BatchFormat>(); }

std::unique_ptr<Batch::State> BatchStream::Fetch() {
  const duckdb::unique_ptr<duckdb::ResultUnit> unit = FetchUnit();
  return unit ? std::move(unit->Cast<Unit>().rows) : nullptr;
}

}  // namespace varve::engine
