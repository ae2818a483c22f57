#pragma once

#include "train/task.h"

namespace mien {

// Builds a classifier's vocabulary and starting weights: random, from word vectors, from a trained classifier
// (task.start_from) or from a pretrained encoder (task.pretrained). `spec` has its labels.
Start start_classifier(Recipe& recipe, ModelSpec spec, std::span<const std::string_view> texts);

}  // namespace mien
