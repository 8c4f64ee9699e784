#pragma once

#include <atomic>
#include <duckdb.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/state.h"
#include "engine/write/parcels.h"
#include "engine/write/partition_finder.h"
#include "engine/write/partition_writer.h"
#include "engine/write/row_sorter.h"
#include "parquet/stored_groups.h"
#include "table/manifests.h"

namespace varve::engine {

/// Stores rows from any number of threads in data files, with the table's partitioning and sort order.
///
/// The rows of a plain table are encoded as they come. Those of a partitioned one wait in parcels: in the first few
/// partitions that fill a row group until they do, and in all others until the end. Those of a sorted table pass
/// through a sort. So memory and open files are bounded, and a partition gets a second file only once its first is
/// full.
class DataWriter {
 public:
  /// What one thread holds.
  struct Local;

  /// `with_lineage` gives the files the LineageFields after the table's columns.
  DataWriter(Connection::State& connection, table::Transaction& transaction, const table::TableVersion& version,
             bool with_lineage = false);
  ~DataWriter();

  const duckdb::vector<duckdb::LogicalType>& types() const { return destination_.types; }

  /// Call it before any row is appended. The sketches are whole after Finish.
  iceberg::ThetaSketches StartSketches(const iceberg::Schema& columns) {
    return destination_.format.StartSketches(columns);
  }

  Local& NewLocal();
  void Append(Local& local, duckdb::DataChunk& rows);

  /// Those row groups of one of the table's data files that AddStored takes, if they are large enough to stay as they
  /// are.
  std::vector<parquet::StoredGroup> FindStoredGroups(const table::FileRef& file) const;
  /// Has the row group copied without being decoded.
  void AddStored(const table::FileRef& file, parquet::StoredGroup group);

  /// Writes what is left, in parallel. No other call may be running.
  std::vector<iceberg::DataFile> Finish();

 private:
  struct Partition;
  struct Job;

  uint32_t IdOf(const iceberg::Partition& partition);
  void Stream(Local& local, const duckdb::DataChunk& rows);
  void Park(Local& local);
  void Sort(Local& local, const duckdb::DataChunk& rows);
  void FinishStream();
  void RunJobs(std::optional<Job> (DataWriter::*next)());
  /// These two need the mutex.
  Job ParkedJob(Partition& partition, bool may_end);
  Job StoredJob(Partition& partition) const;
  std::optional<Job> NextEarlyJob();
  std::optional<Job> NextWaitingJob();
  std::optional<Job> NextSortedJob();

  Connection::State& connection_;
  Destination destination_;
  const int spec_id_;
  /// Nothing for a void field.
  std::vector<std::optional<TransformedField>> partition_fields_;
  std::vector<TransformedField> sort_fields_;
  ParcelStore parcels_;
  std::atomic<size_t> partition_count_ = 0;

  std::mutex mutex_;
  std::unordered_map<std::string, uint32_t> ids_;
  std::vector<std::unique_ptr<Partition>> partitions_;
  /// Those whose row groups are written as soon as they are full.
  std::vector<Partition*> early_;
  size_t next_partition_ = 0;
  std::optional<RowSorter> sorter_;
  std::vector<std::unique_ptr<Local>> locals_;
  duckdb::DataChunk* sorted_chunk_ = nullptr;
  size_t sorted_offset_ = 0;
};

}  // namespace varve::engine
