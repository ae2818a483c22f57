#pragma once

#include "train/labelled_texts.h"
#include "train/task.h"

namespace mien {

// True for `wmd` and `lexicon`.
bool has_fixed_features(const ModelSpec& spec);

// The model with all that its features are computed from: the lexicon, or the word vectors and seed texts.
// The examples' labels are the model's own.
Start start_features(Recipe& recipe, ModelSpec spec, const LabelledTexts& examples);

// Measures each example once and fits the linear layer. Returns a small stand-in for the training loop, which
// turns that fit's scores into probabilities, and which saves the whole model.
Start fit_features(Start features, const LabelledTexts& examples);

}  // namespace mien
