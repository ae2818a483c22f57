#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/driving_words.h"

namespace mien {

// Writes one classifier's results as JSON. It is written by hand because a JSON library would take several
// times as long as the classifying does. Threads may share one.
class ClassificationJson {
 public:
  explicit ClassificationJson(const LabelSet& labels);

  // Appends one object, without a line feed. `text` and `id` are valid UTF-8; an empty id is left out.
  void append(std::string_view text, std::string_view id, const Classification& result,
              const Classifier& classifier, const std::optional<std::vector<DrivingWord>>& words,
              std::string& out) const;

 private:
  std::vector<std::string> quoted_labels_;
};

// Appends a score from 0 to 1 with 1 to 9 decimals.
void append_score(float score, int decimals, std::string& out);

}  // namespace mien
