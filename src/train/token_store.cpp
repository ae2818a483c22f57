#include "train/token_store.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "nn/layers.h"

namespace mien {

void TokenStore::add(std::span<const int> ids) {
  ids_.insert(ids_.end(), ids.begin(), ids.end());
  if (ids.empty()) ids_.push_back(Vocabulary::kUnknown);
  ends_.push_back(ids_.size());
}

void TokenStore::add(Tokenizer& tokenizer, std::string_view text, int most) {
  std::vector<int> ids;
  tokenizer.encode(text, ids);
  add(std::span(ids).first(std::min<std::size_t>(most, ids.size())));
}

std::vector<std::span<const int>> TokenStore::all() const {
  std::vector<std::span<const int>> texts(size());
  for (int text = 0; text < size(); ++text) texts[text] = (*this)[text];
  return texts;
}

std::size_t TokenStore::hash() const {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(ids_.data()), ids_.size() * sizeof(int)});
}

nn::TokenBatch TokenStore::batch(nn::Backend& backend, Batch texts, double word_dropout,
                                 std::uint64_t seed) const {
  const nn::Integers lengths =
      nn::generate(backend, texts.size(), [&](int row) { return (*this)[texts[row]].size(); });
  const std::span<int> ids = backend.integers(std::accumulate(lengths.begin(), lengths.end(), 0));
  std::mt19937_64 random(seed);
  std::bernoulli_distribution dropped(word_dropout);
  auto next = ids.begin();
  for (const int text : texts) {
    for (const int id : (*this)[text]) *next++ = dropped(random) ? Vocabulary::kUnknown : id;
  }
  return {ids, lengths};
}

std::vector<std::vector<int>> TokenStore::batches_by_length() const {
  constexpr std::size_t kBatchTokens = 2048;
  std::vector<int> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return (*this)[a].size() < (*this)[b].size(); });
  std::vector<std::vector<int>> batches;
  for (const int text : order) {
    if (batches.empty() || batches.back().size() * (*this)[text].size() >= kBatchTokens)
      batches.emplace_back();
    batches.back().push_back(text);
  }
  return batches;
}

}  // namespace mien
