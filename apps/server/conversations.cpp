#include "server/conversations.h"

#include <utility>

#include "engine/talk/turn.h"
#include "server/encoding.h"
#include "server/exchange.h"

namespace mien::server {

Conversation Session::read(Responder& responder) const {
  std::unique_lock lock(mutex_);
  Conversation conversation = conversation_;
  const std::optional<Heard> heard = last_reply_ ? last_reply_->outcome() : std::nullopt;
  lock.unlock();
  if (heard) keep_as_heard(responder, conversation, *heard);
  return conversation;
}

void Session::write(Conversation conversation, std::shared_ptr<Performance> last_reply) {
  const std::lock_guard lock(mutex_);
  conversation_ = std::move(conversation);
  last_reply_ = std::move(last_reply);
}

std::string Conversations::add(Conversation conversation) {
  std::string id = random_id();
  const std::lock_guard lock(mutex_);
  if (entries_.size() >= most_) {
    throw Refusal(429, "{} conversations are open already; delete one, or raise --max-conversations", most_);
  }
  entries_[id] = {std::make_shared<Session>(std::move(conversation)), Clock::now()};
  return id;
}

Conversations::Entries::iterator Conversations::require(std::string_view id) {
  const auto found = entries_.find(std::string(id));
  if (found == entries_.end()) {
    throw Refusal(404, "there is no such conversation; one is forgotten after {} seconds without use",
                  idle_.count());
  }
  return found;
}

std::shared_ptr<Session> Conversations::find(std::string_view id) {
  const std::lock_guard lock(mutex_);
  Entry& entry = require(id)->second;
  entry.used = Clock::now();
  return entry.session;
}

void Conversations::remove(std::string_view id) {
  const std::lock_guard lock(mutex_);
  entries_.erase(require(id));
}

void Conversations::forget_idle() {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    if (entry->second.session.use_count() > 1) entry->second.used = now;  // a turn is under way
    entry = now - entry->second.used > idle_ ? entries_.erase(entry) : std::next(entry);
  }
}

std::size_t Conversations::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

}  // namespace mien::server
