#include "models/transport.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"

namespace mien {

WordMover::WordMover(std::span<const float> vectors, int dimension, std::span<const std::vector<int>> seeds)
    : vectors_(vectors), dimension_(dimension) {
  if (dimension < 1) throw Error("word vectors need at least one dimension");
  // Beyond this, the square of a distance would overflow a float.
  if (!std::all_of(vectors.begin(), vectors.end(),
                   [](float value) { return value > -1e15F && value < 1e15F; })) {
    throw Error("the word vectors hold a value that is not a number, or is larger than 1e15");
  }
  std::unordered_map<int, int> rows;
  std::vector<int> words;
  for (const std::vector<int>& seed : seeds) {
    for (int& word : seeds_.emplace_back(bag_of(seed)).words) {
      const auto [row, is_new] = rows.try_emplace(word, static_cast<int>(words.size()));
      if (is_new) words.push_back(word);
      word = row->second;
    }
  }
  seed_vectors_ = vectors_of(words);
}

std::vector<double> WordMover::distances(std::span<const int> text) const {
  const Bag bag = bag_of(text);
  return transport_costs(seeds_, seed_vectors_, bag, vectors_of(bag.words), dimension_);
}

Bag WordMover::bag_of(std::span<const int> text) const {
  if (text.empty()) throw Error("no word of the text has a vector");
  if (text.size() > kMaxWords) throw Error("the text has more than {} words", kMaxWords);
  std::vector<int> sorted(text.begin(), text.end());
  std::sort(sorted.begin(), sorted.end());
  if (sorted.front() < 0 || sorted.back() >= std::ssize(vectors_) / dimension_) {
    throw Error("a word of the text has no vector");
  }
  Bag bag{.total = static_cast<int>(text.size())};
  for (const int word : sorted) {
    if (bag.words.empty() || bag.words.back() != word) {
      bag.words.push_back(word);
      bag.counts.push_back(0);
    }
    ++bag.counts.back();
  }
  if (std::ssize(bag.words) > kMaxDistinctWords) {
    throw Error("the text has {} different words; Word Mover's Distance takes {} at most", bag.words.size(),
                kMaxDistinctWords);
  }
  return bag;
}

std::vector<float> WordMover::vectors_of(std::span<const int> words) const {
  std::vector<float> values;
  values.reserve(words.size() * dimension_);
  for (const std::size_t word : words) {
    const std::span<const float> vector = vectors_.subspan(word * dimension_, dimension_);
    values.insert(values.end(), vector.begin(), vector.end());
  }
  return values;
}

}  // namespace mien
