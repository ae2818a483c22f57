// SentencePiece's unigram model, as XLM-R uses it: each word is cut into its most likely pieces. The text is
// first normalised by SentencePiece's default rule, nmt_nfkc.
#include <unicode/uchar.h>

#include <algorithm>

#include "text/subwords/tokenizers.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr double kUnknownPenalty = 10;                  // below the least likely piece
constexpr std::string_view kFullWidthTilde = "\uFF5E";  // the rule's one exception to NFKC

bool is_dropped(char32_t code_point) {
  return (code_point > 0 && code_point < ' ' && (code_point == '\v' || !u_isUWhiteSpace(code_point))) ||
         code_point == 0x7F || code_point == 0x8F || code_point == 0x9F;
}

bool is_space(char32_t code_point) {
  return u_isUWhiteSpace(code_point) || (code_point >= 0x200B && code_point <= 0x200F) ||
         code_point == 0x2581 || code_point == 0xFEFF || code_point == 0xFFFD;
}

void normalise(std::string_view text, std::string& out) {
  out.clear();
  for (std::size_t tilde = text.find(kFullWidthTilde); tilde != std::string_view::npos;
       tilde = text.find(kFullWidthTilde)) {
    append_normalised(text.substr(0, tilde), NormalForm::nfkc, out);
    out += kFullWidthTilde;
    text.remove_prefix(tilde + kFullWidthTilde.size());
  }
  append_normalised(text, NormalForm::nfkc, out);
}

class UnigramTokenizer final : public Tokenizer {
 public:
  explicit UnigramTokenizer(const Subwords& subwords)
      : subwords_(subwords),
        spec_(subwords.spec()),
        unknown_score_(std::ranges::min(spec_.scores) - kUnknownPenalty) {}

  void encode(std::string_view text, std::vector<int>& ids) override {
    normalise(text, normalised_);
    for (std::size_t offset = 0; offset < normalised_.size();) {
      const char32_t code_point = next_code_point(normalised_, offset);
      if (is_dropped(code_point)) continue;
      if (is_space(code_point)) {
        finish_word(ids);
      } else {
        append_code_point(code_point, word_);
      }
    }
    finish_word(ids);
  }

 private:
  // The best way to cut the word up to some byte, by its last piece.
  struct Cut {
    double score = 0;
    std::size_t begin = 0;
    int id = -1;
  };

  void finish_word(std::vector<int>& ids) {
    if (word_ == kWordStart) return;
    find_best_cuts();
    const std::size_t before = ids.size();
    for (std::size_t end = word_.size(); end > 0; end = cuts_[end].begin) {
      const int id = cuts_[end].id;
      const bool repeats_unknown = id == spec_.unknown && ids.size() > before && ids.back() == id;
      if (!repeats_unknown) ids.push_back(id);
    }
    std::reverse(ids.begin() + before, ids.end());
    word_ = kWordStart;
  }

  // Viterbi's algorithm.
  void find_best_cuts() {
    const std::string_view word = word_;
    cuts_.assign(word.size() + 1, {});
    for (std::size_t begin = 0; begin < word.size(); next_code_point(word, begin)) {
      std::size_t end = begin;
      next_code_point(word, end);
      if (!offer_piece(begin, end)) offer({cuts_[begin].score + unknown_score_, begin, spec_.unknown}, end);
      while (end < word.size() && end - begin < subwords_.longest_piece()) {
        next_code_point(word, end);
        offer_piece(begin, end);
      }
    }
  }

  bool offer_piece(std::size_t begin, std::size_t end) {
    const std::optional<int> id = subwords_.find(std::string_view(word_).substr(begin, end - begin));
    if (id) offer({cuts_[begin].score + spec_.scores[*id], begin, *id}, end);
    return id.has_value();
  }

  void offer(const Cut& cut, std::size_t end) {
    if (cuts_[end].id < 0 || cut.score > cuts_[end].score) cuts_[end] = cut;
  }

  const Subwords& subwords_;
  const SubwordSpec& spec_;
  double unknown_score_;
  std::string normalised_;
  std::string word_{kWordStart};
  std::vector<Cut> cuts_;
};

}  // namespace

std::unique_ptr<Tokenizer> make_unigram_tokenizer(const Subwords& subwords) {
  return std::make_unique<UnigramTokenizer>(subwords);
}

}  // namespace mien
