#pragma once

#include <duckdb/main/query_result_stream.hpp>
#include <memory>
#include <mutex>
#include <vector>

#include "analyzer/type.h"
#include "engine/batch.h"

namespace varve::engine {

/// The form in which a query's reader wants its rows. The reader may change it while the query runs.
class BatchRequest {
 public:
  using Types = std::shared_ptr<const std::vector<analyzer::Type>>;

  void AskForArrow(Types types) {
    const std::scoped_lock lock(mutex_);
    arrow_types_ = std::move(types);
  }

  /// Null until Arrow is asked for.
  Types arrow_types() const {
    const std::scoped_lock lock(mutex_);
    return arrow_types_;
  }

 private:
  mutable std::mutex mutex_;
  Types arrow_types_;
};

/// The rows of a query that was submitted in Format(), which its threads copy straight into the form that is wanted.
class BatchStream final : public duckdb::ResultStreamBase {
 public:
  static duckdb::shared_ptr<duckdb::ResultFormat> Format();

  explicit BatchStream(duckdb::unique_ptr<duckdb::QueryResult> result)
      : ResultStreamBase(std::move(result), duckdb::ChunkFormat::NAME) {}

  /// Null at the end. The caller sets the client and the types.
  std::unique_ptr<Batch::State> Fetch();
};

}  // namespace varve::engine
