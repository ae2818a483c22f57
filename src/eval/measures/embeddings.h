#pragma once

#include <span>
#include <vector>

#include "corpus/word_vectors.h"
#include "eval/bootstrap.h"
#include "eval/measures/ngrams.h"

namespace mien {

// Embedding Average, Greedy and Extrema (Liu et al., 2016). Tokens are ids in `words`, and those without a
// vector are passed over. A reply that has none scores 0; a row whose reference has none does not count.
std::vector<Scorer> embedding_scorers(std::span<const TokenIds> replies, std::span<const TokenIds> references,
                                      const Vocabulary& words, const WordVectors& vectors);

}  // namespace mien
