#include "train/classifier_start.h"

#include <unicode/translit.h>

#include <map>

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
  spec.reading = own.reading;
  spec.reading.foreign_words.clear();  // the new data may be in any language
  spec.card.sources.push_back(
      fmt::format("started from {} ({})", trained.path.stem().string(), own.card.licence));
}

// The words that a pretrained encoder knows mean something even where the data lacks them.
void add_words_of(const LoadedModel& other, ChineseUnit unit, std::vector<std::string>& words) {
  if (other.spec().subwords.empty()) return;
  WordSplitter splitter(unit);
  for (const std::string& word : whole_words(other.spec().subwords)) {
    const std::span<const std::string_view> split = splitter.split(word);
    if (split.size() == 1 && other.spec().knows(detect_language(word))) words.emplace_back(split[0]);
  }
}

// Each traditional character, with its simplified form.
std::map<std::string, std::string> simplified_forms() {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::Transliterator> simplifier(
      icu::Transliterator::createInstance("Hant-Hans", UTRANS_FORWARD, status));
  if (U_FAILURE(status)) throw Error("cannot load ICU's Chinese conversion: {}", u_errorName(status));
  std::map<std::string, std::string> forms;
  for (UChar32 character = 0x4E00; character <= 0x9FFF; ++character) {
    const icu::UnicodeString traditional(character);
    icu::UnicodeString simplified = traditional;
    simplifier->transliterate(simplified);
    std::string key;
    if (simplified != traditional) simplified.toUTF8String(forms[traditional.toUTF8String(key)]);
  }
  return forms;
}

void build_vocabulary(const VocabularySettings& settings, std::span<const std::string_view> texts,
                      ModelSpec& spec) {
  const ChineseUnit unit = spec.reading.chinese_unit;
  std::vector<std::string> words = commonest_words(texts, unit, settings.min_count, settings.size, false);
  for (const std::string& source : settings.vectors) {
    if (names_a_model(source)) add_words_of(*load_model(source), unit, words);
  }
  // Traditional characters get no ids of their own, so that what is learnt in one script holds in both.
  const auto forms = spec.knows(Language::chinese) && unit == ChineseUnit::characters
                         ? simplified_forms()
                         : std::map<std::string, std::string>();
  const int most = spec.vocabulary.size() + settings.size;
  for (const std::string& word : words) {
    if (spec.vocabulary.size() < most) spec.vocabulary.add(forms.contains(word) ? forms.at(word) : word);
  }
  spec.reading.simplified.clear();
  for (const auto& [traditional, simplified] : forms) {
    if (spec.vocabulary.find(simplified) != Vocabulary::kUnknown)
      spec.reading.simplified.append(traditional) += simplified;
  }
}

// Without its comments.
std::string read_word_lines(const Path& path) {
  std::string lines;
  for (const Record& line : read_corpus(path, {.format = "lines"})) {
    if (!line.turns.front().text.starts_with('#')) lines.append(line.turns.front().text) += '\n';
  }
  return lines;
}

}  // namespace

Start start_classifier(Recipe& recipe, ModelSpec spec, std::span<const std::string_view> texts) {
  const bool repairs_spelling = recipe.vocabulary.flag("repair_spelling", false);
  const std::string foreign_words = recipe.vocabulary.text("foreign_words");
  const std::string negation = recipe.vocabulary.text("negation");
  const VocabularySettings settings(recipe.vocabulary, 50'000, texts.size() < kFewTexts ? 1 : 2,
                                    ChineseUnit::characters);
  if (const std::string& folder = recipe.task.text("pretrained"); !folder.empty()) {
    Pretrained pretrained = read_pretrained(folder, std::move(spec), recipe.seed);
    return {make_model(std::move(pretrained.spec)), std::move(pretrained.weights)};
  }

  spec.reading.chinese_unit = settings.chinese_unit;
  const std::string& origin = recipe.task.text("start_from");
  const std::shared_ptr<const LoadedModel> trained = origin.empty() ? nullptr : load_model(origin);
  if (trained) inherit(*trained, spec);
  spec.reading.repairs_spelling = repairs_spelling || spec.reading.repairs_spelling;
  if (!foreign_words.empty()) spec.reading.foreign_words = read_word_lines(foreign_words);
  if (!negation.empty()) spec.reading.negation = read_word_lines(negation);
  if (spec.subwords.empty()) build_vocabulary(settings, texts, spec);

  Start start{make_model(std::move(spec))};
  start.weights = nn::initial_weights(start.model->parameters(), recipe.seed);
  start_embeddings(settings.vectors, texts, recipe.seed, start);
  if (trained) start_from_model(*trained, start);
  return start;
}

}  // namespace mien
