#include "train/feature_start.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/error.h"
#include "corpus/lexicon.h"
#include "corpus/word_vectors.h"
#include "models/features.h"
#include "train/embeddings.h"
#include "train/word_counts.h"

namespace mien {
namespace {

Start with_initial_weights(ModelSpec spec, std::uint64_t seed) {
  Start start{make_model(std::move(spec))};
  start.weights = nn::initial_weights(start.model->parameters(), seed);
  return start;
}

std::vector<float>& values_of(Start& start, std::string_view name) {
  return start.weights[find_parameter(start.model->parameters(), name).value()];  // NOLINT(*-optional-access)
}

Start start_lexicon(Recipe& recipe, ModelSpec spec, const TokenStore& texts, const LabelLists& labels) {
  std::vector<LexiconSample> samples;
  for (int text = 0; text < texts.size(); ++text) {
    if (labels[text].empty()) samples.push_back({texts[text], -1});
    for (const int label : labels[text]) samples.push_back({texts[text], label});
  }
  const Lexicon lexicon =
      grow_lexicon(samples, spec.vocabulary, spec.labels,
                   recipe.task.integer("lexicon_words", 200, 1, 100'000), recipe.task.text("lexicon_seeds"));
  spec.vocabulary = {};
  std::vector<float> scores(Vocabulary::kFirstWord * lexicon.size());
  for (std::size_t label = 0; label < lexicon.size(); ++label) {
    for (const auto& [word, score] : lexicon[label]) {
      const int id = spec.vocabulary.add(word);
      scores.resize(spec.vocabulary.size() * lexicon.size());
      scores[id * lexicon.size() + label] = score;
    }
  }
  if (spec.vocabulary.size() == Vocabulary::kFirstWord) {
    throw Error(
        "no word marks any label surely enough for a lexicon; give more texts, or task.lexicon_seeds");
  }
  Start start = with_initial_weights(std::move(spec), recipe.seed);
  values_of(start, "lexicon") = std::move(scores);
  return start;
}

// Different texts, taken from each label in turn until there are enough.
std::vector<std::vector<int>> draw_seeds(const TokenStore& texts, const LabelLists& labels, std::size_t count,
                                         std::uint64_t seed) {
  std::map<int, std::map<std::uint64_t, int>> decks;  // each label's texts, shuffled
  for (int text = 0; text < texts.size(); ++text) {
    for (const int label : labels[text]) decks[label][combined_key(seed, text)] = text;
  }
  std::set<std::vector<int>> seeds;
  while (seeds.size() < count && !decks.empty()) {
    for (auto& [label, deck] : decks) {
      for (bool drawn = false; !drawn && !deck.empty() && seeds.size() < count; deck.erase(deck.begin())) {
        const std::span<const int> text = texts[deck.begin()->second];
        std::vector<int> words(text.begin(), text.end());
        std::erase(words, Vocabulary::kUnknown);
        drawn = !words.empty() && seeds.insert(std::move(words)).second;
      }
    }
    std::erase_if(decks, [](const auto& entry) { return entry.second.empty(); });
  }
  if (seeds.empty()) throw Error("no labelled text has a word of the vocabulary, so none can be a seed");
  return {seeds.begin(), seeds.end()};
}

// The words of a file of vectors mean something even where the data lacks them.
void adopt_vector_file(const VocabularySettings& settings, ModelSpec& spec) {
  const WordVectors file = read_word_vectors(settings.vectors.front());
  spec.options.fill({{"embedding", std::to_string(file.dimension)}});
  for (int word = Vocabulary::kFirstWord;
       word < file.vocabulary.size() && spec.vocabulary.size() < settings.size; ++word) {
    if (is_word(file.vocabulary.folded_word(word))) spec.vocabulary.add(file.vocabulary.folded_word(word));
  }
}

// Otherwise a word's frequency, which sets its length, would outweigh its meaning.
void scale_to_unit_length(std::span<float> vectors, std::size_t dimension) {
  std::fill_n(vectors.begin(), Vocabulary::kFirstWord * dimension, 0.0F);
  for (std::size_t start = Vocabulary::kFirstWord * dimension; start < vectors.size(); start += dimension) {
    const std::span<float> vector = vectors.subspan(start, dimension);
    const float length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 1e-20F));
    for (float& value : vector) value /= length;
  }
}

Start start_wmd(const Recipe& recipe, ModelSpec spec, const TokenStore& texts, const LabelledTexts& examples,
                std::vector<std::string> vectors) {
  const int wanted = spec.options.integer("seeds", kWmdSeeds, 1, kMaxWmdSeeds);
  std::vector<float> words;
  std::vector<float> lengths;
  for (const std::vector<int>& seed : draw_seeds(texts, examples.labels, wanted, recipe.seed)) {
    words.insert(words.end(), seed.begin(), seed.end());
    lengths.push_back(static_cast<float>(seed.size()));
  }
  spec.options.set("seeds", std::to_string(lengths.size()));
  spec.options.set("seed_words", std::to_string(words.size()));
  Start start = with_initial_weights(std::move(spec), recipe.seed);
  values_of(start, "seed_words") = std::move(words);
  values_of(start, "seed_lengths") = std::move(lengths);
  if (vectors.empty()) vectors = {"glove"};
  start_embeddings(vectors, examples.texts, recipe.seed, start);
  std::vector<float>& table = values_of(start, "embedding");
  scale_to_unit_length(table, table.size() / start.model->spec().vocabulary.size());
  return start;
}

}  // namespace

bool has_fixed_features(const ModelSpec& spec) {
  return spec.architecture == "wmd" || spec.architecture == "lexicon";
}

Start start_features(Recipe& recipe, ModelSpec spec, const LabelledTexts& examples) {
  const bool wmd = spec.architecture == "wmd";
  const VocabularySettings settings(recipe.vocabulary, 50'000,
                                    wmd && examples.texts.size() >= kFewTexts ? 2 : 1, ChineseUnit::words);
  spec.reading.chinese_unit = settings.chinese_unit;
  for (const std::string& word :
       commonest_words(examples.texts, settings.chinese_unit, settings.min_count, settings.size, false)) {
    if (is_word(word)) spec.vocabulary.add(word);
  }
  const bool vector_file = !settings.vectors.empty() && settings.vectors.front() != "glove" &&
                           !names_a_model(settings.vectors.front());
  if (wmd && vector_file) adopt_vector_file(settings, spec);

  WordTokenizer tokenizer(spec.vocabulary, spec.reading);
  TokenStore texts;
  for (const std::string_view text : examples.texts) texts.add(tokenizer, text, FeatureClassifier::kWindow);
  return wmd ? start_wmd(recipe, std::move(spec), texts, examples, settings.vectors)
             : start_lexicon(recipe, std::move(spec), texts, examples.labels);
}

}  // namespace mien
