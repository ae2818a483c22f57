#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "train/recipe.h"

namespace mien {

struct TrainOptions {
  bool restart = false;  // discards a checkpoint
  Path curves;           // an SVG file for the learning curves, if any
  // Called once the data is ready. It returns a flag that, once set, makes training save a checkpoint and
  // stop.
  std::function<const std::atomic<bool>&()> watch_interrupts;
  Place place;                                      // among several processes
  std::function<void(const std::string&)> on_loss;  // as in TeamSettings
};

// Trains and writes the recipe's model, with progress on standard error. Returns the test scores as text. Of
// several processes, only rank 0 does these things.
std::string train(Recipe recipe, const TrainOptions& options);

}  // namespace mien
