#include "train/generator_start.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "corpus/lexicon.h"
#include "eval/emotion_words.h"
#include "text/unicode.h"
#include "train/embeddings.h"
#include "train/reply_examples.h"

namespace mien {
namespace {

Lexicon grown_lexicon(const Dialogues& dialogues, const TokenStore& replies, const Vocabulary& words,
                      const LabelSet& labels, int size) {
  std::vector<LexiconSample> samples(replies.size());
  for (int pair = 0; pair < replies.size(); ++pair)
    samples[pair] = {replies[pair], dialogues.pairs[pair].emotion};
  return grow_lexicon(samples, words, labels, size);
}

// Each emotion has the words of the trained model's emotion of that name.
Lexicon inherited_lexicon(const ModelSpec& trained, const LabelSet& labels) {
  Lexicon lexicon(labels.size());
  for (int own = 0; own < trained.labels.size(); ++own) {
    const std::optional<int> label = labels.find(trained.labels[own]);
    if (!label) continue;
    for (int word = trained.lexicon_bounds[own]; word < trained.lexicon_bounds[own + 1]; ++word)
      lexicon[*label].push_back({std::string(trained.vocabulary.folded_word(word)), 1});
  }
  return lexicon;
}

// Gives `spec` the generic words in their order, and then each emotion's lexicon. Returns each word's new id.
std::vector<int> arrange_words(const Vocabulary& words, const Lexicon& lexicon, ModelSpec& spec) {
  std::vector<bool> emotional(words.size());
  for (const auto& list : lexicon) {
    for (const LexiconWord& entry : list) emotional[words.find(entry.word)] = true;
  }
  std::vector<int> new_ids(words.size());
  std::iota(new_ids.begin(), new_ids.end(), 0);
  const auto place = [&](int word) { new_ids[word] = spec.vocabulary.add(words.spelling(word)); };
  for (int word = Vocabulary::kFirstWord; word < words.size(); ++word) {
    if (!emotional[word]) place(word);
  }
  spec.lexicon_bounds = {spec.vocabulary.size()};
  for (const auto& list : lexicon) {
    for (const LexiconWord& entry : list) place(words.find(entry.word));
    spec.lexicon_bounds.push_back(spec.vocabulary.size());
  }
  return new_ids;
}

// How many of the first words, with the lexicons, make up all but 1% of the replies.
int words_to_score(const TokenStore& replies, const ModelSpec& spec) {
  constexpr int kCheap = 2048;  // in little data the rarest 1% are names that matter
  std::vector<std::size_t> counts(spec.vocabulary.size());
  for (int reply = 0; reply < replies.size(); ++reply) {
    for (const int word : replies[reply]) ++counts[word < spec.lexicon_bounds.front() ? word : 0];
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return std::max<int>(kCheap,
                       std::ranges::upper_bound(counts, counts.back() * 99 / 100) - counts.begin() + 1);
}

// Single words only. One that is listed under two emotions stays with the first.
Lexicon listed_lexicon(const Path& file, const ModelSpec& spec, int size) {
  Lexicon lexicon(spec.labels.size());
  Vocabulary taken;
  WordSplitter splitter(spec.reading.chinese_unit);
  for (const ListedWord& entry : read_emotion_words(file, "")) {
    const std::optional<int> emotion = spec.labels.find(entry.emotion);
    const std::span<const std::string_view> words = splitter.split(entry.word);
    if (!emotion || words.size() != 1 || std::ssize(lexicon[*emotion]) == size) continue;
    if (const int before = taken.size(); taken.add(words[0]) == before)
      lexicon[*emotion].push_back({std::string(words[0]), 1});
  }
  if (taken.size() == Vocabulary::kFirstWord)
    throw Error("{} has no single word for any of the model's emotions", file.string());
  return lexicon;
}

}  // namespace

GeneratorStart::GeneratorStart(Recipe& recipe, const std::vector<Source>& sources)
    : settings_(recipe.vocabulary, 8000, count_records(sources, kTrain) < kFewTexts ? 1 : 2,
                ChineseUnit::words),
      trained_(recipe.task.text("start_from").empty() ? nullptr : load_model(recipe.task.text("start_from"))),
      adds_words_(recipe.task.flag("new_words", true)),
      lexicon_file_(recipe.task.text("lexicon")),
      lexicon_size_(recipe.task.integer("lexicon_words", 200, 0, 100'000)),
      seed_(recipe.seed) {}

ChineseUnit GeneratorStart::chinese_unit() const {
  return trained_ ? trained_->spec().reading.chinese_unit : settings_.chinese_unit;
}

void GeneratorStart::inherit(ModelSpec& spec) const {
  const ModelSpec& own = trained_->generator().spec();
  // The models that read whole dialogues have the emotions built into their layers.
  const bool fixed_emotions = trained_->generator().turn_window() > 0;
  if (own.architecture != spec.architecture ||
      (fixed_emotions && own.labels.names() != spec.labels.names())) {
    throw Error("cannot start from {}: it is a {} with the emotions {}", trained_->path.string(),
                own.architecture, fmt::join(own.labels.names(), ", "));
  }
  Options::Values options = own.options.values();
  if (adds_words_) options.erase("common_words");
  spec.options.fill(options);
  for (const std::string& source : own.card.sources) {
    if (std::ranges::count(spec.card.sources, source) == 0) spec.card.sources.push_back(source);
  }
  if (spec.card.licence == Recipe().licence) spec.card.licence = own.card.licence;
}

std::vector<std::string> GeneratorStart::words_of(std::span<const std::string_view> texts) const {
  return commonest_words(texts, chinese_unit(), settings_.min_count, settings_.size, true);
}

// The data's words come right after the trained model's common ones, where a reply can reach them.
Vocabulary GeneratorStart::inherited_words(std::span<const std::string_view> texts) const {
  const Vocabulary& own = trained_->spec().vocabulary;
  Vocabulary words;
  const auto take = [&](int end) {
    for (int word = Vocabulary::kFirstWord; word < end; ++word) words.add(own.spelling(word));
  };
  if (adds_words_) {
    take(std::min(trained_->generator().common_words(), own.size()));
    for (const std::string& word : words_of(texts)) {
      const int known = own.find(folded(word));
      words.add(known == Vocabulary::kUnknown ? word : own.spelling(known));
    }
  }
  take(own.size());
  return words;
}

Start GeneratorStart::operator()(ModelSpec spec, const Dialogues& dialogues, TokenStore& replies) const {
  const std::vector<std::string_view> texts = dialogues.texts();
  spec.reading.chinese_unit = chinese_unit();
  Vocabulary words;
  Lexicon lexicon;
  if (trained_) {
    inherit(spec);
    words = inherited_words(texts);
    lexicon = inherited_lexicon(trained_->spec(), spec.labels);
  } else {
    for (const std::string& word : words_of(texts)) words.add(word);
    if (!lexicon_file_.empty()) lexicon = listed_lexicon(lexicon_file_, spec, lexicon_size_);
    for (const auto& list : lexicon) {
      for (const LexiconWord& entry : list) words.add(entry.word);
    }
  }
  replies = encode_replies(dialogues, words, spec.reading);
  if (lexicon.empty()) lexicon = grown_lexicon(dialogues, replies, words, spec.labels, lexicon_size_);
  replies.renumber(arrange_words(words, lexicon, spec));
  spec.options.fill({{"common_words", std::to_string(words_to_score(replies, spec))}});

  const std::size_t emotions = spec.labels.size();
  spec.reply_counts.assign(emotions * emotions, 0);
  for (const Dialogues::Pair& pair : dialogues.pairs) {
    const int heard = dialogues.turns[pair.post].emotion;
    if (heard >= 0 && pair.source->teaches_choice) ++spec.reply_counts[heard * emotions + pair.emotion];
  }

  if (trained_ && trained_->spec().labels.names() == spec.labels.names() &&
      std::ranges::max(spec.reply_counts) == 0)
    spec.reply_counts = trained_->spec().reply_counts;

  Start start{make_model(std::move(spec))};
  start.weights = nn::initial_weights(start.model->parameters(), seed_);
  trained_ ? start_from_model(*trained_, start) : start_embeddings(settings_.vectors, texts, seed_, start);
  return start;
}

}  // namespace mien
