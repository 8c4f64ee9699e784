#pragma once

#include <duckdb.hpp>
#include <memory>
#include <mutex>
#include <vector>

#include "parquet/file_writer.h"
#include "table/transaction.h"

namespace varve::engine {

/// The rows of one row group.
using Rows = duckdb::unique_ptr<duckdb::ColumnDataCollection>;

/// Where a statement's files of one kind go, and what they are like.
struct Destination {
  /// Fails with kNotSupported if such files cannot be written.
  Destination(duckdb::ClientContext& client, table::Transaction& transaction, const table::Table& table,
              const iceberg::Schema& schema, iceberg::FileContent content);

  Rows NewRows() const;
  bool FillsRowGroup(const duckdb::ColumnDataCollection& rows) const;

  duckdb::ClientContext& client;
  table::Transaction& transaction;
  const table::Table& table;
  parquet::FileFormat format;
  duckdb::vector<duckdb::LogicalType> types;
  int64_t target_file_bytes;
  /// Before encoding.
  int64_t row_group_bytes;
};

/// Writes row groups, from any number of threads, into one file of a partition after another.
class PartitionWriter {
 public:
  struct File;

  /// A place in a file for one row group. Whoever takes one must Write it, for later ones wait.
  struct Turn {
    std::shared_ptr<File> file;
    size_t number = 0;
    bool ends_file = false;
  };

  PartitionWriter(const Destination& destination, int spec_id, iceberg::Partition partition);

  /// Row groups are stored in the order of these calls. `is_last` says that no more will come.
  Turn Reserve(size_t row_count, bool is_last);
  void Write(const Turn& turn, Rows rows);

  /// Both in one.
  void Write(Rows rows, bool is_last);

  /// All the files. No other call may be running.
  std::vector<iceberg::DataFile> Finish();

 private:
  std::string NewLocation() const;
  void WriteInTurn(const Turn& turn, Rows rows);
  void Close(File& file);

  const Destination& destination_;
  const int spec_id_;
  const iceberg::Partition partition_;

  std::mutex mutex_;
  std::shared_ptr<File> current_;
  /// Of the latest row group.
  double bytes_per_row_ = 0;
  std::vector<iceberg::DataFile> finished_;
};

}  // namespace varve::engine
