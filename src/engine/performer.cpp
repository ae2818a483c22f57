#include "engine/performer.h"

#include <utility>

#include "engine/script_queue.h"

namespace mien {
namespace {

using Lock = ScriptQueue::Lock;
using ScriptPointer = ScriptQueue::ScriptPointer;

constexpr std::size_t kLinesWhenFull = 64;

class Handle final : public Performance {
 public:
  Handle(std::shared_ptr<ScriptQueue> queue, ScriptPointer script)
      : queue_(std::move(queue)), script_(std::move(script)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() override { queue_->abandon(*script_); }

  bool feed(std::string_view chunk) override {
    queue_->feed(*script_, chunk);
    return !script_->over;
  }

  bool full() const override {
    const Lock lock(queue_->mutex);
    return is_full();
  }

  void wait_for_room() override {
    Lock lock(queue_->mutex);
    queue_->changed.wait(lock, [&] { return !is_full(); });
  }

  void end(std::string_view last_chunk) override {
    feed(last_chunk);
    queue_->end(*script_);
  }

  void cancel() override {
    const Lock lock(queue_->mutex);
    queue_->cancel(*script_);
  }

  bool has_action(std::string_view name) const override {
    return queue_->rehearser.chooser().has_action(name);
  }

  std::optional<Heard> outcome() const override {
    const Lock lock(queue_->mutex);
    return is_over() ? std::optional(script_->heard) : std::nullopt;
  }

  Heard wait() override {
    Lock lock(queue_->mutex);
    queue_->changed.wait(lock, [&] { return is_over(); });
    if (script_->error) std::rethrow_exception(script_->error);
    return script_->heard;
  }

 private:
  bool is_full() const { return script_->lines.size() >= kLinesWhenFull && !script_->options.recording; }
  bool is_over() const { return script_->over && script_->announcing == 0; }

  std::shared_ptr<ScriptQueue> queue_;
  ScriptPointer script_;
};

bool render_next(ScriptQueue& queue, bool only_queued, Moment& moment,
                 const std::function<void()>& meanwhile) {
  Lock lock(queue.mutex);
  const auto idling = [&] { return only_queued && queue.alive; };
  const auto done = [&] {
    return only_queued ? queue.scripts.empty() && (idling() || queue.timeline.at_rest()) : queue.done();
  };
  const auto resting = [&] { return !idling() && !queue.timeline.in_text() && !queue.timeline.at_rest(); };
  const auto ready = [&] { return queue.next_take() && !queue.next_take()->opening; };
  const auto can_go_on = [&] { return queue.timeline.in_take() || ready() || resting() || done(); };
  while (meanwhile && !queue.changed.wait_for(lock, std::chrono::milliseconds(10), can_go_on)) {
    lock.unlock();
    meanwhile();
    lock.lock();
  }
  queue.changed.wait(lock, can_go_on);
  if (done()) return false;
  if (resting() && !queue.alive) {
    queue.timeline.next(moment);  // all the way, whether or not the next text is ready
  } else {
    queue.pull(moment, lock);
  }
  return true;
}

}  // namespace

Performer::Performer(const PerformerOptions& options, std::unique_ptr<Voice> voice)
    : queue_(std::make_shared<ScriptQueue>(
          options, options.rigs.empty() ? std::vector{Rig::load("ren-xin")} : options.rigs,
          std::move(voice))),
      worker_(&ScriptQueue::work, queue_) {}

Performer::~Performer() {
  cancel();
  {
    const Lock lock(queue_->mutex);
    queue_->stopped = true;
  }
  queue_->work_to_do.notify_one();
  worker_.join();
}

int Performer::sample_rate() const { return queue_->rehearser.sample_rate(); }

const std::vector<Rig>& Performer::rigs() const { return queue_->timeline.rigs(); }

bool Performer::has_action(std::string_view emotion) const {
  return queue_->rehearser.chooser().has_action(emotion);
}

void Performer::require_action(std::string_view emotion) const {
  queue_->rehearser.chooser().for_emotion(emotion);
}

void Performer::load_classifier() { queue_->rehearser.load_classifier(); }

std::shared_ptr<Performance> Performer::begin(PerformanceOptions options) {
  if (!options.emotion.empty()) require_action(options.emotion);
  require_action(options.instead);
  for (const std::string& emotion : options.never) require_action(emotion);
  const auto script = std::make_shared<Script>(
      std::move(options),
      [&chooser = queue_->rehearser.chooser()](std::string_view name) { return chooser.has_action(name); });
  const Lock lock(queue_->mutex);
  queue_->scripts.push_back(script);
  if (queue_->closed) queue_->cancel(*script);
  return std::make_shared<Handle>(queue_, script);
}

std::size_t Performer::queued() const {
  const Lock lock(queue_->mutex);
  return queue_->scripts.size();
}

bool Performer::cancel() {
  const Lock lock(queue_->mutex);
  const bool any = !queue_->scripts.empty();
  while (!queue_->scripts.empty()) queue_->cancel(*ScriptPointer(queue_->scripts.back()));
  return any;
}

void Performer::keep_alive() {
  const Lock lock(queue_->mutex);
  queue_->alive = !queue_->closed;
  queue_->changed.notify_all();
}

void Performer::close() {
  Lock lock(queue_->mutex);
  queue_->closed = true;
  queue_->alive = false;
  if (!queue_->timeline.in_text()) queue_->timeline.rest();
  const std::deque<ScriptPointer> scripts = queue_->scripts;
  lock.unlock();
  for (const ScriptPointer& script : scripts) queue_->abandon(*script);
  queue_->changed.notify_all();
}

bool Performer::next(Moment& moment) {
  Lock lock(queue_->mutex);
  if (!queue_->has_frame()) return false;
  queue_->pull(moment, lock);
  return true;
}

bool Performer::render(Moment& moment, const std::function<void()>& meanwhile) {
  return render_next(*queue_, false, moment, meanwhile);
}

bool Performer::render_queued(Moment& moment, const std::function<void()>& meanwhile) {
  return render_next(*queue_, true, moment, meanwhile);
}

Performer::Wake Performer::wait(std::optional<Clock::time_point> deadline) {
  ScriptQueue& queue = *queue_;
  Lock lock(queue.mutex);
  while (true) {
    if (std::exchange(queue.cut, false)) return Wake::cut;
    if (queue.done()) return Wake::closed;
    const Take* take = queue.next_take();
    if (deadline ? queue.fresh && take && queue.timeline.can_start(*take) && !take->continues
                 : queue.has_frame()) {
      return Wake::start;
    }
    if (!deadline) {
      queue.changed.wait(lock);
    } else if (queue.changed.wait_until(lock, *deadline) == std::cv_status::timeout) {
      return Wake::deadline;
    }
  }
}

}  // namespace mien
