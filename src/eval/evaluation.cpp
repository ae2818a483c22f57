#include "eval/evaluation.h"

#include <fmt/core.h>

namespace mien {

Evaluation::Evaluation(const TestSet& test)
    : task(test.task() == Task::classify ? "classify" : "reply"),
      data(test.name()),
      rows(test.rows().size()),
      left_out(test.left_out()) {}

void Evaluation::estimate_all(std::span<const std::vector<Scorer>> scorers, std::span<const int> groups,
                              const BootstrapOptions& options) {
  std::vector<std::vector<Estimate>> estimates = estimate(scorers, groups, options);
  for (std::size_t system = 0; system < systems.size(); ++system) {
    systems[system].estimates = std::move(estimates[system]);
  }
  if (options.resamples == 0) return;
  const int count = groups.back() + 1;
  const std::string_view unit = count == std::ssize(groups) ? "rows" : "dialogues";
  notes.push_back(
      count < BootstrapOptions::kFewestGroups
          ? fmt::format("Intervals and tests need at least {} {}.", BootstrapOptions::kFewestGroups, unit)
          : fmt::format("Intervals hold 95% of {} resamples of the {} {} (seed {}).", options.resamples,
                        count, unit, options.seed));
}

void Evaluation::remark(std::string_view subject, std::string_view remark) {
  if (!remark.empty()) notes.push_back(fmt::format("{} {}.", subject, remark));
}

}  // namespace mien
