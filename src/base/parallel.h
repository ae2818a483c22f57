#pragma once

#include <cstddef>
#include <functional>

namespace mien {

// The number of threads that parallel_for uses at most.
int core_count();

// Calls work(index, worker) for each index below `count`, on all cores. `worker` is below core_count(), for
// choosing per-thread scratch. The first exception is thrown again here.
void parallel_for(std::size_t count, const std::function<void(std::size_t index, int worker)>& work);

}  // namespace mien
