#pragma once

// One limit bounds queries and the cache together. Queries take what they need of it, and the cache has what they
// leave.

#include <cstdint>
#include <duckdb/main/config.hpp>
#include <memory>

#include "table/file_cache.h"

namespace varve::engine {

/// The most that the cache holds, even while no query runs.
inline uint64_t CacheCapacity(uint64_t memory_limit) { return memory_limit / 2; }

/// Sets up a database that is yet to be started so that its queries keep to the limit, and `cache` gives way to them.
void ShareMemory(duckdb::DBConfig& config, uint64_t memory_limit, std::shared_ptr<table::FileCache> cache);

}  // namespace varve::engine
