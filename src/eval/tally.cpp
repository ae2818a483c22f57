#include "eval/tally.h"

namespace mien {

std::vector<double> Tally::totals(std::span<const int> times) const {
  std::vector<double> sums(counters_);
  std::size_t entry = 0;
  for (std::size_t row = 0; row < rows(); ++row) {
    const double weight = times.empty() ? 1 : times[row];
    for (; entry < row_ends_[row]; ++entry) sums[entries_[entry].counter] += weight * entries_[entry].amount;
  }
  return sums;
}

}  // namespace mien
