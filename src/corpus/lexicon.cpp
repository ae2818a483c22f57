#include "corpus/lexicon.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "base/resources.h"
#include "base/toml_file.h"
#include "corpus/overlap.h"
#include "text/unicode.h"
#include "text/words.h"

namespace mien {
namespace {

constexpr int kNoLabel = -1;
constexpr int kRounds = 2;             // more rounds drift from the emotion to its usual topics
constexpr double kMinLogOdds = 0.693;  // a word must double its label's odds
constexpr float kSeedBonus = 3;

// The label that a word marks.
struct Mark {
  int label = kNoLabel;
  float score = 0;
};

// The label of each word of the vocabulary that is a seed.
std::vector<Mark> read_seeds(const Path& path, const Vocabulary& vocabulary, const LabelSet& labels) {
  std::vector<Mark> seeds(vocabulary.size());
  const std::optional<int> neutral = labels.neutral();
  for (const auto& [emotion, words] : read_toml(path)) {
    const std::optional<int> label = labels.find(emotion.str());
    for (const std::string& word : strings_of(words, path)) {
      const int id = vocabulary.find(folded(trimmed(word)));
      if (label && label != neutral && id >= Vocabulary::kFirstWord) seeds[id] = {*label, kSeedBonus};
    }
  }
  return seeds;
}

// False for marks, numbers and function words, which may go with an emotion but do not express one.
std::vector<bool> find_candidates(const Vocabulary& vocabulary) {
  std::vector<bool> candidates(vocabulary.size());
  for (int id = Vocabulary::kFirstWord; id < vocabulary.size(); ++id) {
    const std::string_view word = vocabulary.folded_word(id);
    std::size_t offset = 0;
    candidates[id] = !word.empty() && u_isalpha(next_code_point(word, offset));
  }
  std::ifstream generic = open_file(resource_path("assets/lexicon/generic.txt"));
  for (std::string word; generic >> word;) candidates[vocabulary.find(word)] = false;
  return candidates;
}

// In how many texts of each label each word occurs. The last column is for texts that show no emotion.
class Counts {
 public:
  Counts(int words, int labels)
      : columns_(labels + 1),
        cells_(std::size_t{1} * words * columns_),
        of_word_(words),
        of_label_(columns_) {}

  // `words` are distinct. `except` is left uncounted.
  void add(std::span<const int> words, int label, int except = Vocabulary::kUnknown) {
    const int column = label == kNoLabel ? columns_ - 1 : label;
    ++of_label_[column];
    ++total_;
    for (const int word : words) {
      if (word == except) continue;
      ++cells_[std::size_t{1} * word * columns_ + column];
      ++of_word_[word];
    }
  }

  int together(int word, int label) const { return cells_[std::size_t{1} * word * columns_ + label]; }

  // How many standard errors make a finding sure. A large corpus has more words, and so more coincidences.
  double caution() const { return std::clamp(std::log10(total_ + 1) - 1.5, 0.5, 3.0); }

  // The log odds ratio of the 2x2 table of word and label, moved by so many standard errors (Woolf's
  // interval).
  double log_odds(int word, int label, double standard_errors) const {
    const int count = together(word, label);
    const double both = count + 0.5;
    const double word_only = of_word_[word] - count + 0.5;
    const double label_only = of_label_[label] - count + 0.5;
    const double neither = total_ - of_word_[word] - of_label_[label] + count + 0.5;
    return std::log(both * neither / (word_only * label_only)) +
           standard_errors * std::sqrt(1 / both + 1 / word_only + 1 / label_only + 1 / neither);
  }

 private:
  int columns_;
  std::vector<int> cells_;
  std::vector<int> of_word_;
  std::vector<int> of_label_;
  int total_ = 0;
};

// An unlabelled text takes the label on which its marked words agree, and is skipped when they disagree.
void count_unlabelled(std::span<const int> words, const std::vector<Mark>& marks, Counts& counts) {
  int label = kNoLabel;
  int only_voter = Vocabulary::kUnknown;
  for (const int word : words) {
    if (marks[word].label == kNoLabel) continue;
    if (label != kNoLabel && label != marks[word].label) return;
    only_voter = label == kNoLabel ? word : Vocabulary::kUnknown;
    label = marks[word].label;
  }
  counts.add(words, label, only_voter);  // a word is no evidence for itself
}

Counts count_words(std::span<const LexiconSample> samples, const std::vector<Mark>& marks, int labels) {
  Counts counts(static_cast<int>(marks.size()), labels);
  std::vector<int> words;
  std::unordered_set<std::uint64_t> seen;
  for (const LexiconSample& sample : samples) {
    words.assign(sample.words.begin(), sample.words.end());
    std::sort(words.begin(), words.end());
    words.erase(std::unique(words.begin(), words.end()), words.end());
    const std::uint64_t key =
        std::accumulate(words.begin(), words.end(), combined_key(0, sample.label), combined_key);
    if (!seen.insert(key).second) continue;  // a copy is no further evidence
    if (sample.label == kNoLabel) {
      count_unlabelled(words, marks, counts);
    } else {
      counts.add(words, sample.label);
    }
  }
  return counts;
}

// Sure association, weighed by how often the word is of use. Zero for a word that does not mark the label.
float score_of(const Counts& counts, int word, int label) {
  const int together = counts.together(word, label);
  if (together < 1.5 + counts.caution()) return 0;
  const double at_least = counts.log_odds(word, label, -counts.caution());
  return at_least < kMinLogOdds ? 0 : static_cast<float>(at_least * std::log1p(together));
}

Mark best_mark(const Counts& counts, int word, const Mark& seed, int labels) {
  if (seed.label != kNoLabel && counts.log_odds(word, seed.label, counts.caution()) >= kMinLogOdds) {
    return {seed.label, seed.score + score_of(counts, word, seed.label)};
  }
  Mark best;
  for (int label = 0; label < labels; ++label) {
    const float score = score_of(counts, word, label);
    if (score > best.score) best = {label, score};
  }
  return best;
}

// For each label its `size` strongest words. The others lose their mark.
std::vector<std::vector<int>> keep_strongest(std::vector<Mark>& marks, const LabelSet& labels, int size) {
  std::vector<std::vector<int>> lists(labels.size());
  for (int word = 0; word < std::ssize(marks); ++word) {
    if (marks[word].label != kNoLabel) lists[marks[word].label].push_back(word);
  }
  const std::optional<int> neutral = labels.neutral();
  for (int label = 0; label < labels.size(); ++label) {
    std::vector<int>& list = lists[label];
    std::stable_sort(list.begin(), list.end(), [&](int a, int b) { return marks[a].score > marks[b].score; });
    for (const int kept = label == neutral ? 0 : std::max(size, 0); std::ssize(list) > kept;
         list.pop_back()) {
      marks[list.back()] = {};
    }
  }
  return lists;
}

}  // namespace

Lexicon grow_lexicon(std::span<const LexiconSample> samples, const Vocabulary& vocabulary,
                     const LabelSet& labels, int size, const Path& seeds_path) {
  const std::vector<Mark> seeds = read_seeds(
      seeds_path.empty() ? resource_path("assets/lexicon/seeds.toml") : seeds_path, vocabulary, labels);
  const std::vector<bool> candidates = find_candidates(vocabulary);
  const bool all_labelled = std::none_of(
      samples.begin(), samples.end(), [](const LexiconSample& sample) { return sample.label == kNoLabel; });
  std::vector<Mark> marks = seeds;
  std::vector<std::vector<int>> lists;
  for (int round = 0; round < (all_labelled ? 1 : kRounds); ++round) {
    const Counts counts = count_words(samples, marks, labels.size());
    for (int word = Vocabulary::kFirstWord; word < vocabulary.size(); ++word) {
      if (!candidates[word] && seeds[word].label == kNoLabel) continue;
      marks[word] = best_mark(counts, word, seeds[word], labels.size());
    }
    lists = keep_strongest(marks, labels, size);
  }
  Lexicon lexicon(labels.size());
  for (int label = 0; label < labels.size(); ++label) {
    for (const int word : lists[label]) {
      lexicon[label].push_back({std::string(vocabulary.folded_word(word)), marks[word].score});
    }
  }
  return lexicon;
}

}  // namespace mien
