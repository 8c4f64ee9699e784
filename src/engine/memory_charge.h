#pragma once

#include <cstddef>
#include <duckdb/storage/buffer_manager.hpp>

namespace varve::engine {

/// Counts memory that DuckDB did not allocate against the memory limit, for as long as this lives. Queries spill to
/// make room for it. Not thread-safe.
class MemoryCharge {
 public:
  explicit MemoryCharge(duckdb::ClientContext& client) : manager_(duckdb::BufferManager::GetBufferManager(client)) {}
  MemoryCharge(const MemoryCharge&) = delete;
  MemoryCharge& operator=(const MemoryCharge&) = delete;
  ~MemoryCharge() { manager_.FreeReservedMemory(reserved_); }

  size_t bytes() const { return bytes_; }

  /// Fails, as an allocation of DuckDB's does, if there is no room.
  void Set(size_t bytes) {
    const size_t wanted = bytes / kStep * kStep;
    if (wanted > reserved_) {
      manager_.ReserveMemory(wanted - reserved_);
    } else {
      manager_.FreeReservedMemory(reserved_ - wanted);
    }
    reserved_ = wanted;
    bytes_ = bytes;
  }

  void Add(size_t bytes) { Set(bytes_ + bytes); }
  void Remove(size_t bytes) { Set(bytes_ - bytes); }

 private:
  /// The count that all threads share moves by this much at a time.
  static constexpr size_t kStep = size_t{64} << 10;

  duckdb::BufferManager& manager_;
  size_t bytes_ = 0;
  size_t reserved_ = 0;
};

}  // namespace varve::engine
