#include "train/token_store.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "corpus/overlap.h"
#include "nn/layers.h"
#include "train/blocks.h"

namespace mien {

bool happens(double probability, std::uint64_t seed, std::uint64_t event) {
  return std::ldexp(combined_key(seed, event) >> 11, -53) < probability;
}

TokenStore TokenStore::encode_all(std::size_t count,
                                  const std::function<std::unique_ptr<Tokenizer>()>& make_tokenizer,
                                  const Encode& encode) {
  std::vector<TokenStore> parts(Block::count_for(count));
  std::vector<std::unique_ptr<Tokenizer>> tokenizers(core_count());
  for_blocks(count, [&](const Block& block) {
    std::unique_ptr<Tokenizer>& tokenizer = tokenizers[block.worker];
    if (!tokenizer) tokenizer = make_tokenizer();
    std::vector<int> ids;
    for (std::size_t text = block.begin; text < block.end; ++text, ids.clear()) {
      encode(*tokenizer, text, ids);
      parts[block.number].add(ids);
    }
  });
  TokenStore all;
  std::size_t total = 1;  // with room for one more short text
  for (const TokenStore& part : parts) total += part.ids_.size();
  all.ids_.reserve(total);
  all.ends_.reserve(count + 2);
  for (const TokenStore& part : parts) {
    for (int text = 0; text < part.size(); ++text) all.add(part[text]);
  }
  return all;
}

void TokenStore::renumber(std::span<const int> new_ids) {
  for (int& id : ids_) id = new_ids[id];
}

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

// Not std::hash, since a checkpoint keeps this and may move to another platform.
std::size_t TokenStore::hash() const {
  return std::accumulate(ids_.begin(), ids_.end(), std::uint64_t{0}, combined_key);
}

nn::TokenBatch TokenStore::batch(nn::Backend& backend, Batch texts, double word_dropout,
                                 std::uint64_t seed) const {
  const nn::Integers lengths =
      nn::generate(backend, texts.size(), [&](int row) { return (*this)[texts[row]].size(); });
  const std::span<int> ids = backend.integers(std::accumulate(lengths.begin(), lengths.end(), 0));
  auto next = ids.begin();
  for (const int text : texts) {
    for (std::size_t at = ends_[text]; at < ends_[text + 1]; ++at)
      *next++ = happens(word_dropout, seed, at) ? Vocabulary::kUnknown : ids_[at];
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
