#include "engine/write/position_deletes.h"

#include "base/parallel.h"
#include "engine/scan/deleted_rows.h"
#include "engine/write/partition_writer.h"

namespace varve::engine {
namespace {

iceberg::DataFile WriteDeleteFile(const Destination& destination, const table::FileRef& data,
                                  const roaring::Roaring& positions) {
  const std::string path(data.entry().path);
  PartitionWriter writer(destination, data.spec_id(), data.partition());
  Rows rows = destination.NewRows();
  for (auto position = positions.begin(); position != positions.end();) {
    if (destination.FillsRowGroup(*rows)) {
      writer.Write(std::exchange(rows, destination.NewRows()), false);
    }
    duckdb::Vector numbers(duckdb::LogicalType::BIGINT);
    auto* number = duckdb::FlatVector::GetDataMutable<int64_t>(numbers);
    size_t count = 0;
    for (; position != positions.end() && count < STANDARD_VECTOR_SIZE; ++position) {
      number[count++] = *position;
    }
    duckdb::DataChunk chunk;
    chunk.data.emplace_back(duckdb::Value(path), duckdb::count_t(count));
    chunk.data.push_back(std::move(numbers));
    chunk.SetChildCardinality(count);
    rows->Append(chunk);
  }
  writer.Write(std::move(rows), true);
  iceberg::DataFile file = std::move(writer.Finish().front());
  file.referenced_data_file = path;
  return file;
}

}  // namespace

void WriteDeletes(Connection::State& connection, table::Transaction& transaction, const table::TableVersion& version,
                  const table::ScanPlan& plan, const DeletedPositions& positions, bool may_drop_files,
                  table::Write& write) {
  duckdb::ClientContext& client = connection.client();
  std::vector<const DeletedPositions::value_type*> partial;
  for (const auto& entry : positions) {
    const table::ScanTask& task = plan.tasks.at(entry.first);
    if (may_drop_files && std::cmp_equal(entry.second.cardinality(), CountLiveRows(client, version, plan, task))) {
      write.removed.push_back(task.file);
    } else {
      partial.push_back(&entry);
    }
  }
  if (partial.empty()) {
    return;
  }
  const Destination destination(client, transaction, version, iceberg::Schema(PositionDeleteFields()),
                                iceberg::FileContent::kPositionDeletes);
  const size_t first = write.added.size();
  write.added.resize(first + partial.size());
  ParallelFor(partial.size(), [&](size_t i) {
    connection.ThrowIfCanceled();
    write.added[first + i] = WriteDeleteFile(destination, plan.tasks[partial[i]->first].file, partial[i]->second);
  });
}

int64_t CountLiveRows(duckdb::ClientContext& client, const table::Table& table, const table::ScanPlan& plan,
                      const table::ScanTask& task) {
  const auto deleted = DeletedRows(client, table, plan, task);
  return task.file.entry().record_count - (deleted ? static_cast<int64_t>(deleted->cardinality()) : 0);
}

}  // namespace varve::engine
