#include "mien/api/conversation.hpp"

#include <limits>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "api/arguments.h"
#include "api/pool.h"
#include "engine/search_choice.h"
#include "engine/talk/responder.h"
#include "text/unicode.h"

namespace mien::api {
namespace {

using Responders = Pool<Responder>;

ResponderOptions engine_options(const ConversationOptions& options) {
  require_range("seed", options.seed, 0, std::numeric_limits<int>::max());
  require_range("temperature", options.temperature, 0, 5);
  require_range("llm_timeout", options.llm_timeout, 0.1, 3600);
  require_range("llm_max_tokens", options.llm_max_tokens, 1, 1e6);
  if (options.llm_url.empty() && (!options.llm_model.empty() || options.llm_max_tokens)) {
    throw std::invalid_argument("llm_model and llm_max_tokens need llm_url");
  }
  ResponderOptions chosen{Character::load(options.character.empty() ? "mien" : options.character),
                          {options.model, classifier_options(options.classifier, options.language)},
                          {options.llm_url, options.llm_model, options.llm_timeout, options.temperature,
                           options.seed, options.llm_max_tokens}};
  chosen.character.tact &= options.tact;
  chosen.replier.decoding.search = search_options(std::nullopt, options.seed, options.temperature);
  return chosen;
}

Reply unwritten_reply(const Intent& intent) {
  const mien::PerformanceOptions& face = intent.face;
  return {.emotion = intent.emotion,
          .heard = intent.heard,
          .language = code_of(intent.language),
          .writer = writer_name(intent.writer).data(),
          .face = {face.emotion, face.intensity, face.never, face.instead}};
}

// One that broke off counts as unheard. Its error is for the caller's copy to throw.
std::optional<Heard> outcome_of(const Performance& performance, bool waits = false) {
  try {
    return waits ? performance.wait() : performance.outcome();
  } catch (...) {
    return Heard{.cancelled = true};
  }
}

// The reply that is being written or performed, which any thread may interrupt.
class Floor {
 public:
  void start_writing() {
    std::optional<Performance> last;  // its callbacks are the caller's, and go outside the lock
    const std::lock_guard lock(mutex_);
    writing_ = true;
    interrupted_ = false;
    performance_.swap(last);
  }

  void stop_writing() {
    const std::lock_guard lock(mutex_);
    writing_ = false;
  }

  void give_to(const Performance& performance) {
    const std::lock_guard lock(mutex_);
    performance_ = performance;
    if (interrupted_) performance.cancel();
  }

  std::optional<Performance> performance() const {
    const std::lock_guard lock(mutex_);
    return performance_;
  }

  bool interrupt() {
    const std::lock_guard lock(mutex_);
    const bool performing = performance_ && !outcome_of(*performance_);
    if (performing) performance_->cancel();
    interrupted_ = true;
    return writing_ || performing;
  }

  // Also when the performance was cancelled by other means.
  bool interrupted() const {
    const std::lock_guard lock(mutex_);
    return interrupted_ || (performance_ && outcome_of(*performance_));
  }

 private:
  mutable std::mutex mutex_;
  std::optional<Performance> performance_;
  bool writing_ = false;
  bool interrupted_ = false;
};

}  // namespace

struct Conversation::State {
  explicit State(std::shared_ptr<Responders> shared) : responders(std::move(shared)) {}

  // Waits for other calls. A reply is remembered whole until its performance turns out to have been cut
  // short.
  std::unique_lock<std::mutex> take_turn(bool interrupts = false) {
    std::unique_lock lock(turn);
    const std::optional<Performance> performance = floor.performance();
    if (!performance) return lock;
    if (interrupts) performance->cancel();
    const std::optional<Heard> heard = outcome_of(*performance, interrupts);
    if (heard && std::exchange(last_is_on_stage, false) && heard->cancelled) {
      memory.take_back_last();
      if (!trimmed(heard->text).empty()) responders->borrow()->hear(memory, heard->text, true);
    }
    return lock;
  }

  void replace(mien::Conversation other) {
    const auto lock = take_turn();
    memory = std::move(other);
    last_is_on_stage = false;
  }

  const std::shared_ptr<Responders> responders;
  Floor floor;
  std::mutex turn;
  mien::Conversation memory;
  bool last_is_on_stage = false;
};

Conversation::Conversation(const ConversationOptions& options)
    : Conversation(
          std::make_unique<State>(std::make_shared<Responders>(Responder(engine_options(options))))) {}
Conversation::Conversation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Conversation::Conversation(Conversation&&) noexcept = default;
Conversation& Conversation::operator=(Conversation&&) noexcept = default;
Conversation::~Conversation() = default;

Conversation Conversation::another() const {
  return Conversation(std::make_unique<State>(state_->responders));
}

Reply Conversation::reply(std::string_view text, const ReplyOptions& options) {
  return answer(text, nullptr, options);
}

Reply Conversation::reply(std::string_view text, Performer& performer, const ReplyOptions& options) {
  return answer(text, &performer, options);
}

// Unlike the engine's take_turn(), this does not wait for the performance, since the caller may be the one to
// pull it.
Reply Conversation::answer(std::string_view text, Performer* performer, const ReplyOptions& options) {
  const auto lock = state_->take_turn(true);
  const auto responder = state_->responders->borrow();
  Floor& floor = state_->floor;
  mien::Conversation memory = state_->memory;  // a failure leaves no trace
  Reply reply;
  floor.start_writing();
  try {
    responder->hear(memory, std::string(text));
    const Intent intent = responder->decide(memory, options.emotion);
    reply = unwritten_reply(intent);
    if (performer) {
      PerformanceOptions face = reply.face;
      face.on_sentence = options.on_sentence;
      floor.give_to(reply.performance.emplace(performer->begin_reply(std::move(face))));
    }
    const auto on_text = [&](std::string_view piece) {
      if (reply.performance) reply.performance->feed(piece);
      if (options.on_text) options.on_text(piece);
    };
    const auto written = responder->write(memory, intent, {1, on_text, [&] { return floor.interrupted(); }});
    reply.interrupted = floor.interrupted();
    if (reply.performance) reply.performance->end();
    if (!written.empty()) reply.text = written.front().text;
    if (!reply.text.empty()) responder->hear(memory, reply.text, true);
  } catch (...) {
    floor.interrupt();
    floor.stop_writing();
    throw;
  }
  floor.stop_writing();
  state_->memory = std::move(memory);
  state_->last_is_on_stage = performer && !reply.text.empty();
  return reply;
}

bool Conversation::interrupt() { return state_->floor.interrupt(); }

void Conversation::add(std::string_view text, bool own) {
  const auto lock = state_->take_turn();
  state_->responders->borrow()->hear(state_->memory, std::string(text), own);
  state_->last_is_on_stage = false;
}

std::vector<Turn> Conversation::history() const {
  const auto lock = state_->take_turn();
  std::vector<Turn> turns;
  for (const HistoryTurn& turn : state_->memory.history())
    turns.push_back({turn.text, turn.emotion, turn.own});
  return turns;
}

void Conversation::reset() { state_->replace({}); }

void Conversation::save(const std::string& path) const { write_file(path, to_json()); }

void Conversation::load(const std::string& path) { state_->replace(mien::Conversation::load(path)); }

std::string Conversation::to_json() const {
  const auto lock = state_->take_turn();
  return state_->memory.to_json();
}

void Conversation::load_json(std::string_view json) {
  state_->replace(mien::Conversation::from_json(json, "the JSON"));
}

void Conversation::warm_up(const std::string& language) const {
  state_->responders->borrow()->warm_up(parse_language(language));
}

const std::vector<std::string>& Conversation::emotions() const {
  return state_->responders->original().emotions().names();
}

}  // namespace mien::api
