#pragma once

#include "text/subwords.h"

namespace mien {

// Each is defined in its algorithm's file.
std::unique_ptr<Tokenizer> make_byte_pair_tokenizer(const Subwords& subwords);
std::unique_ptr<Tokenizer> make_word_piece_tokenizer(const Subwords& subwords);
std::unique_ptr<Tokenizer> make_unigram_tokenizer(const Subwords& subwords);

}  // namespace mien
