#pragma once

#include <duckdb.hpp>
#include <memory>
#include <vector>

#include "analyzer/type.h"
#include "engine/batch.h"

namespace varve::engine {

struct Batch::State {
  /// Owns the allocator of `chunk`.
  duckdb::shared_ptr<duckdb::ClientContext> client;
  std::shared_ptr<const std::vector<analyzer::Type>> types;
  /// Flat.
  duckdb::unique_ptr<duckdb::DataChunk> chunk;
};

}  // namespace varve::engine
