#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "models/model_file.h"
#include "train/learner.h"
#include "train/token_store.h"

namespace mien {

// Scores, as [texts, labels]. The learner's team shares the work. `progress` is told the share that is done.
std::vector<float> predict(const ClassifierModel& model, Learner& learner, const TokenStore& texts,
                           const std::function<void(double)>& progress = {});

// A trained classifier's scores for each text, as [texts, labels]. They are kept in a file beside the
// teacher, since they cost far more than training a student does, and only new texts are scored. Only the
// leader uses the file.
std::vector<float> teacher_scores(const LoadedModel& teacher, std::span<const std::string_view> texts,
                                  const LearnerSettings& settings, const Team& team);

}  // namespace mien
