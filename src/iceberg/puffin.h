#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "avro/json.h"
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
  /// Never compressed here. In the file they are, with zstd, if `compressed` is set.
  std::string bytes;
  bool compressed = false;
};

struct PuffinFile {
  std::string bytes;
  /// Where each blob starts.
  std::vector<int64_t> offsets;
  size_t footer_size = 0;
};

PuffinFile EncodePuffin(std::span<const PuffinBlob> blobs);

/// Fails with kIcebergBadData, naming `location`, unless the file has a footer that places each blob within it.
void CheckPuffin(const storage::ReadableFile& file, std::string_view location);

/// Fails if the file is corrupt, or is compressed by other than zstd.
std::vector<PuffinBlob> ReadPuffin(const storage::ReadableFile& file, std::string_view location);

/// What a Puffin file's footer and a table's metadata both say of a blob, as the members of a JSON object.
std::string BlobMembers(const PuffinBlob& blob);

/// The reverse, for which there are no bytes.
PuffinBlob BlobFromJson(const avro::Json& json);

}  // namespace varve::iceberg
