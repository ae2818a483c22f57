#include "eval/measures/mean.h"

#include "eval/tally.h"

namespace mien {

Scorer mean_scorer(Measure measure, std::span<const std::optional<double>> values) {
  enum { kSum, kCount, kCounters };
  Tally tally(kCounters);
  for (const std::optional<double>& value : values) {
    if (value) {
      tally.add(kSum, *value);
      tally.add(kCount);
    }
    tally.end_row();
  }
  return {{std::move(measure)}, [tally = std::move(tally)](std::span<const int> times) {
            const std::vector<double> totals = tally.totals(times);
            return std::vector{totals[kSum] / totals[kCount]};
          }};
}

}  // namespace mien
