#pragma once

#include <span>
#include <vector>

#include "eval/bootstrap.h"

namespace mien {

// The tokens of one text, as numbers that are equal for equal tokens.
using TokenIds = std::vector<int>;

// Corpus BLEU from 0 to 100, with one reference a reply and sacreBLEU's "exp" smoothing; also with n-grams
// of at most one and two tokens.
Scorer bleu_scorer(std::span<const TokenIds> replies, std::span<const TokenIds> references);

// Distinct-n (Li et al., 2016): the different n-grams of all replies, as a share of all their n-grams.
Scorer distinct_scorer(std::span<const TokenIds> replies, int order);

}  // namespace mien
