#include "eval/measures/embeddings.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/parallel.h"
#include "eval/measures/mean.h"
#include "eval/tally.h"

namespace mien {
namespace {

using Vector = std::span<const float>;

// Greedy matching compares every word with every other.
constexpr std::size_t kMaxWords = 2000;

double dot(Vector first, Vector second) {
  return std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0, std::plus(),
                               std::multiplies<double>());
}

double cosine(Vector first, Vector second) {
  return ratio(dot(first, second), std::sqrt(dot(first, first) * dot(second, second)));
}

struct EmbeddedText {
  std::vector<Vector> words;
  std::vector<double> norms;
  std::vector<float> sum;
  std::vector<float> extrema;  // in each dimension, the value farthest from zero; of two, the positive
};

EmbeddedText embed(const TokenIds& tokens, const Vocabulary& words, const WordVectors& vectors) {
  if (tokens.size() > kMaxWords) {
    throw Error("a reply has {} words; the embedding measures take at most {}", tokens.size(), kMaxWords);
  }
  EmbeddedText text{.sum = std::vector<float>(vectors.dimension),
                    .extrema = std::vector<float>(vectors.dimension)};
  for (const int token : tokens) {
    const Vector word = vectors[vectors.vocabulary.find(words.folded_word(token))];
    const double norm = std::sqrt(dot(word, word));
    if (norm == 0) continue;
    text.words.push_back(word);
    text.norms.push_back(norm);
    for (int axis = 0; axis < vectors.dimension; ++axis) {
      text.sum[axis] += word[axis];
      float& extreme = text.extrema[axis];
      extreme = std::ranges::max(extreme, word[axis], {},
                                 [](float value) { return std::pair(std::abs(value), value); });
    }
  }
  return text;
}

// Each word's cosine with its nearest in the other text, averaged in both directions.
double greedy_match(const EmbeddedText& first, const EmbeddedText& second) {
  if (first.words.empty()) return 0;
  std::vector<double> from_first(first.words.size(), -1), from_second(second.words.size(), -1);
  for (std::size_t one = 0; one < first.words.size(); ++one) {
    for (std::size_t other = 0; other < second.words.size(); ++other) {
      const double similarity =
          dot(first.words[one], second.words[other]) / (first.norms[one] * second.norms[other]);
      from_first[one] = std::max(from_first[one], similarity);
      from_second[other] = std::max(from_second[other], similarity);
    }
  }
  const auto mean = [](const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end()) / values.size();
  };
  return std::midpoint(mean(from_first), mean(from_second));
}

}  // namespace

std::vector<Scorer> embedding_scorers(std::span<const TokenIds> replies, std::span<const TokenIds> references,
                                      const Vocabulary& words, const WordVectors& vectors) {
  std::vector<std::optional<double>> average(replies.size()), greedy(replies.size()), extrema(replies.size());
  parallel_for(replies.size(), [&](std::size_t row, int) {
    const EmbeddedText reply = embed(replies[row], words, vectors);
    const EmbeddedText reference = embed(references[row], words, vectors);
    if (reference.words.empty()) return;
    average[row] = cosine(reply.sum, reference.sum);
    greedy[row] = greedy_match(reply, reference);
    extrema[row] = cosine(reply.extrema, reference.extrema);
  });
  return {mean_scorer({"embedding_average", "Embedding Average"}, average),
          mean_scorer({"embedding_greedy", "Embedding Greedy"}, greedy),
          mean_scorer({"embedding_extrema", "Embedding Extrema"}, extrema)};
}

}  // namespace mien
