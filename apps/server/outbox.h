#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace mien::server {

// One copy serves all listeners.
using Message = std::shared_ptr<const std::string>;

// The messages that wait for one WebSocket. Adding never waits for the socket, and the memory is bounded.
class Outbox {
 public:
  // `wake` is called, on any thread, for a message that comes after take() has found none.
  explicit Outbox(std::function<void()> wake) : wake_(std::move(wake)) {}

  // The oldest frame gives way when too many wait.
  void add_frame(Message frame) { add({std::move(frame), true}); }
  void add_event(Message event) { add({std::move(event), false}); }
  // Null when there is none.
  Message take();
  // Events were lost, so the socket is of no more use.
  bool overflowed() const;

 private:
  struct Entry {
    Message message;
    bool is_frame;
  };
  void add(Entry entry);

  std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::size_t frames_ = 0;
  std::size_t event_bytes_ = 0;
  bool asleep_ = false;
  bool overflowed_ = false;
};

}  // namespace mien::server
