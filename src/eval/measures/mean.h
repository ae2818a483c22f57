#pragma once

#include <optional>
#include <span>

#include "eval/bootstrap.h"

namespace mien {

// The mean of one number a row. Rows without one do not count.
Scorer mean_scorer(Measure measure, std::span<const std::optional<double>> values);

}  // namespace mien
