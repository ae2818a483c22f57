#include "engine/classifier.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "models/model_file.h"
#include "nn/cpu/cpu_backend.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace mien {

struct Classifier::State {
  State(ClassifierOptions chosen, std::shared_ptr<const LoadedModel> loaded)
      : options(std::move(chosen)),
        file(std::move(loaded)),
        model(file->classifier()),
        spec(model.spec()),
        labels(options.labels.empty() ? spec.labels : LabelSet::load(options.labels)),
        neutral(labels.neutral()),
        own_neutral(spec.labels.neutral()),
        affect(spec.labels),
        backend(nn::make_cpu_backend(file->weights)),
        tokenizer(model.make_tokenizer()) {
    if (labels.names() != spec.labels.names()) map.emplace(spec.labels, labels);
  }

  // A part that is surely neutral counts for very little, so one angry sentence is not lost in a page of
  // facts.
  double weight_of_part(int length) {
    if (!own_neutral) return length;
    const float calm = std::exchange(part_scores[*own_neutral], 0);
    const double feeling = part_scores[best_label(part_scores)] * (1 - calm);
    part_scores[*own_neutral] = calm;
    return length * (1e-12 + feeling * feeling * feeling);
  }

  // A text's scores are the weighted mean of its parts'.
  void add_part(std::span<const int> part, bool is_whole_text) {
    const int length = part.size();
    backend->reset();
    const std::span<const float> logits = backend->read(model.logits(*backend, {part, {&length, 1}}));
    part_scores.assign(logits.begin(), logits.end());
    logits_to_scores(spec.multi_label, part_scores);
    if (is_whole_text) {
      own_scores.swap(part_scores);
      total_weight = 1;
      return;
    }
    const double weight = weight_of_part(length);
    total_weight += weight;
    const float share = weight / total_weight;
    for (std::size_t label = 0; label < own_scores.size(); ++label) {
      own_scores[label] += share * (part_scores[label] - own_scores[label]);
    }
  }

  void add_passage(std::string_view passage, bool is_whole_text) {
    ids.clear();
    tokenizer->encode(passage, ids);
    if (!options.language && tokenizer->last_was_foreign()) {
      foreign_bytes += passage.size();
      return;
    }
    std::span<const int> rest = ids;
    for (std::size_t parts = (rest.size() + model.window() - 1) / model.window(); parts > 0; --parts) {
      add_part(rest.first(rest.size() / parts), is_whole_text && std::ssize(ids) <= model.window());
      rest = rest.subspan(rest.size() / parts);
    }
  }

  // Passages are of even size, so that a closing formula is not left to stand alone.
  void add_text(std::string_view text) {
    const bool is_short = text.size() <= kPassageBytes;
    while (text.size() > kPassageBytes) {
      const std::size_t even = text.size() / ((text.size() - 1) / kPassageBytes + 1);
      std::string_view rest = text;
      const std::string_view passage = take_passage(rest, even);
      if (rest.size() * 2 < even) break;
      add_passage(passage, false);
      text = rest;
    }
    add_passage(text, is_short);
  }

  void report_scores() {
    if (map) {
      map->apply(own_scores, spec.multi_label, result.scores);
    } else {
      result.scores = own_scores;
    }
    result.label = best_label(result.scores);
    result.present.assign(spec.multi_label ? 0 : 1, result.label);
    for (int own = 0; spec.multi_label && own < std::ssize(own_scores); ++own) {
      const std::optional<int> label = map ? (*map)(own) : own;
      if (label && own_scores[own] >= spec.thresholds[own]) result.present.push_back(*label);
    }
    std::sort(result.present.begin(), result.present.end());
    result.present.erase(std::unique(result.present.begin(), result.present.end()), result.present.end());
  }

  void report_nothing_heard() {
    own_scores.assign(own_scores.size(), 0);
    result.scores.assign(labels.size(), neutral ? 0.0F : 1.0F / labels.size());
    if (neutral) result.scores[*neutral] = 1;
    result.label = neutral.value_or(0);
    result.present.assign(1, result.label);
  }

  ClassifierOptions options;
  std::shared_ptr<const LoadedModel> file;
  const ClassifierModel& model;
  const ModelSpec& spec;
  LabelSet labels;
  std::optional<int> neutral;
  std::optional<int> own_neutral;  // "own" is in the model's labels, before any map
  std::optional<LabelMap> map;
  AffectScale affect;
  std::unique_ptr<nn::Backend> backend;
  std::unique_ptr<Tokenizer> tokenizer;

  // Of the text in hand.
  std::vector<int> ids;
  std::vector<float> part_scores;
  std::vector<float> own_scores;
  double total_weight = 0;
  std::size_t foreign_bytes = 0;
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
  const std::optional<Language> language =
      state.options.language ? state.options.language : detect_language(text);
  result.language =
      language.value_or(state.spec.languages.empty() ? Language::english : state.spec.languages.front());
  result.supported = state.spec.knows(language);

  state.own_scores.assign(state.spec.labels.size(), 0);
  state.total_weight = 0;
  state.foreign_bytes = 0;
  if (result.supported) state.add_text(text);
  if (state.foreign_bytes * 2 > text.size()) {
    result.language = Language::other;
    result.supported = false;
  }
  if (result.supported && state.total_weight > 0) {
    state.report_scores();
  } else {
    state.report_nothing_heard();
  }
  result.affect = state.affect(state.own_scores);
  return result;
}

const LabelSet& Classifier::labels() const { return state_->labels; }

bool Classifier::multi_label() const { return state_->spec.multi_label; }

}  // namespace mien
