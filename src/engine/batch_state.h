#pragma once

#include <duckdb.hpp>
#include <duckdb/common/arrow/arrow_wrapper.hpp>
#include <memory>
#include <vector>

#include "analyzer/type.h"
#include "engine/batch.h"

namespace varve::engine {

class BatchRequest;

struct Batch::State {
  /// Owns the allocator of `chunk`.
  duckdb::shared_ptr<duckdb::ClientContext> client;
  std::shared_ptr<const std::vector<analyzer::Type>> types;
  /// Flat.
  duckdb::unique_ptr<duckdb::DataChunk> chunk;
  /// Takes the place of `chunk` once the reader has asked for Arrow.
  std::unique_ptr<duckdb::ArrowArrayWrapper> array;
  /// Null unless DuckDB runs the query.
  std::shared_ptr<BatchRequest> request;
};

}  // namespace varve::engine
