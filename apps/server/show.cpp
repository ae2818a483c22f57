#include "server/show.h"

#include <algorithm>
#include <utility>

#include "engine/result_json.h"
#include "server/bounds.h"
#include "server/encoding.h"
#include "server/exchange.h"

namespace mien::server {
namespace {

using Clock = std::chrono::steady_clock;

JsonObject event(std::string_view type) { return JsonObject().add("type", type); }

Message message(const JsonObject& json) { return std::make_shared<std::string>(json.text()); }

JsonObject end_event(const Act& act, const Heard& heard) {
  JsonObject json = event("end").add("id", act.id).add("cancelled", heard.cancelled).add("heard", heard.text);
  try {
    act.performance->wait();
  } catch (const std::exception& error) {
    json.add("error", error.what());
  }
  return json;
}

}  // namespace

std::vector<JsonObject> channels_json(const Rig& rig) {
  std::vector<JsonObject> channels;
  for (const Channel& channel : rig.channels) {
    JsonObject moves;
    for (int control = 0; control < kControlCount; ++control) {
      if (channel.moves[control] != 0) moves.add(kControlNames[control], channel.moves[control]);
    }
    JsonObject& json = channels.emplace_back().add("name", channel.name);
    json.add("min", channel.min).add("max", channel.max).add("rest", channel.rest);
    json.add("speed", channel.speed).add("moves", moves);
  }
  return channels;
}

JsonObject frames_json(const Rig& rig, const std::vector<std::vector<double>>& frames) {
  std::vector<std::string> names(rig.channels.size());
  std::ranges::transform(rig.channels, names.begin(), &Channel::name);
  return JsonObject().add("fps", kFramesPerSecond).add("channels", names).add("frames", frames);
}

Show::Show(Performer& performer, bool has_speaker) : performer_(performer) {
  JsonObject hello = event("hello").add("sample_rate", performer.sample_rate()).add("fps", kFramesPerSecond);
  hello_ = message(hello.add("channels", channels_json(live_rig())).add("speaker", has_speaker));
}

Act Show::enqueue(PerformanceOptions options) {
  const std::lock_guard lock(mutex_);
  // Cancelled ones are otherwise noticed only with the next frame.
  if (entries_.size() >= kMaxPerformances) announce_ends();
  if (entries_.size() >= kMaxPerformances) {
    throw Refusal(429, "{} performances are queued already; wait, or cancel some", kMaxPerformances);
  }
  Act act{last_id_ + 1, performer_.queued()};
  options.started = [this, id = act.id, also = std::move(options.started)](const SpokenSentence& sentence) {
    announce(id, sentence);
    if (also) also(sentence);
  };
  act.performance = performer_.begin(std::move(options));
  last_id_ = act.id;
  entries_.push_back({act});
  return act;
}

Act Show::begin(PerformanceOptions options, bool interrupt) {
  if (closed()) throw Refusal(503, "the server is stopping");
  if (!options.emotion.empty()) performer_.require_action(options.emotion);  // before anything is cancelled
  if (interrupt) cancel();
  return enqueue(std::move(options));
}

Act Show::begin_reply(PerformanceOptions face) {
  if (!performer_.has_action(face.emotion)) face.emotion.clear();
  return enqueue(std::move(face));
}

bool Show::cancel(std::optional<std::int64_t> id) {
  if (!id) return performer_.cancel();
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.act.id == id; });
  if (found == entries_.end() || found->act.performance->outcome()) return false;
  found->act.performance->cancel();
  return true;
}

void Show::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    last_frame_ = Clock::now();
  }
  performer_.cancel();
  performer_.close();
  const std::lock_guard lock(mutex_);
  announce_ends();
}

bool Show::closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

bool Show::over() const {
  const std::lock_guard lock(mutex_);
  return closed_ && Clock::now() - last_frame_ > std::chrono::milliseconds(200);
}

void Show::send(const JsonObject& event) {
  const Message text = message(event);
  for (const Audience& listener : listeners_) listener.outbox->add_event(text);
}

void Show::announce_ends() {
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const std::optional<Heard> heard = entry->act.performance->outcome();
    if (!heard) {
      ++entry;
      continue;
    }
    if (heard->cancelled && entry->started) send(event("cut"));
    send(end_event(entry->act, *heard));
    entry = entries_.erase(entry);
  }
}

void Show::announce(std::int64_t id, const SpokenSentence& sentence) {
  const std::lock_guard lock(mutex_);
  announce_ends();
  const auto entry = std::ranges::find_if(entries_, [&](const Entry& each) { return each.act.id == id; });
  if (entry == entries_.end()) return;
  if (!std::exchange(entry->started, true)) send(event("start").add("id", id));
  send(sentence_json(sentence, event("sentence").add("id", id)));
}

void Show::publish(const Moment& moment) {
  const std::lock_guard lock(mutex_);
  last_frame_ = Clock::now();
  if (std::ranges::any_of(listeners_, &Audience::frames)) {
    const Frame& frame = moment.frame;
    JsonObject json = event("frame").add("number", frame.number).add("values", frame.values.back());
    json.add("action", frame.doing.action).add("intensity", static_cast<float>(frame.doing.intensity));
    const Message silent = message(json.add("viseme", kVisemeNames[static_cast<int>(frame.doing.viseme)]));
    const bool sounds = std::ranges::any_of(moment.samples, [](std::int16_t sample) { return sample != 0; });
    const Message sounding = sounds ? message(json.add("audio", base64(pcm_bytes(moment.samples)))) : silent;
    for (const Audience& listener : listeners_) {
      if (listener.frames) listener.outbox->add_frame(listener.audio ? sounding : silent);
    }
  }
  announce_ends();  // after the frame, so that no sound follows its cut
}

void Show::join(Audience listener) {
  const std::lock_guard lock(mutex_);
  if (listeners_.size() >= kMaxListeners) throw Refusal(503, "{} WebSockets are open already", kMaxListeners);
  listener.outbox->add_event(hello_);
  listeners_.push_back(listener);
}

void Show::leave(const Outbox& outbox) {
  const std::lock_guard lock(mutex_);
  std::erase_if(listeners_, [&](const Audience& listener) { return listener.outbox == &outbox; });
}

std::size_t Show::listeners() const {
  const std::lock_guard lock(mutex_);
  return listeners_.size();
}

}  // namespace mien::server
