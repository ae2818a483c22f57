#include "race.h"

#include <ctime>

namespace mien::bench {

double cpu_seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

std::vector<JsonObject> race(const std::vector<Contender>& contenders, int rounds) {
  std::vector<std::vector<double>> first(contenders.size());
  std::vector<std::vector<double>> later(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      const Passes passes = contenders[index].start();
      passes.validation();
      first[index].push_back(cpu_seconds(passes.test));
      later[index].push_back(cpu_seconds(passes.test));
    }
  }
  std::vector<JsonObject> results;
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    JsonObject& result = results.emplace_back(contenders[index].facts);
    result.add("name", contenders[index].name).add("first", first[index]).add("later", later[index]);
  }
  return results;
}

}  // namespace mien::bench
