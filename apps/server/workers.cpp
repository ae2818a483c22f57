#include "server/workers.h"

#include <utility>

#include "server/exchange.h"

namespace mien::server {

void Workers::submit(Job job) {
  const std::lock_guard lock(mutex_);
  if (unfinished_ >= most_jobs_) throw Refusal(429, "the server is busy with {} such requests", unfinished_);
  if (unfinished_ >= threads_.size() && threads_.size() < most_threads_)
    threads_.emplace_back(&Workers::work, this);
  queue_.push_back(std::move(job));
  ++unfinished_;
  changed_.notify_one();
}

void Workers::finish() {
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void Workers::work() {
  Desk desk(services_);
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return finishing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    Job job = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    std::exchange(job, {})(desk);
    lock.lock();
    --unfinished_;
  }
}

}  // namespace mien::server
