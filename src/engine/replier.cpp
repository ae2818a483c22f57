#include "engine/replier.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "decode/diverse.h"
#include "engine/emotion_choice.h"
#include "models/model_file.h"
#include "nn/cpu/cpu_backend.h"
#include "text/unicode.h"

namespace mien {
namespace {

// How much the classifier's log-score for the wanted emotion counts beside a word's mean log-probability.
constexpr float kEmotionWeight = 0.5F;
constexpr float kUnfinishedPenalty = 10;

}  // namespace

struct Replier::State {
  State(const ReplierOptions& chosen, std::shared_ptr<const LoadedModel> loaded, Classifier listener)
      : options(chosen),
        file(std::move(loaded)),
        model(file->generator()),
        classifier(std::move(listener)),
        backend(nn::make_cpu_backend(file->weights)),
        tokenizer(model.make_tokenizer()),
        search(model) {
    const std::vector<std::string>& names = classifier.labels().names();
    const LabelSet& emotions = model.spec().labels;
    if (std::any_of(names.begin(), names.end(),
                    [&](const std::string& name) { return emotions.find(name); })) {
      map.emplace(classifier.labels(), emotions);
    }
  }

  // The classifier's scores for the model's emotions; all zero when the two share none.
  const std::vector<float>& hear(std::string_view text) {
    const Classification& result = classifier.classify(text);
    language = result.supported && !options.classifier.language ? detect_language(text) : result.language;
    scores.assign(model.spec().labels.size(), 0);
    if (map) map->apply(result.scores, classifier.multi_label(), scores);
    return scores;
  }

  // The end of a long turn is what a reply answers.
  std::span<const int> encode_post(std::string_view turn) {
    post.clear();
    tokenizer->encode(turn, post);
    if (post.empty()) post.push_back(Vocabulary::kUnknown);
    return std::span(post).last(std::min<std::size_t>(post.size(), model.window()));
  }

  std::string spell(const Candidate& candidate) {
    words.clear();
    for (const int word : candidate.words) words.push_back(model.spec().vocabulary.spelling(word));
    return join_words(words);
  }

  ReplierOptions options;
  std::shared_ptr<const LoadedModel> file;
  const Generator& model;
  Classifier classifier;
  std::optional<LabelMap> map;
  std::unique_ptr<nn::Backend> backend;
  std::unique_ptr<Tokenizer> tokenizer;
  DiverseSearch search;
  std::optional<Language> language;  // of the text last heard
  std::vector<float> scores;
  std::vector<int> post;
  std::vector<std::string_view> words;
};

Replier::Replier(const ReplierOptions& options) {
  std::shared_ptr<const LoadedModel> file = load_model(options.model);
  state_ = std::make_unique<State>(options, std::move(file), Classifier(options.classifier));
}
Replier::Replier(const Replier& other)
    : state_(std::make_unique<State>(other.state_->options, other.state_->file, other.state_->classifier)) {}
Replier::Replier(Replier&&) noexcept = default;
Replier::~Replier() = default;

std::vector<Reply> Replier::reply(std::string_view turn, std::optional<int> emotion, int count) {
  State& state = *state_;
  const std::vector<float>& scores = state.hear(turn);
  const int best = best_label(scores);
  const int heard = scores[best] > 0 ? best : emotions().neutral().value_or(best);
  if (trimmed(turn).empty()) throw Error("there is nothing to answer: the text is empty");
  if (!state.model.spec().knows(state.language)) {
    throw Error("{} cannot answer in this language ({})", state.file->path.stem().string(),
                language_code(*state.language));
  }
  const int chosen =
      emotion ? *emotion : choose_reply_emotion(state.model.spec().reply_counts, emotions(), heard);

  std::vector<std::pair<float, std::string>> ranked;
  for (const Candidate& candidate : state.search(*state.backend, state.encode_post(turn), chosen,
                                                 std::max(count, state.options.candidates))) {
    std::string text = state.spell(candidate);
    const float fit = candidate.log_probability / (candidate.words.size() + 1);
    const float feeling = std::log(state.hear(text)[chosen] + 0.01F);
    ranked.emplace_back(fit + kEmotionWeight * feeling - (candidate.finished ? 0 : kUnfinishedPenalty),
                        std::move(text));
  }
  if (ranked.empty()) throw Error("{} has no word to start a reply with", state.file->path.string());
  std::sort(ranked.begin(), ranked.end(), std::greater<>());
  ranked.resize(std::min<std::size_t>(ranked.size(), count));
  std::vector<Reply> replies;
  replies.reserve(ranked.size());
  for (auto& [score, text] : ranked)
    replies.push_back({std::move(text), emotions()[chosen], emotions()[heard]});
  return replies;
}

void Replier::warm_up() { reply("?"); }

Likelihood Replier::likelihood(std::string_view turn, std::string_view reply, int emotion) {
  constexpr int kMaxReplyWords = 1000;
  require_utf8(turn);
  require_utf8(reply);
  State& state = *state_;
  const std::span<const int> post = state.encode_post(turn);
  std::vector<int> words;
  state.tokenizer->encode(reply, words);
  const int post_length = post.size();
  const int reply_length = words.size();
  if (reply_length > kMaxReplyWords)
    throw Error("a reply has {} words, and the limit is {}", reply_length, kMaxReplyWords);
  state.backend->reset();
  const ForcedOutputs forced = state.model.force(*state.backend, {{post, {&post_length, 1}}, {&emotion, 1}},
                                                 {words, {&reply_length, 1}});
  const std::span<const float> values = state.backend->read(forced.log_probabilities);
  Likelihood total;
  for (const int target : forced.targets)
    total.log_probability += values[total.words++ * forced.log_probabilities.cols + target];
  return total;
}

const LabelSet& Replier::emotions() const { return state_->model.spec().labels; }

std::vector<std::string> Replier::emotion_words(int emotion) const {
  const ModelSpec& spec = state_->model.spec();
  std::vector<std::string> words;
  for (int word = spec.lexicon_bounds[emotion]; word < spec.lexicon_bounds[emotion + 1]; ++word) {
    words.emplace_back(spec.vocabulary.folded_word(word));
  }
  return words;
}

// A sum, since the words' order does not matter.
std::size_t Replier::vocabulary_hash() const {
  const Vocabulary& vocabulary = state_->model.spec().vocabulary;
  std::size_t hash = 0;
  for (int word = 0; word < vocabulary.size(); ++word)
    hash += std::hash<std::string_view>{}(vocabulary.folded_word(word));
  return hash;
}

}  // namespace mien
