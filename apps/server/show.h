#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/json_object.h"
#include "engine/performer.h"
#include "server/outbox.h"

namespace mien::server {

// The rig of the page's face.
constexpr const char* kLiveRig = "ren-xin";

// A performance with its place in the show.
struct Act {
  std::int64_t id = 0;
  std::size_t ahead = 0;  // performances before it, when it was queued
  std::shared_ptr<Performance> performance;

  JsonObject ticket(JsonObject json = {}) const { return json.add("id", id).add("ahead", ahead); }
};

// The lasting performer: it numbers and bounds the queue, and tells listeners what is performed. Any thread
// may call any method.
class Show {
 public:
  struct Audience {
    Outbox* outbox;
    bool frames;
    bool audio;
  };

  // The performer's last rig is kLiveRig. Whoever pulls its moments hands each to publish().
  Show(Performer& performer, bool has_speaker);

  const Performer& performer() const { return performer_; }
  const Rig& live_rig() const { return performer_.rigs().back(); }

  // Throws a Refusal when the queue is full or closed. The caller must end the text.
  Act begin(PerformanceOptions options, bool interrupt = false);
  // For a reply, whose emotion may be one of the user's own model that has no action. Once the show is
  // closed, it is cancelled at once, so that the reply can still be written.
  Act begin_reply(PerformanceOptions face);
  // That one, or all. False when there was none.
  bool cancel(std::optional<std::int64_t> id = {});
  std::size_t queued() const { return performer_.queued(); }

  // Cancels all, and brings the face to rest for good.
  void close();
  bool closed() const;
  // Closed, and no more frames are coming.
  bool over() const;

  void publish(const Moment& moment);
  // Greets it. Throws a Refusal when there are too many.
  void join(Audience listener);
  void leave(const Outbox& outbox);
  std::size_t listeners() const;

 private:
  struct Entry {
    Act act;
    bool started = false;
  };
  Act enqueue(PerformanceOptions options);
  void announce(std::int64_t id, const SpokenSentence& sentence);
  // These need the lock.
  void announce_ends();
  void send(const JsonObject& event);

  Performer& performer_;
  Message hello_;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;  // those whose end has not been announced
  std::vector<Audience> listeners_;
  std::int64_t last_id_ = 0;
  bool closed_ = false;
  std::chrono::steady_clock::time_point last_frame_;
};

std::vector<JsonObject> channels_json(const Rig& rig);
JsonObject frames_json(const Rig& rig, const std::vector<std::vector<double>>& frames);

}  // namespace mien::server
