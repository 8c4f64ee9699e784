#pragma once

#include <cstddef>
#include <functional>

namespace varve {

/// The number of processors that this process may run on.
size_t CoreCount();

/// Calls `work` with each number below `count`, on up to `max_threads` threads, of which the caller's is one. After a
/// failure no more calls begin, and it is thrown once the others have returned.
void ParallelFor(size_t count, const std::function<void(size_t)>& work, size_t max_threads = CoreCount());

}  // namespace varve
