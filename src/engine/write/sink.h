#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "analyzer/change.h"
#include "engine/write/data_writer.h"
#include "engine/write/position_deletes.h"

namespace varve::engine {

/// Runs the rows of a Change on all threads, writing those that it inserts and noting those that it deletes.
class Sink {
 public:
  /// What one thread holds.
  struct Local {
    DataWriter::Local* inserts = nullptr;
    DeletedPositions deletes;
    int64_t row_count = 0;
  };

  struct Outcome {
    int64_t row_count = 0;
    std::vector<iceberg::DataFile> data_files;
    DeletedPositions deletes;
  };

  /// `change` must outlive this.
  Sink(Connection::State& connection, table::Transaction& transaction, const analyzer::Change& change);

  /// Call it once.
  Outcome Run();

  /// These two are for the threads of the query.
  Local& NewLocal();
  void Consume(Local& local, duckdb::DataChunk& rows);

 private:
  void RunLiterals(const analyzer::Values& values);
  void RunQuery();
  void NoteDeletes(Local& local, const duckdb::Vector& files, const duckdb::Vector& positions, size_t count) const;
  void Insert(Local& local, duckdb::DataChunk& rows);
  void NoteRepeatedDelete() const;

  Connection::State& connection_;
  const analyzer::Change& change_;
  std::optional<DataWriter> writer_;
  std::mutex mutex_;
  std::deque<Local> locals_;
};

}  // namespace varve::engine
