#include "train/classifier_start.h"

#include "base/error.h"
#include "models/pretrained.h"
#include "text/subwords.h"
#include "train/embeddings.h"
#include "train/word_counts.h"

namespace mien {
namespace {

void inherit(const LoadedModel& trained, ModelSpec& spec) {
  const ModelSpec& own = trained.classifier().spec();
  spec.architecture = own.architecture;
  spec.options.fill(own.options.values());
  spec.vocabulary = own.vocabulary;
  spec.subwords = own.subwords;
  spec.chinese_unit = own.chinese_unit;
  spec.card.sources.push_back(
      fmt::format("started from {} ({})", trained.path.stem().string(), own.card.licence));
}

// The words that a pretrained encoder knows mean something even where the data lacks them.
void add_words_of(const LoadedModel& other, int most, ModelSpec& spec) {
  if (other.spec().subwords.empty()) return;
  WordSplitter splitter(spec.chinese_unit);
  for (const std::string& word : whole_words(other.spec().subwords)) {
    const std::span<const std::string_view> words = splitter.split(word);
    if (words.size() == 1 && spec.vocabulary.size() < most) spec.vocabulary.add(words[0]);
  }
}

}  // namespace

Start start_classifier(Recipe& recipe, ModelSpec spec, std::span<const std::string_view> texts) {
  const VocabularySettings settings(recipe.vocabulary, 50'000, texts.size() < kFewTexts ? 1 : 2,
                                    ChineseUnit::characters);
  if (const std::string& folder = recipe.task.text("pretrained"); !folder.empty()) {
    Pretrained pretrained = read_pretrained(folder, std::move(spec), recipe.seed);
    return {make_model(std::move(pretrained.spec)), std::move(pretrained.weights)};
  }

  spec.chinese_unit = settings.chinese_unit;
  const std::string& origin = recipe.task.text("start_from");
  const std::shared_ptr<const LoadedModel> trained = origin.empty() ? nullptr : load_model(origin);
  if (trained) inherit(*trained, spec);
  WordCounts counts(spec.chinese_unit);
  for (const std::string_view text : texts) counts.add(text);
  if (spec.subwords.empty()) {
    for (const std::string& word : counts.commonest(settings.min_count, settings.size, false))
      spec.vocabulary.add(word);
  }
  if (names_a_model(settings.vectors)) add_words_of(*load_model(settings.vectors), settings.size, spec);

  Start start{make_model(std::move(spec))};
  start.weights = nn::initial_weights(start.model->parameters(), recipe.seed);
  start_embeddings(settings.vectors, texts, recipe.seed, start);
  if (trained) start_from_model(*trained, start);
  return start;
}

}  // namespace mien
