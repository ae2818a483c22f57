#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/tokenizer.h"

namespace mien {

enum class SubwordKind : std::uint8_t { byte_pairs, word_pieces, unigram };

// Begins a word piece that continues a word.
inline constexpr std::string_view kContinuation = "##";
// Begins a unigram piece that starts a word.
inline constexpr std::string_view kWordStart = "\u2581";

// A pretrained encoder's tokenizer as data.
struct SubwordSpec {
  SubwordKind kind = SubwordKind::byte_pairs;
  // By id. Byte pairs are raw bytes. Special tokens are empty, so that no text can spell one.
  std::vector<std::string> pieces;
  int start = 0;
  int end = 0;
  int unknown = 0;

  std::vector<std::array<int, 3>> merges;  // byte pairs: the left, right and joined ids, earliest merge first
  std::vector<double> scores;              // unigram: each piece's log-probability
  bool lowercase = false;                  // word pieces
  bool strip_accents = false;              // word pieces
  bool split_chinese = false;              // word pieces: each Chinese character is a word

  // The form that a model file stores.
  std::string pack() const;
};

// The tables of a subword tokenizer. They never change, so all threads can share them.
class Subwords {
 public:
  // Takes the result of SubwordSpec::pack(), and throws when a size or an id in it is wrong.
  explicit Subwords(std::string_view packed);
  Subwords(const Subwords&) = delete;
  Subwords& operator=(const Subwords&) = delete;

  const SubwordSpec& spec() const { return spec_; }
  int size() const { return static_cast<int>(spec_.pieces.size()); }
  std::size_t longest_piece() const { return longest_piece_; }
  std::optional<int> find(std::string_view piece) const;
  // An index into spec().merges.
  std::optional<int> find_merge(int left, int right) const;

  // It must not outlive these tables. It gives neither the start nor the end token.
  std::unique_ptr<Tokenizer> make_tokenizer() const;

 private:
  SubwordSpec spec_;
  std::unordered_map<std::string_view, int> ids_;
  std::unordered_map<std::uint64_t, int> merge_ranks_;
  std::size_t longest_piece_ = 0;
};

// The pieces that can stand alone, as plain text, once each and in the order of their ids: runs of letters
// that start a word, single Chinese characters and single emoji. Case is kept.
std::vector<std::string> whole_words(const std::string& subwords);

}  // namespace mien
