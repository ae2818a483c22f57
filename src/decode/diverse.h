#pragma once

#include <span>
#include <vector>

#include "models/generator.h"

namespace mien {

struct Candidate {
  std::vector<int> words;
  float log_probability = 0;  // of the words and the end
  bool finished = false;      // false when the length limit cut it short
};

// DESG's section 3.5: the most likely different first words, each finished greedily. All candidates are
// decoded together, so each step reads the weights once. One search serves one thread, and reuses its memory.
class DiverseSearch {
 public:
  static constexpr int kMaxWords = 32;

  explicit DiverseSearch(const Generator& model);

  // At most `count` candidates, valid until the next call. None holds an unknown word or repeats itself.
  std::span<const Candidate> operator()(nn::Backend& backend, std::span<const int> post, int emotion,
                                        int count);

 private:
  // The most likely word that `candidate` may go on with.
  int best_next(const Candidate& candidate, std::span<const float> log_probabilities);

  int punctuated(int next, const Candidate& candidate, std::span<const float> log_probabilities) const;

  const Generator& model_;
  std::vector<int> stops_;
  std::vector<Candidate> candidates_;
  std::vector<int> first_words_;
  std::vector<float> allowed_;
};

}  // namespace mien
