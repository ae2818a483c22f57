#include "mien/api/conversation.hpp"

#include <limits>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "api/arguments.h"
#include "api/performance.h"
#include "api/pool.h"
#include "engine/search_choice.h"
#include "engine/talk/turn.h"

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

PerformanceOptions face_of(const Intent& intent) {
  const mien::PerformanceOptions& face = intent.face;
  return {face.emotion, face.intensity, face.never, face.instead};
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
    return interrupted_ || (performance_ && outcome_of(*performance_).value_or(Heard()).cancelled);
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
  std::unique_lock<std::mutex> lock_memory(bool interrupts = false) {
    std::unique_lock lock(turn);
    const std::optional<Performance> performance = floor.performance();
    if (!performance) return lock;
    if (interrupts) performance->cancel();
    const std::optional<Heard> heard = outcome_of(*performance, interrupts);
    if (heard && std::exchange(last_is_on_stage, false)) {
      keep_as_heard(*responders->borrow(), memory, {heard->text, heard->cancelled});
    }
    return lock;
  }

  void replace(mien::Conversation other) {
    const auto lock = lock_memory();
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

Reply Conversation::answer(std::string_view text, Performer* performer, const ReplyOptions& options) {
  const auto lock = state_->lock_memory(true);
  Floor& floor = state_->floor;
  TurnOptions turn{.emotion = options.emotion,
                   .cancelled = [&] { return floor.interrupted(); },
                   .waits = false,  // the caller may be the one to pull the performance
                   .on_text = options.on_text};
  if (performer) {
    turn.perform = [&](const Intent& intent) {
      PerformanceOptions face = face_of(intent);
      face.on_sentence = options.on_sentence;
      const Performance performance = performer->begin_reply(std::move(face));
      floor.give_to(performance);
      return performance.state_->text;
    };
  }

  mien::Conversation memory = state_->memory;  // a failure leaves no trace
  TurnOutcome outcome;
  floor.start_writing();
  try {
    outcome = take_turn(*state_->responders->borrow(), memory, std::string(text), turn);
  } catch (...) {
    floor.interrupt();
    floor.stop_writing();
    throw;
  }
  floor.stop_writing();
  state_->memory = std::move(memory);
  state_->last_is_on_stage = performer != nullptr;

  const Intent& intent = outcome.intent;
  return {.text = std::move(outcome.heard.text),
          .emotion = intent.emotion,
          .heard = intent.heard,
          .language = code_of(intent.language),
          .writer = writer_name(intent.writer).data(),
          .interrupted = floor.interrupted(),
          .face = face_of(intent),
          .performance = floor.performance()};
}

bool Conversation::interrupt() { return state_->floor.interrupt(); }

void Conversation::add(std::string_view text, bool own) {
  const auto lock = state_->lock_memory();
  state_->responders->borrow()->hear(state_->memory, std::string(text), own);
  state_->last_is_on_stage = false;
}

std::vector<Turn> Conversation::history() const {
  const auto lock = state_->lock_memory();
  std::vector<Turn> turns;
  for (const HistoryTurn& turn : state_->memory.history())
    turns.push_back({turn.text, turn.emotion, turn.own});
  return turns;
}

void Conversation::reset() { state_->replace({}); }

void Conversation::save(const std::string& path) const { write_file(path, to_json()); }

void Conversation::load(const std::string& path) { state_->replace(mien::Conversation::load(path)); }

std::string Conversation::to_json() const {
  const auto lock = state_->lock_memory();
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
