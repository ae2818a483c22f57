#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/files.h"
#include "emotion/labels.h"
#include "text/vocabulary.h"

namespace mien {

struct LexiconWord {
  std::string word;  // folded
  float score;       // how strongly it marks its emotion; above zero
};

// For each label its words, strongest first. No word is in two lists, and neutral's list is empty.
using Lexicon = std::vector<std::vector<LexiconWord>>;

// A text as word ids, with its label, or -1 when it has none.
struct LexiconSample {
  std::span<const int> words;
  int label;
};

// DESG's semi-supervised lexicon: at most `size` words a label, grown from seed words and the samples.
// `seeds` is a file like assets/lexicon/seeds.toml, or empty for that one. docs/corpus-tools.md has the
// method.
Lexicon grow_lexicon(std::span<const LexiconSample> samples, const Vocabulary& vocabulary,
                     const LabelSet& labels, int size, const Path& seeds = {});

}  // namespace mien
