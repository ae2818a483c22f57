#pragma once

#include "race.h"

namespace mien::bench {

// Which fastText this program was built with. It is empty for none, and the other two then throw an Error.
std::string fasttext_build();

// Trains the job's one fastText model, without the training texts that recur in the other splits.
JsonObject train_fasttext(const Job& job);

// The model twice: from the raw text by way of Mien's word splitter, and from words that are split
// beforehand. Their facts hold its macro-F1. `texts` must outlive them.
std::vector<Contender> fasttext_contenders(const std::string& model, const Splits<Texts>& texts);

}  // namespace mien::bench
