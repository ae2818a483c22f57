#pragma once

#include <span>
#include <vector>

#include "models/transport_simplex.h"

namespace mien {

// Exact Word Mover's Distances (Kusner et al., 2015) from a text to each of many seed texts: the least cost
// of moving one normalised bag of words onto the other, at the Euclidean distance between word vectors. Texts
// are word ids. Threads may share one WordMover.
class WordMover {
 public:
  static constexpr int kMaxDistinctWords = kMaxTransportSide;  // in one text
  static constexpr std::size_t kMaxWords = 1 << 24;

  // `vectors` is [words, dimension], and must outlive this. Throws an Error on a seed as distances() does on
  // a text.
  WordMover(std::span<const float> vectors, int dimension, std::span<const std::vector<int>> seeds);

  // One distance for each seed. Throws an Error on a text that is empty, too long, or has a word without
  // vector.
  std::vector<double> distances(std::span<const int> text) const;

 private:
  Bag bag_of(std::span<const int> text) const;
  std::vector<float> vectors_of(std::span<const int> words) const;

  std::span<const float> vectors_;
  int dimension_;
  std::vector<float> seed_vectors_;  // of the distinct words of all seeds, so each is measured once a text
  std::vector<Bag> seeds_;           // their words are rows of seed_vectors_
};

}  // namespace mien
