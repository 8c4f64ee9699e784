#include "engine/write/destination.h"

#include <algorithm>
#include <duckdb/storage/buffer_manager.hpp>

#include "base/parallel.h"
#include "engine/scan/field_binding.h"

namespace varve::engine {
namespace {

constexpr int64_t kDefaultTargetFileBytes = int64_t{512} << 20;
constexpr size_t kLargestBuffer = size_t{64} << 20;
constexpr size_t kSmallestBuffer = size_t{1} << 20;
/// A buffer in each thread takes at most one byte of the memory limit in this many.
constexpr size_t kBufferShare = 12;

}  // namespace

Destination::Destination(duckdb::ClientContext& client, table::Transaction& transaction, const table::Table& table,
                         const iceberg::Schema& schema, iceberg::FileContent content)
    : client(client),
      transaction(transaction),
      table(table),
      format(*table.metadata, schema, content),
      target_file_bytes(content == iceberg::FileContent::kData
                            ? table.metadata->IntegerProperty("write.target-file-size-bytes", kDefaultTargetFileBytes)
                            : INT64_MAX),
      threads(CoreCount()),
      buffer_bytes(
          std::clamp<size_t>(duckdb::BufferManager::GetBufferManager(client).GetMaxMemory() / kBufferShare / threads,
                             kSmallestBuffer, kLargestBuffer)),
      row_group_bytes(std::clamp(std::min(target_file_bytes, format.row_group_bytes), int64_t{0},
                                 static_cast<int64_t>(buffer_bytes))) {
  for (const iceberg::Field& column : schema.fields()) {
    types.push_back(ColumnType(column.type));
  }
}

}  // namespace varve::engine
