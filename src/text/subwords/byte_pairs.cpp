// GPT-2's byte-level byte-pair encoding, as RoBERTa uses it.
#include <unicode/uchar.h>

#include <queue>
#include <utility>

#include "text/subwords/tokenizers.h"
#include "text/unicode.h"

namespace mien {
namespace {

enum class CharacterClass { letter, number, space, other };

CharacterClass next_class(std::string_view text, std::size_t& offset) {
  const char32_t code_point = next_code_point(text, offset);
  const std::uint32_t category = U_GET_GC_MASK(code_point);
  if (category & U_GC_L_MASK) return CharacterClass::letter;
  if (category & U_GC_N_MASK) return CharacterClass::number;
  return u_isUWhiteSpace(code_point) ? CharacterClass::space : CharacterClass::other;
}

// The length of the match, at the start of `text`, of GPT-2's pattern
// 's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
// `text` does not end in white space.
std::size_t word_length(std::string_view text) {
  for (const std::string_view ending : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
    if (text.starts_with(ending)) return ending.size();
  }
  std::size_t end = text.starts_with(' ') ? 1 : 0;
  std::size_t last = end;  // where the run's last character starts
  const CharacterClass run = next_class(text, end);
  for (std::size_t next = end; next < text.size() && next_class(text, next) == run;) {
    last = std::exchange(end, next);
  }
  return run == CharacterClass::space && last > 0 ? last : end;
}

class BytePairTokenizer final : public Tokenizer {
 public:
  explicit BytePairTokenizer(const Subwords& subwords) : subwords_(subwords) {
    for (std::size_t byte = 0; byte < byte_ids_.size(); ++byte) {
      byte_ids_[byte] =
          subwords.find(std::string(1, static_cast<char>(byte))).value_or(subwords.spec().unknown);
    }
  }

  void encode(std::string_view text, std::vector<int>& ids) override {
    text = trimmed(text);
    if (text.empty()) return;
    spaced_.assign(" ").append(text);  // so that the first word is like any other
    for (std::string_view rest = spaced_; !rest.empty();) {
      const std::size_t length = word_length(rest);
      encode_word(rest.substr(0, length), ids);
      rest.remove_prefix(length);
    }
  }

 private:
  static constexpr int kNone = -1;

  // A node of a linked list, at the index of its first byte.
  struct Symbol {
    int id;  // kNone once it has joined the symbol before it
    int previous;
    int next;
  };
  using Candidate = std::pair<int, int>;  // a merge's rank, and its left symbol

  // A queue of merges keeps a very long word from taking quadratic time.
  void encode_word(std::string_view word, std::vector<int>& ids) {
    const int size = word.size();
    symbols_.clear();
    for (int at = 0; at < size; ++at) {
      symbols_.push_back(
          {byte_ids_[static_cast<unsigned char>(word[at])], at - 1, at + 1 < size ? at + 1 : kNone});
    }
    for (int at = 0; at < size; ++at) offer(at);
    while (!candidates_.empty()) {
      const auto [rank, at] = candidates_.top();
      candidates_.pop();
      merge(subwords_.spec().merges[rank], at);
    }
    for (int at = 0; at != kNone; at = symbols_[at].next) ids.push_back(symbols_[at].id);
  }

  void offer(int at) {
    if (at == kNone || symbols_[at].next == kNone) return;
    const std::optional<int> rank = subwords_.find_merge(symbols_[at].id, symbols_[symbols_[at].next].id);
    if (rank) candidates_.emplace(*rank, at);
  }

  // Does nothing when an earlier merge has taken either symbol.
  void merge(const std::array<int, 3>& rule, int at) {
    const auto [left_id, right_id, joined_id] = rule;
    Symbol& left = symbols_[at];
    if (left.id != left_id || left.next == kNone || symbols_[left.next].id != right_id) return;
    Symbol& right = symbols_[left.next];
    left.id = joined_id;
    left.next = right.next;
    right.id = kNone;
    if (left.next != kNone) symbols_[left.next].previous = at;
    offer(left.previous);
    offer(at);
  }

  const Subwords& subwords_;
  std::array<int, 256> byte_ids_{};
  std::string spaced_;
  std::vector<Symbol> symbols_;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates_;
};

}  // namespace

std::unique_ptr<Tokenizer> make_byte_pair_tokenizer(const Subwords& subwords) {
  return std::make_unique<BytePairTokenizer>(subwords);
}

}  // namespace mien
