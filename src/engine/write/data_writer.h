#pragma once

#include <deque>
#include <duckdb.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/state.h"
#include "engine/write/partition_writer.h"
#include "engine/write/row_sorter.h"

namespace varve::engine {

/// A column, or a field of a struct, under a partition or sort transform.
class TransformedField {
 public:
  /// Nothing if the schema has no such field outside its lists and maps.
  static std::optional<TransformedField> Find(const iceberg::Schema& schema, int source_id,
                                              const iceberg::Transform& transform);

  duckdb::LogicalType ResultType() const;

  /// The field in `rows`, flat.
  duckdb::Vector Source(const duckdb::DataChunk& rows) const;
  Value Apply(const duckdb::Vector& source, size_t row) const;
  duckdb::Vector Apply(const duckdb::DataChunk& rows) const;

 private:
  std::vector<size_t> path_;
  iceberg::Type type_;
  iceberg::Transform transform_;
};

/// Stores rows from any number of threads in data files, with the table's partitioning and sort order.
///
/// The rows of the first few partitions stream straight into their files. All others, and all of a sorted table, pass
/// through a sort by partition. So memory and open files are bounded, and a partition gets a second file only once its
/// first is full.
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

  /// Writes what is left, in parallel. No other call may be running.
  std::vector<iceberg::DataFile> Finish();

 private:
  struct SortedRows;

  void Identify(Local& local, const duckdb::DataChunk& rows);
  uint32_t IdOf(const std::string& key, const iceberg::Partition& partition);
  void Stream(Local& local, uint32_t partition, duckdb::DataChunk& rows);
  void Sort(Local& local, duckdb::DataChunk& rows, const duckdb::Vector& partitions);
  void FinishStreamed(uint32_t partition);
  void FinishSorted();
  std::optional<SortedRows> NextSorted();

  Connection::State& connection_;
  Destination destination_;
  const int spec_id_;
  /// Nothing for a void field.
  std::vector<std::optional<TransformedField>> partition_fields_;
  std::vector<TransformedField> sort_fields_;
  /// Partitions with lower ids are streamed.
  uint32_t streamed_;

  std::mutex mutex_;
  std::unordered_map<std::string, uint32_t> ids_;
  std::deque<PartitionWriter> partitions_;
  std::optional<RowSorter> sorter_;
  std::vector<std::unique_ptr<Local>> locals_;
  duckdb::DataChunk* sorted_chunk_ = nullptr;
  size_t sorted_offset_ = 0;
};

}  // namespace varve::engine
