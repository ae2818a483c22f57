#include "eval/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/parallel.h"

namespace mien {
namespace {

using Samples = std::vector<double>;  // one measure's value in each resample

std::vector<int> draw_rows(std::span<const int> groups, int seed, int resample) {
  std::seed_seq seeds{seed, resample};
  std::mt19937_64 random(seeds);
  std::vector<int> drawn(groups.back() + 1);
  // The standard's distributions differ between libraries; with 64 bits the remainder is as good.
  for (std::size_t draw = 0; draw < drawn.size(); ++draw) ++drawn[random() % drawn.size()];
  std::vector<int> times(groups.size());
  std::ranges::transform(groups, times.begin(), [&](int group) { return drawn[group]; });
  return times;
}

std::vector<double> score_all(const std::vector<Scorer>& scorers, std::span<const int> times) {
  std::vector<double> values;
  for (const Scorer& scorer : scorers) std::ranges::copy(scorer.score(times), std::back_inserter(values));
  return values;
}

Samples sorted_finite(Samples samples) {
  std::erase_if(samples, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(samples);
  return samples;
}

std::optional<Interval> middle_95(const Samples& sorted) {
  if (sorted.empty()) return std::nullopt;
  const auto quantile = [&](double share) {
    const double place = share * (sorted.size() - 1);
    return std::lerp(sorted[std::floor(place)], sorted[std::ceil(place)], place - std::floor(place));
  };
  return Interval{quantile(0.025), quantile(0.975)};
}

std::optional<Difference> paired_test(double value, Samples own, const Samples& first) {
  std::ranges::transform(own, first, own.begin(), std::minus());
  const Samples differences = sorted_finite(std::move(own));
  const std::optional<Interval> interval = middle_95(differences);
  if (!interval) return std::nullopt;
  const auto not_above = std::ranges::upper_bound(differences, 0.0) - differences.begin();
  const auto not_below = differences.end() - std::ranges::lower_bound(differences, 0.0);
  // The test set counts as one more resample, so that p is never 0.
  const double tail = (std::min(not_above, not_below) + 1.0) / (differences.size() + 1.0);
  return Difference{value, *interval, std::min(1.0, 2 * tail)};
}

}  // namespace

std::vector<std::vector<Estimate>> estimate(std::span<const std::vector<Scorer>> systems,
                                            std::span<const int> groups, const BootstrapOptions& options) {
  const bool enough = !groups.empty() && groups.back() + 1 >= BootstrapOptions::kFewestGroups;
  const int resamples = enough ? options.resamples : 0;
  std::vector<std::vector<Estimate>> estimates(systems.size());
  std::vector<std::vector<Samples>> samples(systems.size());
  for (std::size_t system = 0; system < systems.size(); ++system) {
    const std::vector<double> values = score_all(systems[system], {});
    for (const Scorer& scorer : systems[system]) {
      for (const Measure& measure : scorer.measures) {
        estimates[system].push_back({measure, values[estimates[system].size()]});
      }
    }
    samples[system].assign(values.size(), Samples(resamples));
  }

  parallel_for(resamples, [&](std::size_t resample, int) {
    const std::vector<int> times = draw_rows(groups, options.seed, resample);
    for (std::size_t system = 0; system < systems.size(); ++system) {
      const std::vector<double> values = score_all(systems[system], times);
      for (std::size_t index = 0; index < values.size(); ++index)
        samples[system][index][resample] = values[index];
    }
  });

  for (std::size_t system = 0; system < systems.size(); ++system) {
    for (std::size_t index = 0; index < estimates[system].size(); ++index) {
      Estimate& own = estimates[system][index];
      own.interval = middle_95(sorted_finite(samples[system][index]));
      for (std::size_t other = 0; system > 0 && other < estimates[0].size(); ++other) {
        const Estimate& first = estimates[0][other];
        if (!own.measure.compares_with(first.measure)) continue;
        own.from_first = paired_test(own.value - first.value, samples[system][index], samples[0][other]);
      }
    }
  }
  for (std::vector<Estimate>& system : estimates) {
    std::erase_if(system, [](const Estimate& one) { return !std::isfinite(one.value); });
  }
  return estimates;
}

}  // namespace mien
