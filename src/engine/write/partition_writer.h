#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/write/destination.h"
#include "parquet/file_writer.h"

namespace varve::engine {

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
  void Write(const Turn& turn, const std::function<parquet::RowGroup()>& encode);

  /// Both in one.
  void Write(parquet::RowGroup group, bool is_last);

  /// All the files. No other call may be running.
  std::vector<iceberg::DataFile> Finish();

 private:
  std::string NewLocation() const;
  void WriteInTurn(const Turn& turn, const parquet::RowGroup& encoded);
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
