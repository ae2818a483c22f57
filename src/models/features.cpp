// The classifiers without a network: DESG's lexicon baseline, and the Emotional Trigger paper's WMD.
#include "models/features.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/error.h"
#include "models/transport.h"
#include "nn/layers.h"

namespace mien {
namespace {

// A text's features are, for each label, the log of the summed scores of that label's words.
class LexiconClassifier final : public FeatureClassifier {
 public:
  explicit LexiconClassifier(ModelSpec spec) : FeatureClassifier(std::move(spec)) {
    scores_ = parameters_.add("lexicon", spec_.vocabulary.size(), spec_.labels.size(), nn::Init::zeros);
    add_output(spec_.labels.size());
  }

  void measure(nn::Backend& backend, nn::Integers text, std::span<float> features) const override {
    const std::span<const float> scores = backend.read(backend.embed(scores_, text));
    for (std::size_t index = 0; index < scores.size(); ++index)
      features[index % features.size()] += scores[index];
    for (float& feature : features) feature = std::log1p(std::max(feature, 0.0F));
  }

 private:
  nn::Parameter scores_;
};

// A text's features are its Word Mover's Distances to the seed texts.
class WmdClassifier final : public FeatureClassifier {
 public:
  explicit WmdClassifier(ModelSpec spec) : FeatureClassifier(std::move(spec)) {
    const int dimension = spec_.options.integer("embedding", 100, 1, kMaxWidth);
    const int seeds = spec_.options.integer("seeds", kWmdSeeds, 1, kMaxWmdSeeds);
    const int seed_words = spec_.options.integer("seed_words", seeds, seeds, seeds * window());
    vectors_ = parameters_.add("embedding", spec_.vocabulary.size(), dimension, nn::Init::embedding);
    // Word ids and counts. A parameter of one row is never quantised, so they stay exact.
    seed_words_ = parameters_.add("seed_words", 1, seed_words, nn::Init::zeros);
    seed_lengths_ = parameters_.add("seed_lengths", 1, seeds, nn::Init::ones);
    add_output(seeds);
  }

  void measure(nn::Backend& backend, nn::Integers text, std::span<float> features) const override {
    const std::vector<double> distances = mover(backend).distances(words_with_vectors(text));
    std::copy(distances.begin(), distances.end(), features.begin());
  }

 private:
  // A text without any stands as the unknown word, whose vector is zero.
  static std::vector<int> words_with_vectors(nn::Integers text) {
    std::vector<int> words;
    std::copy_if(text.begin(), text.end(), std::back_inserter(words),
                 [](int word) { return word >= Vocabulary::kFirstWord; });
    if (words.empty()) words.push_back(Vocabulary::kUnknown);
    return words;
  }

  std::vector<float> values_of(nn::Backend& backend, nn::Parameter parameter) const {
    const nn::Integers rows =
        nn::generate(backend, parameters_[parameter.index].rows, [](int row) { return row; });
    const std::span<const float> values = backend.read(backend.embed(parameter, rows));
    return {values.begin(), values.end()};
  }

  std::vector<std::vector<int>> read_seeds(nn::Backend& backend) const {
    const auto below = [](float value, std::size_t limit) {
      if (!(value >= 0 && value < limit)) throw Error("the model's seed texts are damaged");
      return static_cast<int>(value);
    };
    const std::vector<float> all = values_of(backend, seed_words_);
    std::span<const float> words = all;
    std::vector<std::vector<int>> seeds;
    for (const float length : values_of(backend, seed_lengths_)) {
      std::vector<int>& seed = seeds.emplace_back(below(length, words.size() + 1));
      for (std::size_t word = 0; word < seed.size(); ++word)
        seed[word] = below(words[word], spec_.vocabulary.size());
      words = words.subspan(seed.size());
    }
    return seeds;
  }

  // Only a back end has the weights, so the seeds are prepared for the first text.
  const WordMover& mover(nn::Backend& backend) const {
    const std::lock_guard lock(preparing_);
    if (!mover_) {
      vector_values_ = values_of(backend, vectors_);
      mover_ =
          std::make_unique<WordMover>(vector_values_, parameters_[vectors_.index].cols, read_seeds(backend));
    }
    return *mover_;
  }

  nn::Parameter vectors_;
  nn::Parameter seed_words_;
  nn::Parameter seed_lengths_;
  mutable std::mutex preparing_;
  mutable std::vector<float> vector_values_;
  mutable std::unique_ptr<WordMover> mover_;
};

}  // namespace

void FeatureClassifier::add_output(int feature_count) {
  output_ = nn::add_linear(parameters_, "output", feature_count, spec_.labels.size());
}

nn::Tensor FeatureClassifier::logits(nn::Backend& backend, const nn::TokenBatch& texts) const {
  const std::size_t count = feature_count();
  std::vector<float> features(texts.size() * count);
  nn::Integers rest = texts.ids;
  for (int text = 0; text < texts.size(); ++text) {
    measure(backend, rest.first(texts.lengths[text]), std::span(features).subspan(text * count, count));
    rest = rest.subspan(texts.lengths[text]);
  }
  return backend.linear(backend.constant(features, texts.size(), feature_count()), output_);
}

std::unique_ptr<Model> make_lexicon(ModelSpec spec) {
  return std::make_unique<LexiconClassifier>(std::move(spec));
}

std::unique_ptr<Model> make_wmd(ModelSpec spec) { return std::make_unique<WmdClassifier>(std::move(spec)); }

}  // namespace mien
