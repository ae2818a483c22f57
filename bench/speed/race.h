#pragma once

#include <functional>
#include <string>
#include <vector>

#include "job.h"

namespace mien::bench {

// Goes once through each split's texts, one text at a time.
using Passes = Splits<std::function<void()>>;

struct Contender {
  std::string name;
  std::function<Passes()> start;  // called for each round, and not timed
  JsonObject facts;               // what else to report about it
};

// Of all the process's threads, so that neither a second thread nor a busy machine flatters a contender.
double cpu_seconds(const std::function<void()>& work);

// In each round, every contender in turn warms up on the validation split and is timed twice on the test
// split. Gives each one's facts, with its seconds for the `first` and the `later` pass of each round.
std::vector<JsonObject> race(const std::vector<Contender>& contenders, int rounds);

// Passes that call `work` on each item. `items` must outlive them.
template <class Items, class Work>
Passes passes_over(const Splits<Items>& items, const Work& work) {
  const auto over = [&](const Items& split) {
    return [&split, work] {
      for (const auto& item : split) work(item);
    };
  };
  return {over(items.validation), over(items.test)};
}

}  // namespace mien::bench
