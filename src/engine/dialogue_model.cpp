#include "engine/dialogue_model.h"

#include <algorithm>

#include "base/error.h"
#include "engine/simplified.h"
#include "nn/cpu/cpu_backend.h"
#include "nn/layers.h"
#include "text/unicode.h"

namespace mien {
namespace {

// Words in a script that a model has not learnt are unknown, or fall into pieces.
std::size_t strangeness(const std::vector<int>& ids) {
  return ids.size() + std::ranges::count(ids, Vocabulary::kUnknown);
}

}  // namespace

DialogueModel::DialogueModel(std::shared_ptr<const LoadedModel> file)
    : file_(std::move(file)),
      backend_(nn::make_cpu_backend(file_->weights)),
      tokenizer_(generator().make_tokenizer()) {}

nn::TokenBatch DialogueModel::tokens_of(std::string_view turn) {
  require_utf8(turn);
  ids_.clear();
  tokenizer_->encode(turn, ids_);
  // Only where it helps: the model may have learnt traditional characters, and 著 in 著名 is simplified too.
  if (const std::string other = is_ascii(turn) ? "" : simplified(turn); !other.empty() && other != turn) {
    std::vector<int> ids;
    tokenizer_->encode(other, ids);
    if (strangeness(ids) < strangeness(ids_)) ids_.swap(ids);
  }
  if (ids_.empty()) ids_.push_back(Vocabulary::kUnknown);
  const int count = std::min<int>(ids_.size(), generator().window());
  return {nn::generate(*backend_, count, [&](int word) { return ids_[ids_.size() - count + word]; }),
          nn::repeated(*backend_, 1, count)};
}

nn::Tensor DialogueModel::vector_of(const HistoryTurn& turn) {
  for (const HistoryTurn::Encoded& known : turn.encodings) {
    if (known.model.lock() == file_) return backend_->constant(known.values, 1, known.values.size());
  }
  const int emotion = turn.emotion.empty() ? -1 : spec().labels.find(turn.emotion).value_or(-1);
  const nn::Tensor vector = generator().encode_turns(*backend_, tokens_of(turn.text), {&emotion, 1});
  const std::span<const float> values = backend_->read(vector);
  turn.encodings.push_back({file_, {values.begin(), values.end()}});
  return vector;
}

Prompts DialogueModel::prompt(History history, int emotion) {
  backend_->reset();
  Prompts prompt{.posts = tokens_of(history.back().text), .emotions = nn::repeated(*backend_, 1, emotion)};
  history = history.last(std::min<std::size_t>(history.size(), generator().turn_window()));
  if (history.empty()) return prompt;
  turns_.clear();
  for (const HistoryTurn& turn : history) turns_.push_back(vector_of(turn));
  prompt.turns = {backend_->stack(turns_), nn::repeated(*backend_, 1, history.size())};
  prompt.own = nn::generate(*backend_, history.size(), [&](int turn) { return history[turn].own; });
  return prompt;
}

DialogueModels::DialogueModels(const std::string& chosen, std::string family)
    : family_(std::move(family)),
      chosen_(chosen.empty() ? nullptr : load_model(chosen)),
      emotions_(chosen_ ? chosen_->generator().spec().labels : LabelSet::load("ekman")) {}

DialogueModels::DialogueModels(const DialogueModels& other)
    : family_(other.family_), chosen_(other.chosen_), emotions_(other.emotions_) {}

DialogueModel& DialogueModels::operator[](Language language) {
  const bool known = chosen_ ? chosen_->spec().knows(language)
                             : language == Language::english || language == Language::chinese;
  if (!known) {
    const bool is_other = language == Language::other;
    throw Error("{} cannot answer in this language{}", chosen_ ? chosen_->path.stem().string() : "Mien",
                is_other ? "; its own replies are in English or Chinese"
                         : fmt::format(" ({})", language_code(language)));
  }
  std::optional<DialogueModel>& model = loaded_[!chosen_ && language == Language::chinese];
  if (!model)
    model.emplace(chosen_ ? chosen_ : load_model(fmt::format("{}-{}", family_, language_code(language))));
  if (model->spec().labels.names() != emotions_.names()) {
    throw Error("{} must have Ekman's emotions in their order; give it with --model",
                model->file().path.string());
  }
  return *model;
}

}  // namespace mien
