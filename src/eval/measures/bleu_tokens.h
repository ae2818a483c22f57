#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mien {

// sacreBLEU's tokenisers of these names. `mteval_13a` parts ASCII punctuation from words, and `zh` also makes
// each Chinese character a token.
enum class BleuTokenizer { mteval_13a, zh };

std::vector<std::string> bleu_tokens(std::string_view text, BleuTokenizer tokenizer, bool lower_case);

}  // namespace mien
