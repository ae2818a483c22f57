// BERT's WordPiece: words end at spaces and punctuation, and each is cut into the longest pieces that fit.
#include <unicode/uchar.h>

#include <algorithm>

#include "text/subwords/tokenizers.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr int kMaxWordCharacters = 100;  // BERT calls a longer word unknown

bool is_dropped(char32_t code_point) {
  if (code_point == '\t' || code_point == '\n' || code_point == '\r') return false;
  return code_point == U'\uFFFD' ||
         (U_GET_GC_MASK(code_point) & (U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK));
}

// BERT counts all of ASCII's signs, such as "$" and "+".
bool is_punctuation(char32_t code_point) {
  return u_ispunct(code_point) || (code_point < 0x80 && !u_isalnum(code_point));
}

// The blocks that BERT was trained with, which are not quite Unicode's ideographs.
bool is_chinese(char32_t code_point) {
  constexpr std::pair<char32_t, char32_t> kBlocks[] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},
                                                       {0xF900, 0xFAFF},   {0x20000, 0x2A6DF},
                                                       {0x2A700, 0x2CEAF}, {0x2F800, 0x2FA1F}};
  return std::ranges::any_of(
      kBlocks, [&](const auto& block) { return code_point >= block.first && code_point <= block.second; });
}

class WordPieceTokenizer final : public Tokenizer {
 public:
  explicit WordPieceTokenizer(const Subwords& subwords) : subwords_(subwords), spec_(subwords.spec()) {}

  void encode(std::string_view text, std::vector<int>& ids) override {
    if (spec_.strip_accents) {
      decomposed_.clear();
      append_normalised(text, NormalForm::nfd, decomposed_);
      text = decomposed_;
    }
    for (std::size_t offset = 0; offset < text.size();) {
      const char32_t code_point = next_code_point(text, offset);
      if (is_dropped(code_point)) continue;
      if (spec_.strip_accents && u_charType(code_point) == U_NON_SPACING_MARK) continue;
      if (u_isUWhiteSpace(code_point)) {
        finish_word(ids);
        continue;
      }
      const bool alone = is_punctuation(code_point) || (spec_.split_chinese && is_chinese(code_point));
      if (alone) finish_word(ids);
      append_code_point(spec_.lowercase ? u_tolower(code_point) : code_point, word_);
      ++characters_;
      if (alone) finish_word(ids);
    }
    finish_word(ids);
  }

 private:
  void finish_word(std::vector<int>& ids) {
    const std::size_t before = ids.size();
    if (characters_ > kMaxWordCharacters || !cut_word(ids)) {
      ids.resize(before);
      ids.push_back(spec_.unknown);
    }
    word_.clear();
    characters_ = 0;
  }

  // False when a part of the word has no piece.
  bool cut_word(std::vector<int>& ids) {
    for (std::size_t begin = 0; begin < word_.size();) {
      const std::string_view prefix = begin == 0 ? "" : kContinuation;
      piece_.assign(prefix).append(word_, begin, subwords_.longest_piece());
      std::optional<int> id;
      while (piece_.size() > prefix.size() && !id) {
        id = subwords_.find(piece_);
        if (!id) piece_.pop_back();
      }
      if (!id) return false;
      ids.push_back(*id);
      begin += piece_.size() - prefix.size();
    }
    return true;
  }

  const Subwords& subwords_;
  const SubwordSpec& spec_;
  std::string decomposed_;
  std::string word_;
  int characters_ = 0;
  std::string piece_;
};

}  // namespace

std::unique_ptr<Tokenizer> make_word_piece_tokenizer(const Subwords& subwords) {
  return std::make_unique<WordPieceTokenizer>(subwords);
}

}  // namespace mien
