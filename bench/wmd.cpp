// The trigger paper's job, distances from a text to 1,800 seed texts, on one thread with Mien's solver and
// with LEMON's. Prints the job, the distances and the times as JSON, for wmd.py to repeat with POT.
#include <fmt/format.h>
#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <cmath>
#include <ctime>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "corpus/overlap.h"
#include "corpus/reader.h"
#include "corpus/word_ids.h"
#include "corpus/word_vectors.h"
#include "models/transport.h"

namespace mien {
namespace {

constexpr std::size_t kSeeds = 1800;
using Text = std::vector<int>;

template <class Work>
double cpu_seconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

std::map<int, int> counts_of(const Text& text) {
  std::map<int, int> counts;
  for (const int word : text) ++counts[word];
  return counts;
}

// A transport problem as a network. It serves LEMON as the map of both costs and supplies.
struct Network {
  using Graph = lemon::StaticDigraph;
  static constexpr double kScale = 1 << 24;

  Network(const Text& seed, const Text& text, const WordVectors& vectors)
      : mass(1.0 * seed.size() * text.size()) {
    const std::map<int, int> targets = counts_of(text);
    for (const auto& [word, count] : targets) supplies.push_back(-count * static_cast<int>(seed.size()));
    for (const auto& [word, count] : counts_of(seed)) {
      int column = 0;
      for (const auto& [target, unused] : targets) {
        double squares = 0;
        for (int axis = 0; axis < vectors.dimension; ++axis) {
          squares += std::pow(static_cast<double>(vectors[word][axis]) - vectors[target][axis], 2);
        }
        arcs.emplace_back(supplies.size(), column++);
        costs.push_back(std::lround(std::sqrt(squares) * kScale));
      }
      supplies.push_back(count * static_cast<int>(text.size()));
    }
  }

  long operator[](Graph::Arc arc) const { return costs[Graph::index(arc)]; }
  int operator[](Graph::Node node) const { return supplies[Graph::index(node)]; }

  double solve() const {
    Graph graph;
    graph.build(static_cast<int>(supplies.size()), arcs.begin(), arcs.end());
    lemon::NetworkSimplex<Graph, int, long> simplex(graph);
    simplex.costMap(*this).supplyMap(*this).run();
    return simplex.totalCost<double>() / kScale / mass;
  }

  double mass;
  std::vector<std::pair<int, int>> arcs;
  std::vector<long> costs;
  std::vector<int> supplies;
};

void run(const Path& path, std::size_t text_count) {
  WordIdCorpus corpus;
  for (const Record& record : read_corpus(path)) {
    for (const Turn& turn : record.turns) corpus.add(turn.text);
  }
  corpus.keep_frequent_words(1);
  const std::vector<std::span<const int>> all = corpus.texts();
  const GloveOptions glove{.epochs = 5};
  const WordVectors vectors{{}, glove.dimension, train_glove(all, corpus.vocabulary().size(), glove)};

  std::map<std::uint64_t, std::span<const int>> shuffled;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!all[index].empty()) shuffled[combined_key(1, index)] = all[index];
  }
  if (shuffled.size() < kSeeds + text_count) throw Error("the corpus needs {} texts", kSeeds + text_count);
  std::vector<Text> seeds;
  std::vector<Text> texts;
  for (const auto& [draw, words] : shuffled) {
    if (texts.size() < text_count)
      (seeds.size() < kSeeds ? seeds : texts).emplace_back(words.begin(), words.end());
  }

  const WordMover mover(vectors.values, vectors.dimension, seeds);
  nlohmann::json job = {
      {"dimension", vectors.dimension}, {"vectors", vectors.values}, {"seeds", seeds}, {"texts", texts}};
  double mien_seconds = 0;
  double lemon_seconds = 0;
  for (const Text& text : texts) {
    std::vector<double> distances;
    mien_seconds += cpu_seconds([&] { distances = mover.distances(text); });
    job["distances"]["Mien"].push_back(distances);

    std::vector<Network> networks;  // LEMON gets its costs ready-made, while Mien's time includes them
    networks.reserve(seeds.size());
    for (const Text& seed : seeds) networks.emplace_back(seed, text, vectors);
    lemon_seconds += cpu_seconds([&] {
      for (std::size_t seed = 0; seed < seeds.size(); ++seed) distances[seed] = networks[seed].solve();
    });
    job["distances"]["LEMON"].push_back(distances);
  }
  job["seconds"] = {{"Mien", mien_seconds}, {"LEMON", lemon_seconds}};
  fmt::print("{}\n", job.dump());
}

}  // namespace
}  // namespace mien

int main(int argc, char** argv) try {
  if (argc != 3) throw mien::Error("usage: bench_wmd CORPUS TEXTS; bench/wmd.py runs it");
  mien::run(argv[1], std::stoul(argv[2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
