#include "engine/write/position_deletes.h"

#include "base/parallel.h"
#include "engine/scan/deleted_rows.h"
#include "engine/write/partition_writer.h"
#include "engine/write/row_group.h"
#include "iceberg/deletion_vector.h"
#include "table/write_modes.h"

namespace varve::engine {
namespace {

constexpr int64_t kDefaultDeleteFileBytes = int64_t{64} << 20;

/// A data file that keeps some of its rows.
struct Target {
  const table::ScanTask* task;
  const roaring::Roaring* positions;

  std::string_view path() const { return task->file.entry().path; }
};

/// The targets are of one partition, and in order of path.
iceberg::DataFile WriteDeleteFile(const Destination& destination, std::span<const Target> targets) {
  const table::FileRef& first = targets.front().task->file;
  PartitionWriter writer(destination, first.spec_id(), first.partition());
  RowGroupEncoder rows(destination);
  std::array<uint32_t, STANDARD_VECTOR_SIZE> read;
  for (const Target& target : targets) {
    const duckdb::Value path(std::string(target.path()));
    roaring::api::roaring_uint32_iterator_t positions;
    roaring::api::roaring_iterator_init(&target.positions->roaring, &positions);
    while (const size_t count = roaring::api::roaring_uint32_iterator_read(&positions, read.data(), read.size())) {
      if (rows.IsFull()) {
        writer.Write(rows.Finish(), false);
      }
      duckdb::DataChunk chunk;
      chunk.data.emplace_back(path, duckdb::count_t(count));
      duckdb::Vector& numbers = chunk.data.emplace_back(duckdb::LogicalType::BIGINT, count);
      std::copy_n(read.begin(), count, duckdb::FlatVector::GetDataMutable<int64_t>(numbers));
      chunk.SetChildCardinality(count);
      rows.Add(chunk);
    }
  }
  writer.Write(rows.Finish(), true);
  iceberg::DataFile file = std::move(writer.Finish().front());
  if (targets.size() == 1) {
    file.referenced_data_file = targets.front().path();
  }
  return file;
}

std::vector<iceberg::DataFile> WriteDeleteFiles(Connection::State& connection, table::Transaction& transaction,
                                                const table::Table& table, std::vector<Target> targets) {
  const bool by_partition = table::DeletesByPartition(*table.metadata);
  std::ranges::sort(targets, {}, &Target::path);
  std::map<std::string, size_t> places;
  std::vector<std::vector<Target>> groups;
  for (const Target& target : targets) {
    const table::FileRef& file = target.task->file;
    const size_t place =
        by_partition
            ? places.try_emplace(table::PartitionKey(file.spec_id(), file.partition()), groups.size()).first->second
            : groups.size();
    groups.resize(std::max(groups.size(), place + 1));
    groups[place].push_back(target);
  }
  const Destination destination(connection.client(), transaction, table, iceberg::Schema(PositionDeleteFields()),
                                iceberg::FileContent::kPositionDeletes);
  std::vector<iceberg::DataFile> files(groups.size());
  ParallelFor(groups.size(), [&](size_t i) {
    connection.ThrowIfCanceled();
    files[i] = WriteDeleteFile(destination, groups[i]);
  });
  return files;
}

/// Equality deletes stay in the table, and so out of the vector.
roaring::Roaring WithEarlierPositions(duckdb::ClientContext& client, const table::Table& table,
                                      const table::ScanPlan& plan, const Target& target) {
  table::ScanTask task = *target.task;
  std::erase_if(task.deletes, [&](uint32_t i) {
    return plan.delete_files[i].entry().content == iceberg::FileContent::kEqualityDeletes;
  });
  const auto earlier = DeletedRows(client, table, plan, task);
  return earlier ? *earlier | *target.positions : *target.positions;
}

/// Writes the blobs as one Puffin file, and notes their places in the `vectors` that describe them.
void WritePuffinFile(table::Transaction& transaction, const table::Table& table,
                     std::span<const iceberg::PuffinBlob> blobs, std::span<iceberg::DataFile> vectors) {
  const iceberg::PuffinFile puffin = iceberg::EncodePuffin(blobs);
  const std::string location = transaction.NewDataFile(table, "", "puffin");
  table.files->Write(location, puffin.bytes);
  for (size_t i = 0; i < blobs.size(); ++i) {
    vectors[i].path = location;
    vectors[i].file_size = std::ssize(puffin.bytes);
    vectors[i].content_offset = puffin.offsets[i];
    vectors[i].content_size = std::ssize(blobs[i].bytes);
  }
}

std::vector<iceberg::DataFile> WriteVectors(Connection::State& connection, table::Transaction& transaction,
                                            const table::Table& table, const table::ScanPlan& plan,
                                            std::span<const Target> targets) {
  const int64_t target_bytes =
      table.metadata->IntegerProperty("write.delete.target-file-size-bytes", kDefaultDeleteFileBytes);
  std::vector<iceberg::DataFile> vectors;
  vectors.reserve(targets.size());
  std::vector<iceberg::PuffinBlob> blobs;
  int64_t bytes = 0;
  for (const Target& target : targets) {
    connection.ThrowIfCanceled();
    roaring::Roaring positions = WithEarlierPositions(connection.client(), table, plan, target);
    vectors.push_back({.content = iceberg::FileContent::kPositionDeletes,
                       .format = "PUFFIN",
                       .spec_id = target.task->file.spec_id(),
                       .partition = target.task->file.partition(),
                       .record_count = static_cast<int64_t>(positions.cardinality()),
                       .referenced_data_file = std::string(target.path())});
    bytes += std::ssize(blobs.emplace_back(iceberg::EncodeDeletionVector(target.path(), std::move(positions))).bytes);
    if (bytes >= target_bytes || vectors.size() == targets.size()) {
      WritePuffinFile(transaction, table, blobs, std::span(vectors).last(blobs.size()));
      blobs.clear();
      bytes = 0;
    }
  }
  return vectors;
}

}  // namespace

void WriteDeletes(Connection::State& connection, table::Transaction& transaction, const table::TableVersion& version,
                  const table::ScanPlan& plan, const DeletedPositions& positions, bool may_drop_files,
                  table::Write& write) {
  duckdb::ClientContext& client = connection.client();
  std::vector<Target> targets;
  for (const auto& [index, deleted] : positions) {
    const table::ScanTask& task = plan.tasks.at(index);
    if (may_drop_files && std::cmp_equal(deleted.cardinality(), CountLiveRows(client, version, plan, task))) {
      write.removed.push_back(task.file);
    } else {
      targets.push_back({&task, &deleted});
    }
  }
  if (!targets.empty()) {
    std::ranges::move(version.metadata->has_row_lineage()
                          ? WriteVectors(connection, transaction, version, plan, targets)
                          : WriteDeleteFiles(connection, transaction, version, std::move(targets)),
                      std::back_inserter(write.added));
  }
}

roaring::Roaring LiveRows(duckdb::ClientContext& client, const table::Table& table, const table::ScanPlan& plan,
                          const table::ScanTask& task) {
  const auto deleted = DeletedRows(client, table, plan, task);
  roaring::Roaring rows = deleted ? *deleted : roaring::Roaring();
  rows.flip(0, static_cast<uint64_t>(task.file.entry().record_count));
  return rows;
}

int64_t CountLiveRows(duckdb::ClientContext& client, const table::Table& table, const table::ScanPlan& plan,
                      const table::ScanTask& task) {
  const auto deleted = DeletedRows(client, table, plan, task);
  return task.file.entry().record_count - (deleted ? static_cast<int64_t>(deleted->cardinality()) : 0);
}

}  // namespace varve::engine
