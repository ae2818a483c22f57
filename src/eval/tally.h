#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace mien {

// What each test row adds to a few counters. A measure is a function of the counters' totals, so resampling
// the rows only adds numbers up and never looks at a text again.
class Tally {
 public:
  explicit Tally(int counters = 0) : counters_(counters) {}

  void add(int counter, double amount = 1) { entries_.push_back({counter, amount}); }
  void end_row() { row_ends_.push_back(entries_.size()); }
  std::size_t rows() const { return row_ends_.size(); }

  // Each row counts `times[row]` times; without `times`, once.
  std::vector<double> totals(std::span<const int> times = {}) const;

 private:
  struct Entry {
    int counter;
    double amount;
  };
  int counters_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> row_ends_;
};

// 0 when there is nothing to divide by.
inline double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace mien
