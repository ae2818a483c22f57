// Trains a reply model on pairs of adjacent turns, with the loss of DESG's equation 24.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "corpus/lexicon.h"
#include "nn/layers.h"
#include "train/embeddings.h"
#include "train/pairs.h"
#include "train/word_counts.h"

namespace mien {
namespace {

struct Examples {
  TokenStore posts;
  TokenStore replies;
  std::vector<int> emotions;

  void add(const Pair& pair, Tokenizer& tokenizer, int window) {
    std::vector<int> ids;
    tokenizer.encode(pair.post, ids);
    posts.add(std::span(ids).last(std::min<std::size_t>(window, ids.size())));
    replies.add(tokenizer, pair.reply, std::numeric_limits<int>::max());
    emotions.push_back(pair.emotion);
  }
};

// The generic words, the commonest first, and then each emotion's lexicon.
void build_vocabulary(std::span<const Pair> pairs, const VocabularySettings& settings, int lexicon_size,
                      ModelSpec& spec) {
  WordCounts counts(spec.reading.chinese_unit);
  for (const Pair& pair : pairs) {
    counts.add(pair.post);
    counts.add(pair.reply);
  }
  Vocabulary all;
  for (const std::string& word : counts.commonest(settings.min_count, settings.size, true)) all.add(word);

  WordTokenizer tokenizer(all, spec.reading);
  TokenStore replies;
  for (const Pair& pair : pairs) replies.add(tokenizer, pair.reply, std::numeric_limits<int>::max());
  std::vector<LexiconSample> samples;
  samples.reserve(pairs.size());
  for (int pair = 0; pair < replies.size(); ++pair) samples.push_back({replies[pair], pairs[pair].emotion});
  const Lexicon lexicon = grow_lexicon(samples, all, spec.labels, lexicon_size);

  std::vector<bool> emotional(all.size());
  for (const auto& words : lexicon) {
    for (const LexiconWord& entry : words) emotional[all.find(entry.word)] = true;
  }
  for (int word = Vocabulary::kFirstWord; word < all.size(); ++word) {
    if (!emotional[word]) spec.vocabulary.add(all.spelling(word));
  }
  spec.lexicon_bounds = {spec.vocabulary.size()};
  for (const auto& words : lexicon) {
    for (const LexiconWord& entry : words) spec.vocabulary.add(all.spelling(all.find(entry.word)));
    spec.lexicon_bounds.push_back(spec.vocabulary.size());
  }
}

class GenerationTask final : public Task {
 public:
  GenerationTask(Recipe& recipe, ModelSpec spec, const std::vector<Source>& sources)
      : word_dropout_(recipe.task.number("word_dropout", 0.05, 0, 0.9)),
        classifier_weight_(recipe.task.number("classifier_weight", 0.01, 0, 100)) {
    constexpr std::size_t kFewPairs = 5000;  // too few to do without the words seen once
    const int lexicon_size = recipe.task.integer("lexicon_words", 200, 0, 100'000);
    const double balance = recipe.task.number("balance", 0, 0, 1);
    std::size_t dialogues = 0;
    for (const Source& source : sources) dialogues += source.records.train.size();
    const VocabularySettings settings(recipe.vocabulary, 8000, dialogues < kFewPairs ? 1 : 2,
                                      ChineseUnit::words);
    spec.reading.chinese_unit = settings.chinese_unit;
    PairMaker maker(recipe.task, sources, spec.reading.chinese_unit);
    recipe.task.reject_unknown();
    spec.labels = maker.emotions();

    std::vector<Pair> pairs;
    std::vector<int> repeats;
    for (const Source& source : sources) {
      for (const Pair& pair : maker.pairs_of(source.records.train, source.recipe)) pairs.push_back(pair);
      repeats.resize(pairs.size(), source.recipe.repeat);
    }
    count_emotions(pairs, spec);
    build_vocabulary(pairs, settings, lexicon_size, spec);
    start_.model = make_model(std::move(spec));
    start_.weights = nn::initial_weights(model().parameters(), recipe.seed);

    const std::unique_ptr<Tokenizer> tokenizer = model().make_tokenizer();
    std::vector<std::string_view> texts;
    for (const Pair& pair : pairs) {
      training_.add(pair, *tokenizer, model().window());
      texts.insert(texts.end(), {pair.post, pair.reply});
    }
    for (const Source& source : sources) {
      for (const Pair& pair : maker.pairs_of(source.records.validation, source.recipe))
        validation_.add(pair, *tokenizer, model().window());
      for (const Pair& pair : maker.pairs_of(source.records.test, source.recipe))
        test_.add(pair, *tokenizer, model().window());
    }
    maker.report();
    if (pairs.empty() || validation_.emotions.empty()) {
      throw Error("a reply model needs dialogues of two turns or more, to train and to validate on");
    }
    start_embeddings(settings.vectors, texts, recipe.seed, start_);
    list_epoch(repeats, balance);
  }

  const Start& start() const override { return start_; }
  const std::vector<int>& epoch() const override { return epoch_; }
  int length(int example) const override { return training_.replies[example].size(); }
  std::size_t data_hash() const override {
    return std::accumulate(training_.emotions.begin(), training_.emotions.end(),
                           combined_key(training_.posts.hash(), training_.replies.hash()), combined_key);
  }

  BatchLoss loss(Learner& learner, Batch batch, std::uint64_t seed) override {
    nn::Backend& backend = learner.backend();
    const ForcedOutputs forced = force(backend, training_, batch, word_dropout_, seed);
    // The paper sums over a reply's words. One fixed divisor keeps that, where each batch's own count of
    // words would favour the batches of short replies.
    const float weight = 1 / (mean_words_ * batch.size());
    nn::Tensor loss =
        learner.negative_log_likelihood(forced.log_probabilities, forced.targets, weight);           // 12
    if (forced.final_emotion) loss = backend.add(loss, learner.norm(forced.final_emotion, weight));  // 19
    if (classifier_weight_ > 0) {
      // Learning from real replies too keeps the classifier from agreeing on a private code with the decoder.
      const auto [expected, given] = model().classify_replies(backend, forced);
      const nn::Integers emotions = nn::pick(backend, training_.emotions, batch);
      loss = backend.add(loss, learner.cross_entropy(expected, emotions, classifier_weight_ * weight));  // 22
      loss = backend.add(loss, learner.cross_entropy(given, emotions, weight));
    }
    return {loss};
  }

  Validation validate(Learner& learner) override {
    const double loss = loss_per_word(learner, validation_);
    return {.loss = loss, .measure = "perplexity", .value = std::exp(loss), .merit = -loss};
  }

  ModelSpec finish(Learner& /*learner*/) override { return model().spec(); }

  std::string test(const Path& /*model_file*/, Learner& learner) override {
    if (test_.emotions.empty()) return "";
    return fmt::format("Perplexity on {} test pairs: {:.2f}\n", test_.emotions.size(),
                       std::exp(loss_per_word(learner, test_)));
  }

 private:
  const Generator& model() const { return static_cast<const Generator&>(*start_.model); }

  static void count_emotions(std::span<const Pair> pairs, ModelSpec& spec) {
    const int emotions = spec.labels.size();
    spec.reply_counts.assign(static_cast<std::size_t>(emotions) * emotions, 0);
    for (const Pair& pair : pairs) {
      if (pair.heard >= 0) ++spec.reply_counts[pair.heard * emotions + pair.emotion];
    }
  }

  // Replies in a rare emotion come several times, by the power `balance`.
  void list_epoch(std::span<const int> repeats, double balance) {
    std::vector<double> counts(model().spec().labels.size());
    for (const int emotion : training_.emotions) ++counts[emotion];
    const double even = static_cast<double>(repeats.size()) / counts.size();
    double words = 0;
    for (int pair = 0; pair < std::ssize(repeats); ++pair) {
      const long times =
          repeats[pair] *
          std::max(1L, std::lround(std::pow(even / counts[training_.emotions[pair]], balance)));
      epoch_.insert(epoch_.end(), times, pair);
      words += times * (length(pair) + 1.0);
    }
    mean_words_ = words / epoch_.size();
  }

  ForcedOutputs force(nn::Backend& backend, const Examples& examples, Batch batch, double word_dropout = 0,
                      std::uint64_t seed = 0) const {
    const Prompts prompts{examples.posts.batch(backend, batch, word_dropout, seed),
                          nn::pick(backend, examples.emotions, batch)};
    return model().force(backend, prompts, examples.replies.batch(backend, batch));
  }

  double loss_per_word(Learner& learner, const Examples& examples) const {
    double loss = 0;
    double words = 0;
    for (const std::vector<int>& batch : examples.replies.batches_by_length()) {
      learner.begin_inference();
      const ForcedOutputs forced = force(learner.backend(), examples, batch);
      loss += learner.backend().read(
          learner.negative_log_likelihood(forced.log_probabilities, forced.targets, 1))[0];
      words += forced.targets.size();
    }
    return loss / words;
  }

  double word_dropout_;
  float classifier_weight_;
  float mean_words_ = 1;
  Start start_;
  Examples training_;
  Examples validation_;
  Examples test_;
  std::vector<int> epoch_;
};

}  // namespace

std::unique_ptr<Task> make_generation_task(Recipe& recipe, ModelSpec spec,
                                           const std::vector<Source>& sources) {
  return std::make_unique<GenerationTask>(recipe, std::move(spec), sources);
}

}  // namespace mien
