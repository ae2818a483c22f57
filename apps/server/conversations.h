#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/talk/responder.h"

namespace mien::server {

// A conversation that requests on several threads share.
class Session {
 public:
  explicit Session(Conversation conversation) : conversation_(std::move(conversation)) {}

  // A copy, without what a cancel has kept from being heard.
  Conversation read(Responder& responder) const;
  // `last_reply` is the performance of its last turn, or null.
  void write(Conversation conversation, std::shared_ptr<Performance> last_reply);
  // Held from the read() to the write() of a turn.
  std::unique_lock<std::mutex> lock_for_turn() { return std::unique_lock(turning_); }

 private:
  std::mutex turning_;
  mutable std::mutex mutex_;
  Conversation conversation_;
  std::shared_ptr<Performance> last_reply_;
};

// The open conversations, each known only by an id that cannot be guessed. Any thread may call any method.
class Conversations {
 public:
  using Clock = std::chrono::steady_clock;

  Conversations(std::size_t most, double idle_seconds) : most_(most), idle_(idle_seconds) {}

  // Each throws a Refusal: when there are too many, and on an unknown id.
  std::string add(Conversation conversation);
  std::shared_ptr<Session> find(std::string_view id);
  void remove(std::string_view id);

  void forget_idle();
  std::size_t size() const;

 private:
  struct Entry {
    std::shared_ptr<Session> session;
    Clock::time_point used;
  };
  using Entries = std::unordered_map<std::string, Entry>;
  Entries::iterator require(std::string_view id);

  std::size_t most_;
  std::chrono::duration<double> idle_;
  mutable std::mutex mutex_;
  Entries entries_;
};

}  // namespace mien::server
