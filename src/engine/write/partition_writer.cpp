#include "engine/write/partition_writer.h"

#include <algorithm>
#include <condition_variable>
#include <optional>

namespace varve::engine {

struct PartitionWriter::File {
  // These two belong to the PartitionWriter's mutex.
  size_t turns_taken = 0;
  size_t rows_promised = 0;

  std::mutex mutex;
  std::condition_variable turn_ended;
  size_t turn = 0;
  bool failed = false;
  std::optional<parquet::FileWriter> writer;
};

PartitionWriter::PartitionWriter(const Destination& destination, int spec_id, iceberg::Partition partition)
    : destination_(destination), spec_id_(spec_id), partition_(std::move(partition)) {}

PartitionWriter::Turn PartitionWriter::Reserve(size_t row_count, bool is_last) {
  const std::scoped_lock lock(mutex_);
  if (!current_) {
    current_ = std::make_shared<File>();
  }
  current_->rows_promised += row_count;
  const double expected_bytes = bytes_per_row_ * static_cast<double>(current_->rows_promised);
  const bool is_full = expected_bytes >= static_cast<double>(destination_.target_file_bytes);
  Turn turn{current_, current_->turns_taken++, is_last || is_full};
  if (turn.ends_file) {
    current_ = nullptr;
  }
  return turn;
}

void PartitionWriter::Write(const Turn& turn, const std::function<parquet::RowGroup()>& encode) {
  try {
    WriteInTurn(turn, encode());
  } catch (...) {
    const std::scoped_lock lock(turn.file->mutex);
    turn.file->failed = true;
    turn.file->turn_ended.notify_all();
    throw;
  }
}

void PartitionWriter::Write(parquet::RowGroup group, bool is_last) {
  const Turn turn = Reserve(group.row_count, is_last);
  Write(turn, [&] { return std::move(group); });
}

void PartitionWriter::WriteInTurn(const Turn& turn, const parquet::RowGroup& encoded) {
  File& file = *turn.file;
  std::unique_lock lock(file.mutex);
  file.turn_ended.wait(lock, [&] { return file.failed || file.turn == turn.number; });
  if (file.failed) {
    return;  // The thread that failed is failing the statement.
  }
  if (!file.writer) {
    file.writer.emplace(destination_.format, *destination_.table.files, NewLocation());
  }
  const int64_t size_before = file.writer->size();
  file.writer->Append(encoded);
  {
    const std::scoped_lock estimate_lock(mutex_);
    bytes_per_row_ = static_cast<double>(file.writer->size() - size_before) / static_cast<double>(encoded.row_count);
  }
  if (turn.ends_file) {
    Close(file);
  }
  ++file.turn;
  file.turn_ended.notify_all();
}

std::string PartitionWriter::NewLocation() const {
  const iceberg::TableMetadata& table = *destination_.table.metadata;
  const iceberg::PartitionSpec& spec = table.SpecById(spec_id_);
  // Deletes go under the spec of their data file, whose source columns may have been dropped since.
  const auto schema = std::find_if(table.schemas.rbegin(), table.schemas.rend(), [&](const iceberg::Schema& candidate) {
    return std::ranges::all_of(spec.fields, [&](const iceberg::PartitionField& field) {
      return candidate.FindField(field.source_id) != nullptr;
    });
  });
  const std::string folders = schema != table.schemas.rend() ? iceberg::PartitionPath(spec, *schema, partition_) : "";
  return destination_.transaction.NewDataFile(destination_.table, folders);
}

void PartitionWriter::Close(File& file) {
  iceberg::DataFile description = file.writer.value().Close();
  description.spec_id = spec_id_;
  description.partition = partition_;
  const std::scoped_lock lock(mutex_);
  finished_.push_back(std::move(description));
}

std::vector<iceberg::DataFile> PartitionWriter::Finish() {
  if (const std::shared_ptr<File> open = std::move(current_)) {
    Close(*open);
  }
  return std::move(finished_);
}

}  // namespace varve::engine
