#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/classifier.h"

namespace mien {

struct DrivingWord {
  std::string word;  // as it is written
  float weight;      // how far the label's score falls without it
  // Its place in the text, in code points.
  std::size_t start = 0;
  std::size_t end = 0;
};

// The words that raise a text's label most, strongest first. It leaves out each word in turn and classifies
// again, so it works with any model. In a long text it looks at the passage that scores highest.
std::vector<DrivingWord> driving_words(Classifier& classifier, std::string_view text);

}  // namespace mien
