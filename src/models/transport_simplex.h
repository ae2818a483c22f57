#pragma once

#include <span>
#include <vector>

namespace mien {

constexpr int kMaxTransportSide = 1024;

// From 1 to kMaxTransportSide different words, and how often each occurs.
struct Bag {
  std::vector<int> words;
  std::vector<int> counts;
  int total = 0;
};

// The least cost of moving each source onto the target, each scaled to a mass of one. A source's words are
// rows of `source_vectors`; `target_vectors` has one row for each of the target's words, in order.
std::vector<double> transport_costs(std::span<const Bag> sources, std::span<const float> source_vectors,
                                    const Bag& target, std::span<const float> target_vectors, int dimension);

}  // namespace mien
