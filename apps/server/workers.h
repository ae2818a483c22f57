#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "server/services.h"

namespace mien::server {

// Threads for slow requests, started as they are needed, behind a bounded queue.
class Workers {
 public:
  using Job = std::function<void(Desk&)>;

  // `queue` jobs may wait beyond those that have a thread.
  Workers(const Services& services, std::size_t threads, std::size_t queue)
      : services_(services), most_threads_(threads), most_jobs_(threads + queue) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { finish(); }

  // Throws a Refusal when the queue is full. The job must not throw.
  void submit(Job job);
  // Returns when all jobs are done. No more may come.
  void finish();

 private:
  void work();

  const Services& services_;
  std::size_t most_threads_;
  std::size_t most_jobs_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> queue_;
  std::size_t unfinished_ = 0;
  bool finishing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace mien::server
