#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "iceberg/snapshot.h"
#include "storage/file_system.h"

/// Puffin, the container of deletion vectors and of statistics.
namespace varve::iceberg {

struct PuffinBlob {
  std::string type;
  std::vector<int> field_ids;
  int64_t snapshot_id = -1;
  int64_t sequence_number = -1;
  Properties properties;
  /// Not compressed.
  std::string bytes;
};

struct PuffinFile {
  std::string bytes;
  /// Where each blob starts.
  std::vector<int64_t> offsets;
};

PuffinFile EncodePuffin(std::span<const PuffinBlob> blobs);

/// Fails with kIcebergBadData, naming `location`, unless the file has a footer that places each blob within it.
void CheckPuffin(const storage::ReadableFile& file, std::string_view location);

}  // namespace varve::iceberg
