#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace mien {

int core_count() {
  static const int count = std::max(1U, std::thread::hardware_concurrency());
  return count;
}

void parallel_for(std::size_t count, const std::function<void(std::size_t, int)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto run = [&](int worker) {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index, worker);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (int worker = 1; worker < core_count() && static_cast<std::size_t>(worker) < count; ++worker) {
    others.push_back(std::async(std::launch::async, run, worker));
  }
  run(0);
  for (auto& other : others) other.get();
}

}  // namespace mien
