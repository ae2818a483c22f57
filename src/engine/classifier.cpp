#include "engine/classifier.h"

#include <algorithm>

#include "base/error.h"
#include "models/model_file.h"
#include "nn/cpu/cpu_backend.h"
#include "text/unicode.h"

namespace mien {

struct Classifier::State {
  explicit State(const ClassifierOptions& chosen, std::shared_ptr<const LoadedModel> loaded)
      : options(chosen),
        file(std::move(loaded)),
        model(file->classifier()),
        labels(options.labels.empty() ? model.spec().labels : LabelSet::load(options.labels)),
        neutral(labels.neutral()),
        backend(nn::make_cpu_backend(file->weights)),
        tokenizer(model.make_tokenizer()) {
    if (labels.names() != model.spec().labels.names()) map.emplace(model.spec().labels, labels);
  }

  // A long text is read in even parts, and its scores are their mean.
  void score(std::span<const int> rest) {
    const std::size_t parts = (rest.size() - 1) / model.window() + 1;
    own_scores.assign(model.spec().labels.size(), 0.0F);
    for (std::size_t left = parts; left > 0; --left) {
      const int length = rest.size() / left;
      backend->reset();
      const std::span<const float> logits =
          backend->read(model.logits(*backend, {rest.first(length), {&length, 1}}));
      part_scores.assign(logits.begin(), logits.end());
      logits_to_scores(model.spec().multi_label, part_scores);
      for (std::size_t label = 0; label < own_scores.size(); ++label)
        own_scores[label] += part_scores[label] / parts;
      rest = rest.subspan(length);
    }
  }

  void find_present() {
    result.present.clear();
    for (int own = 0; own < std::ssize(own_scores); ++own) {
      const std::optional<int> label = map ? (*map)(own) : own;
      if (label && own_scores[own] >= model.spec().thresholds[own]) result.present.push_back(*label);
    }
    std::sort(result.present.begin(), result.present.end());
    result.present.erase(std::unique(result.present.begin(), result.present.end()), result.present.end());
  }

  ClassifierOptions options;
  std::shared_ptr<const LoadedModel> file;
  const ClassifierModel& model;
  LabelSet labels;
  std::optional<int> neutral;
  std::optional<LabelMap> map;
  std::unique_ptr<nn::Backend> backend;
  std::unique_ptr<Tokenizer> tokenizer;
  std::vector<int> ids;
  std::vector<float> part_scores;
  std::vector<float> own_scores;  // for the model's own labels
  Classification result;
};

Classifier::Classifier(const ClassifierOptions& options)
    : state_(std::make_unique<State>(options, load_model(options.model))) {}
Classifier::Classifier(const Classifier& other)
    : state_(std::make_unique<State>(other.state_->options, other.state_->file)) {}
Classifier::Classifier(Classifier&&) noexcept = default;
Classifier::~Classifier() = default;

const Classification& Classifier::classify(std::string_view text) {
  if (text.size() > kMaxTextBytes) {
    throw Error("the text has {} bytes, and the limit is {}", text.size(), kMaxTextBytes);
  }
  require_utf8(text);
  State& state = *state_;
  Classification& result = state.result;
  const std::vector<Language>& known = state.model.spec().languages;
  const std::optional<Language> language =
      state.options.language ? state.options.language : detect_language(text);
  result.language = language.value_or(known.empty() ? Language::english : known.front());
  result.supported = !language || std::count(known.begin(), known.end(), *language) > 0;

  state.ids.clear();
  if (result.supported) state.tokenizer->encode(text, state.ids);
  if (state.ids.empty()) {
    result.scores.assign(state.labels.size(), state.neutral ? 0.0F : 1.0F / state.labels.size());
    if (state.neutral) result.scores[*state.neutral] = 1;
  } else {
    state.score(state.ids);
    if (state.map) {
      state.map->apply(state.own_scores, multi_label(), result.scores);
    } else {
      result.scores = state.own_scores;
    }
  }
  result.label = best_label(result.scores);
  result.present.assign(1, result.label);
  if (multi_label() && !state.ids.empty()) state.find_present();
  return result;
}

const LabelSet& Classifier::labels() const { return state_->labels; }

bool Classifier::multi_label() const { return state_->model.spec().multi_label; }

}  // namespace mien
