#pragma once

#include <cstdint>
#include <ostream>
#include <span>
#include <vector>

#include "base/files.h"
#include "text/vocabulary.h"

namespace mien {

struct WordVectors {
  Vocabulary vocabulary;
  int dimension = 0;
  std::vector<float> values;  // [vocabulary.size(), dimension]; zero below Vocabulary::kFirstWord

  std::span<const float> operator[](int word) const {
    return std::span(values).subspan(std::size_t{1} * word * dimension, dimension);
  }
};

// Reads lines of a word and its numbers, with or without word2vec's first line of "count dimension".
// Of words that fold alike the first counts. With `only`, other words are skipped, which saves time and
// memory.
WordVectors read_word_vectors(const Path& path, const Vocabulary* only = nullptr);

void write_word_vectors(const WordVectors& vectors, std::ostream& out, bool word2vec_header = false);

struct GloveOptions {
  int dimension = 100;
  int window = 10;  // words on each side, within one text
  int epochs = 15;
  std::uint64_t seed = 1;
};

// GloVe (Pennington et al., 2014) on all cores, with the same result on any number of them. Gives
// [vocabulary_size, dimension], with zeros for words that the texts never put beside another.
std::vector<float> train_glove(std::span<const std::span<const int>> texts, int vocabulary_size,
                               const GloveOptions& options = {});

}  // namespace mien
