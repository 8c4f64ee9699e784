#pragma once

#include <duckdb.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/write/row_group.h"
#include "engine/write/spill_file.h"

namespace varve::engine {

/// Rows of one partition that wait for their row group, taken apart into leaves and packed.
struct Parcel {
  /// Null if they are in the spill file, at `offset`.
  std::unique_ptr<std::string> bytes;
  uint64_t offset = 0;
  size_t size = 0;
  size_t row_count = 0;
  /// About what the rows took before they were packed.
  size_t plain_bytes = 0;
};

/// Keeps parcels in memory up to a share of the limit, and the rest on the disk. Thread-safe.
class ParcelStore {
 public:
  /// `spill_path` is the start of the spill file's name; if it is empty, nothing spills.
  ParcelStore(const Destination& destination, std::string spill_path);

  /// Sorts rows into parcels, given the partition of each, and returns those with their partitions. Fails with
  /// kConstraintViolation if a value does not fit its field.
  std::vector<std::pair<uint32_t, Parcel>> Pack(const duckdb::DataChunk& rows, std::span<const uint32_t> partitions);

  /// Starts a row group with the rows of the parcels.
  void Unpack(std::vector<Parcel> parcels, RowGroupEncoder& encoder);

 private:
  void Keep(std::span<std::pair<uint32_t, Parcel>> parcels);

  const Destination& destination_;
  const std::string spill_path_;
  const size_t budget_;

  std::mutex mutex_;
  MemoryCharge charge_;
  std::optional<SpillFile> spill_;
};

}  // namespace varve::engine
