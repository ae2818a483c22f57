#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace mien::api {

// Lets any thread use an engine class that serves one thread and whose copies share their weights. There are
// only ever as many copies as calls have run at once.
template <class Worker>
class Pool {
 public:
  class Loan {
   public:
    explicit Loan(Pool& pool) : pool_(pool), worker_(pool.take()) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() {
      const std::lock_guard lock(pool_.mutex_);
      pool_.idle_.push_back(std::move(worker_));
    }

    Worker& operator*() const { return *worker_; }
    Worker* operator->() const { return worker_.get(); }

   private:
    Pool& pool_;
    std::unique_ptr<Worker> worker_;
  };

  explicit Pool(Worker original) : original_(std::move(original)) {}

  // It does no work, so threads may read and copy it.
  const Worker& original() const { return original_; }
  Loan borrow() { return Loan(*this); }

 private:
  std::unique_ptr<Worker> take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      idle_.reserve(++made_);  // so that giving it back cannot fail
      lock.unlock();
      return std::make_unique<Worker>(original_);
    }
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
  }

  const Worker original_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
  std::size_t made_ = 0;
};

}  // namespace mien::api
