#include "corpus/word_ids.h"

#include <algorithm>
#include <utility>

namespace mien {

void WordIdCorpus::add(std::string_view text) {
  for (const std::string_view word : splitter_.split(text)) {
    const int id = vocabulary_.find(word);
    words_.push_back(id == Vocabulary::kUnknown ? vocabulary_.add(word) : id);
  }
  ends_.push_back(words_.size());
}

void WordIdCorpus::keep_frequent_words(int min_count) {
  std::vector<std::ptrdiff_t> counts(vocabulary_.size());
  for (const int word : words_) ++counts[word];
  std::vector<int> frequent;
  for (int word = Vocabulary::kFirstWord; word < vocabulary_.size(); ++word) {
    if (counts[word] >= min_count && is_word(vocabulary_.folded_word(word))) frequent.push_back(word);
  }
  std::stable_sort(frequent.begin(), frequent.end(), [&](int a, int b) { return counts[a] > counts[b]; });
  const Vocabulary old = std::exchange(vocabulary_, {});
  std::vector<int> new_ids(old.size(), Vocabulary::kUnknown);
  for (const int word : frequent) new_ids[word] = vocabulary_.add(old.spelling(word));

  std::size_t kept = 0;
  std::size_t read = 0;
  for (std::size_t& end : ends_) {
    for (; read < end; ++read) {
      if (new_ids[words_[read]] != Vocabulary::kUnknown) words_[kept++] = new_ids[words_[read]];
    }
    end = kept;
  }
  words_.resize(kept);
}

std::vector<std::span<const int>> WordIdCorpus::texts() const {
  std::vector<std::span<const int>> texts;
  texts.reserve(ends_.size());
  std::size_t start = 0;
  for (const std::size_t end : ends_) {
    texts.push_back(std::span(words_).subspan(start, end - start));
    start = end;
  }
  return texts;
}

}  // namespace mien
