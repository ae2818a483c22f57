#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mien {

struct Measure {
  enum class Better { higher, lower, neither };

  std::string key;  // in JSON
  std::string title;
  Better better = Better::higher;
  int decimals = 3;
  bool detail = false;    // tables show it only on request
  std::size_t scale = 0;  // two systems' values can be compared only when this is equal

  bool compares_with(const Measure& other) const { return key == other.key && scale == other.scale; }
};

// Some measures of one system.
struct Scorer {
  std::vector<Measure> measures;
  // A value for each measure, when each test row counts `times[row]` times; without `times`, once.
  // NaN stands for undefined. It is called from several threads.
  std::function<std::vector<double>(std::span<const int> times)> score;
};

// Holds 95% of the resampled values.
struct Interval {
  double low = 0, high = 0;
};

// A system's value minus the first system's, on the same resamples.
struct Difference {
  double value = 0;
  Interval interval;
  double p = 1;  // two-sided
};

struct Estimate {
  Measure measure;
  double value = 0;
  std::optional<Interval> interval;
  std::optional<Difference> from_first;
};

struct BootstrapOptions {
  // With fewer, resamples say little about new data, and there are no intervals or tests.
  static constexpr int kFewestGroups = 10;

  int resamples = 1000;  // 0 for no intervals or tests
  int seed = 1;
};

// The defined measures of each system. `groups` numbers the rows' groups from 0, in rising order; a group,
// such as the turns of one dialogue, is drawn whole. The result does not depend on the number of cores.
std::vector<std::vector<Estimate>> estimate(std::span<const std::vector<Scorer>> systems,
                                            std::span<const int> groups, const BootstrapOptions& options);

}  // namespace mien
