#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace varve {

/// The number of processors that this process may run on.
size_t CoreCount();

/// Calls `work` with each number below `count`, on the caller's thread and on as many more as there are cores, up to
/// `max_threads` in all. After a failure no more calls begin, and it is thrown once the others have returned.
void ParallelFor(size_t count, const std::function<void(size_t)>& work, size_t max_threads = SIZE_MAX);

}  // namespace varve
