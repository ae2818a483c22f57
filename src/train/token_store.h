#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "nn/backend.h"
#include "text/tokenizer.h"

namespace mien {

// Indices of examples.
using Batch = std::span<const int>;

// A random draw that depends on nothing but its arguments, so that it is the same in whichever process.
bool happens(double probability, std::uint64_t seed, std::uint64_t event);

// Many texts as ids, in one array.
class TokenStore {
 public:
  // Appends the ids of one text. Each thread makes its own tokenizer.
  using Encode = std::function<void(Tokenizer&, std::size_t text, std::vector<int>& ids)>;
  // `count` texts, on all cores.
  static TokenStore encode_all(std::size_t count,
                               const std::function<std::unique_ptr<Tokenizer>()>& make_tokenizer,
                               const Encode& encode);

  // A text without tokens becomes one unknown word.
  void add(std::span<const int> ids);
  // Keeps the first `most` tokens.
  void add(Tokenizer& tokenizer, std::string_view text, int most);
  // Each id becomes new_ids[id].
  void renumber(std::span<const int> new_ids);

  int size() const { return static_cast<int>(ends_.size()) - 1; }
  std::span<const int> operator[](int text) const {
    return std::span(ids_).subspan(ends_[text], ends_[text + 1] - ends_[text]);
  }
  std::vector<std::span<const int>> all() const;
  std::size_t hash() const;

  // In the back end's scratch space. Each word becomes unknown with probability `word_dropout`, whatever else
  // is in the batch.
  nn::TokenBatch batch(nn::Backend& backend, Batch texts, double word_dropout = 0,
                       std::uint64_t seed = 0) const;
  // Every text once, in batches of similar length.
  std::vector<std::vector<int>> batches_by_length() const;

 private:
  std::vector<int> ids_;
  std::vector<std::size_t> ends_{0};
};

}  // namespace mien
