#pragma once

#include <optional>

#include "decode/search.h"

namespace mien {

// The search that a user's choices stand for. A seed or a temperature asks for drawn words, and a temperature
// of 0 for the likeliest.
inline SearchOptions search_options(std::optional<Strategy> strategy, std::optional<int> seed,
                                    std::optional<double> temperature) {
  SearchOptions search;
  search.strategy = strategy.value_or(temperature || seed ? Strategy::sample : search.strategy);
  if (seed) search.seed = *seed;
  if (temperature > 0) search.temperature = static_cast<float>(temperature.value_or(0));
  if (temperature == 0 && search.strategy == Strategy::sample) search.strategy = Strategy::greedy;
  return search;
}

}  // namespace mien
