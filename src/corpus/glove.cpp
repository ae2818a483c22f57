#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "corpus/overlap.h"
#include "corpus/word_vectors.h"

namespace mien {
namespace {

constexpr float kLearningRate = 0.2F;
constexpr int kGroups = 8;  // words fall into so many groups; blocks that share none can train side by side

// How often `context` is near `word`, each time weighted by one over their distance.
struct Cell {
  int word;
  int context;
  float count;
};
using Block = std::vector<Cell>;

// Counts one word's row at a time from an index of its places, so that no table of all pairs is needed.
std::vector<Block> count_cooccurrences(std::span<const std::span<const int>> texts, int words, int window) {
  struct Place {
    std::uint32_t text;
    int position;
  };
  std::vector<std::vector<Place>> places(words);
  for (std::uint32_t text = 0; text < texts.size(); ++text) {
    for (int position = 0; position < std::ssize(texts[text]); ++position) {
      const int word = texts[text][position];
      if (word >= Vocabulary::kFirstWord) places[word].push_back({text, position});
    }
  }
  std::vector<Block> blocks(kGroups * kGroups);
  parallel_for(kGroups, [&](std::size_t group, int) {
    std::vector<double> row(words);
    std::vector<int> seen;
    for (int word = static_cast<int>(group); word < words; word += kGroups) {
      for (const auto [index, position] : places[word]) {
        const std::span<const int> text = texts[index];
        const int end = std::min(static_cast<int>(text.size()), position + window + 1);
        for (int near = std::max(0, position - window); near < end; ++near) {
          if (near == position || text[near] < Vocabulary::kFirstWord) continue;
          if (row[text[near]] == 0) seen.push_back(text[near]);
          row[text[near]] += 1.0 / std::abs(near - position);
        }
      }
      for (const int context : seen) {
        blocks[group * kGroups + context % kGroups].push_back(
            {word, context, static_cast<float>(row[context])});
        row[context] = 0;
      }
      seen.clear();
    }
  });
  return blocks;
}

// The vectors of words or of contexts, one a column, with AdaGrad's sums of squares.
struct Side {
  Side(int words, int dimension, std::uint64_t seed)
      : vectors(dimension, words),
        vector_squares(Eigen::ArrayXf::Ones(words)),
        biases(Eigen::ArrayXf::Zero(words)),
        bias_squares(Eigen::ArrayXf::Ones(words)) {
    for (Eigen::Index index = 0; index < vectors.size(); ++index) {
      vectors(index) = (static_cast<float>(combined_key(seed, index) >> 40) / (1 << 24) - 0.5F) / dimension;
    }
  }

  // One sum of squares serves a whole vector, which halves the memory traffic.
  void descend(int word, float error, const Eigen::Ref<const Eigen::VectorXf>& other) {
    vector_squares[word] += error * error * other.squaredNorm() / other.size();
    vectors.col(word) -= kLearningRate * error / std::sqrt(vector_squares[word]) * other;
    bias_squares[word] += error * error;
    biases[word] -= kLearningRate * error / std::sqrt(bias_squares[word]);
  }

  Eigen::MatrixXf vectors;
  Eigen::ArrayXf vector_squares;
  Eigen::ArrayXf biases;
  Eigen::ArrayXf bias_squares;
};

// Equations 8 and 9, with the cut-off of 10 that the authors use for small corpora.
void train_block(const Block& block, Side& words, Side& contexts) {
  Eigen::VectorXf before(words.vectors.rows());
  for (const auto [word, context, count] : block) {
    before = words.vectors.col(word);
    const float fitted =
        before.dot(contexts.vectors.col(context)) + words.biases[word] + contexts.biases[context];
    const float weight = count < 10 ? std::pow(count / 10, 0.75F) : 1;
    const float error = weight * (fitted - std::log(count));
    words.descend(word, error, contexts.vectors.col(context));
    contexts.descend(context, error, before);
  }
}

}  // namespace

std::vector<float> train_glove(std::span<const std::span<const int>> texts, int vocabulary_size,
                               const GloveOptions& options) {
  std::vector<Block> blocks = count_cooccurrences(texts, vocabulary_size, options.window);
  Eigen::VectorXf trained = Eigen::VectorXf::Zero(vocabulary_size);
  for (Block& block : blocks) {
    for (std::size_t cell = 0; cell < block.size(); ++cell) {
      trained[block[cell].word] = 1;
      std::swap(block[cell], block[combined_key(options.seed, cell) % (cell + 1)]);
    }
  }
  Side words(vocabulary_size, options.dimension, 2 * options.seed);
  Side contexts(vocabulary_size, options.dimension, 2 * options.seed + 1);
  for (int step = 0; step < options.epochs * kGroups; ++step) {
    parallel_for(kGroups, [&](std::size_t group, int) {
      train_block(blocks[group * kGroups + (group + step) % kGroups], words, contexts);
    });
  }
  std::vector<float> values(words.vectors.size());
  Eigen::Map<Eigen::MatrixXf>(values.data(), options.dimension, vocabulary_size) =
      (words.vectors + contexts.vectors) * trained.asDiagonal();
  return values;
}

}  // namespace mien
