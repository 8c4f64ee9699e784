#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/file_system.h"

/// Parquet's own checksums leave out page headers, indexes and the footer, and DuckDB's decoder ignores them. So a file
/// that we write has a CRC-32 for every 4 KiB, and one for its footer. They lie just before the footer, where no offset
/// leads other readers.
namespace varve::parquet {

class ChecksumWriter {
 public:
  /// Takes all of the file's bytes before the checksums, in order.
  void Add(std::string_view bytes);

  /// What to write between those bytes and `footer`, which is all the rest of the file.
  std::string Finish(std::string_view footer) const;

 private:
  std::vector<uint32_t> blocks_;
  uint64_t size_ = 0;
};

struct Checksums {
  /// Null if the file has none. Fails with kIcebergBadData, naming `location`, if they or the footer are corrupt.
  static std::shared_ptr<const Checksums> Read(const storage::ReadableFile& file, std::string_view location);

  size_t MemoryUsage() const { return sizeof(*this) + location.size() + (blocks.size() * sizeof(uint32_t)); }

  std::string location;
  /// Of what the blocks cover.
  uint64_t size = 0;
  std::vector<uint32_t> blocks;
};

/// `file`, but a read fails with kIcebergBadData rather than give a byte that has changed. `checksums` may be null.
std::shared_ptr<storage::ReadableFile> Checked(std::shared_ptr<storage::ReadableFile> file,
                                               std::shared_ptr<const Checksums> checksums);

/// Fails with kIcebergBadData, naming `location`, unless the file matches all of our checksums or, if it has none,
/// those of Parquet's that its pages have. False if it has neither kind.
bool CheckWholeFile(const std::shared_ptr<storage::ReadableFile>& file, std::string_view location);

}  // namespace varve::parquet
