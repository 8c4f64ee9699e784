#pragma once

#include <deque>
#include <mutex>

#include "analyzer/change.h"
#include "engine/memory_charge.h"
#include "engine/write/data_writer.h"
#include "engine/write/position_deletes.h"

namespace varve::engine {

/// Runs the rows of a Change on all threads, writing those that it inserts and noting those that it deletes.
class Sink {
 public:
  /// What one thread holds.
  struct Local {
    Local(duckdb::ClientContext& client, DataWriter::Local* inserts) : inserts(inserts), charge(client) {}

    DataWriter::Local* inserts;
    DeletedPositions deletes;
    int64_t row_count = 0;
    /// A position that was noted twice counts twice.
    uint64_t delete_count = 0;
    /// For `deletes`, as they were at that count.
    MemoryCharge charge;
    uint64_t count_when_charged = 0;
  };

  struct Outcome {
    int64_t row_count = 0;
    DeletedPositions deletes;
  };

  /// The arguments must outlive this. `writer` is null if the change has no values. With `left_out`, the change deletes
  /// nothing, and inserts just those of its rows that are at none of these positions.
  Sink(Connection::State& connection, const analyzer::Change& change, DataWriter* writer,
       const DeletedPositions* left_out = nullptr)
      : connection_(connection), change_(change), writer_(writer), left_out_(left_out) {}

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
  /// `count` positions were noted.
  void CheckNoneRepeats(const DeletedPositions& deletes, uint64_t count) const;

  Connection::State& connection_;
  const analyzer::Change& change_;
  DataWriter* writer_;
  const DeletedPositions* left_out_;
  std::mutex mutex_;
  std::deque<Local> locals_;
};

}  // namespace varve::engine
