#include "server/outbox.h"

#include <algorithm>
#include <utility>

#include "motion/frames.h"

namespace mien::server {
namespace {

constexpr std::size_t kMaxFrames = 2 * kFramesPerSecond;
constexpr std::size_t kMaxEventBytes = 1 << 20;

}  // namespace

void Outbox::add(Entry entry) {
  const std::lock_guard lock(mutex_);
  overflowed_ |= event_bytes_ > kMaxEventBytes;
  if (overflowed_) return;
  if (!entry.is_frame) {
    event_bytes_ += entry.message->size();
  } else if (frames_ < kMaxFrames) {
    ++frames_;
  } else {
    entries_.erase(std::ranges::find(entries_, true, &Entry::is_frame));
  }
  entries_.push_back(std::move(entry));
  if (std::exchange(asleep_, false)) wake_();
}

Message Outbox::take() {
  const std::lock_guard lock(mutex_);
  asleep_ = entries_.empty();
  if (asleep_) return nullptr;
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  if (entry.is_frame) {
    --frames_;
  } else {
    event_bytes_ -= entry.message->size();
  }
  return std::move(entry.message);
}

bool Outbox::overflowed() const {
  const std::lock_guard lock(mutex_);
  return overflowed_;
}

}  // namespace mien::server
