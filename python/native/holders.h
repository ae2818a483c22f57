// What the bindings of Performer and Conversation share.
#pragma once

#include <deque>
#include <memory>
#include <mien/mien.hpp>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "convert.h"
#include "gil.h"

namespace mien::python {

// Owns an object of the API that has threads, locks or connections. A forked process has none of those, and
// must neither use the object nor destroy it. The caller has the GIL.
template <class Object>
class Held {
 public:
  Held(const char* kind, Object object) : kind_(kind), object_(new Object(std::move(object)), Destroy()) {}

  // The pointer keeps the object through a call, even if another thread closes it. Drop it with the GIL held.
  std::shared_ptr<Object> get() const {
    if (is_open()) return object_;
    throw std::invalid_argument(
        std::string("the ") + kind_ +
        (object_ ? " was in use when this process was forked; make a new one" : " is closed"));
  }

  template <class Work>
  auto call(const Work& work) const {
    const std::shared_ptr<Object> object = get();
    return without_gil([&] { return work(*object); });
  }

  bool is_ours() const { return generation_ == fork_generation(); }
  bool is_open() const { return object_ && is_ours(); }
  void close() { object_.reset(); }

 private:
  struct Destroy {
    void operator()(Object* object) const {
      if (generation != fork_generation()) return;
      const WithoutGil released;  // it may join threads, and wait for a robot to come to rest
      delete object;
    }
    int generation = fork_generation();
  };

  const char* kind_;  // for messages
  std::shared_ptr<Object> object_;
  int generation_ = fork_generation();
};

// Texts from the API's callbacks, until a thread with the GIL takes them.
class Mailbox {
 public:
  explicit Mailbox(std::size_t capacity = SIZE_MAX) : capacity_(capacity) {}

  // When it is full, the oldest is dropped.
  void put(std::string_view text) {
    const std::lock_guard lock(mutex_);
    if (texts_.size() == capacity_) texts_.pop_front();
    texts_.emplace_back(text);
  }

  nb::tuple take() {
    std::unique_lock lock(mutex_);
    const std::vector<std::string> texts(texts_.begin(), texts_.end());
    texts_.clear();
    lock.unlock();
    return to_tuple(texts);
  }

 private:
  std::size_t capacity_;
  std::mutex mutex_;
  std::deque<std::string> texts_;
};

struct BoundPerformer {
  std::shared_ptr<Mailbox> notes;
  Held<Performer> performer;
};

}  // namespace mien::python
