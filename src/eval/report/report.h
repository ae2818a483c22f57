#pragma once

#include <string>

#include "eval/evaluation.h"

namespace mien {

// `details` adds the rarer measures, and in text every confusion matrix.
std::string text_report(const Evaluation& evaluation, bool details);
// One page that needs no other file and no script.
std::string html_report(const Evaluation& evaluation, bool details);
// One line for each system, with everything.
std::string json_report(const Evaluation& evaluation);

}  // namespace mien
