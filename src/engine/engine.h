#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "analyzer/plan.h"
#include "engine/batch.h"

namespace varve::table {
class FileCache;
}

namespace varve::engine {

/// Every function that SQL can call.
const analyzer::FunctionRegistry& Functions();

struct EngineOptions {
  /// For queries and caches together. Zero means a share of the machine's memory.
  uint64_t memory_limit = 0;
  /// Where queries spill. It is made when first needed.
  std::string spill_directory;
};

/// The executor, with its threads and memory. Safe to share between threads.
class Engine {
 public:
  explicit Engine(const EngineOptions& options);
  ~Engine();

  /// What was decoded from tables' files, within the memory limit.
  const std::shared_ptr<table::FileCache>& cache() const;

  struct State;
  State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

/// What a statement's functions may ask about the session.
struct StatementContext {
  std::string time_zone = "UTC";
  int64_t start_micros = 0;
  std::string user;
  std::optional<std::string> catalog;
  std::optional<std::string> schema;
};

/// The rows of a running query. Destroying it stops the query.
class RowStream {
 public:
  virtual ~RowStream() = default;

  /// The next rows, or nothing at the end.
  virtual std::optional<Batch> Next() = 0;
};

/// Runs one statement at a time. Only Cancel and Progress may be called from another thread.
class Connection {
 public:
  explicit Connection(Engine& engine);
  ~Connection();

  /// Starts a statement, and forgets any earlier Cancel.
  void Begin(StatementContext context);

  /// The value of an expression that reads no column and no subquery.
  Value Evaluate(const analyzer::Expression& expression);

  std::unique_ptr<RowStream> Run(const analyzer::Relation& relation);

  /// The plan as text; with `analyze`, after running it, with row counts and times.
  std::string Explain(const analyzer::Relation& relation, bool analyze);

  /// Makes the running statement fail with kUserCanceled, in this call of the connection or its next.
  void Cancel();
  void ThrowIfCanceled() const;

  /// The share of the running query that is done, from 0 to 1, if known.
  std::optional<double> Progress() const;

  struct State;
  State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace varve::engine
