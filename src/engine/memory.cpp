#include "engine/memory.h"

#include <atomic>
#include <duckdb/storage/block_allocator.hpp>
#include <duckdb/storage/buffer/buffer_pool.hpp>

namespace varve::engine {
namespace {

/// In tenths of the limit: the most that queries have, and the most that they and the cache have together. The rest is
/// for what nobody counts, such as the program itself and the rows on their way from one operator to the next.
constexpr uint64_t kQueryTenths = 8;
constexpr uint64_t kCountedTenths = 9;

/// DuckDB asks its pool for room before each large allocation.
class SharedPool final : public duckdb::BufferPool {
 public:
  SharedPool(duckdb::DBConfig& config, uint64_t memory_limit, std::shared_ptr<table::FileCache> cache)
      : BufferPool(*config.block_allocator, config.options.maximum_memory, false,
                   config.options.allocator_bulk_deallocation_flush_threshold),
        tenth_(memory_limit / 10),
        cache_(std::move(cache)) {}

 protected:
  EvictionResult EvictBlocks(duckdb::QueryContext context, duckdb::MemoryTag tag, duckdb::idx_t wanted,
                             duckdb::idx_t limit, duckdb::unique_ptr<duckdb::FileBuffer>* buffer) override {
    const uint64_t queries = std::min<uint64_t>(GetUsedMemory(false) + wanted, GetMaxMemory());
    const uint64_t room = (tenth_ * kCountedTenths) - queries;
    dropped_ += cache_->SetRoom(room);
    // Allocators keep what is freed for a while, which is quicker, but it is resident all the same.
    const uint64_t idle = dropped_ + block_allocator.GetEstimatedUnflushedMemory();
    if (idle > tenth_ / 2 && cache_->size() + idle > room) {
      dropped_ = 0;
      FlushAllocator();
    }
    return BufferPool::EvictBlocks(context, tag, wanted, limit, buffer);
  }

 private:
  const uint64_t tenth_;
  const std::shared_ptr<table::FileCache> cache_;
  /// By the cache, since the allocators last gave memory back.
  std::atomic<uint64_t> dropped_ = 0;
};

}  // namespace

void ShareMemory(duckdb::DBConfig& config, uint64_t memory_limit, std::shared_ptr<table::FileCache> cache) {
  config.options.maximum_memory = memory_limit / 10 * kQueryTenths;
  config.allocator = duckdb::make_uniq<duckdb::Allocator>();
  config.block_allocator = duckdb::make_uniq<duckdb::BlockAllocator>(*config.allocator, DEFAULT_BLOCK_ALLOC_SIZE,
                                                                     memory_limit, config.options.block_allocator_size);
  config.buffer_pool = duckdb::make_shared_ptr<SharedPool>(config, memory_limit, std::move(cache));
}

}  // namespace varve::engine
