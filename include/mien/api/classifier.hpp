// Include <mien/mien.hpp>, which states the rules for threads and errors.
#pragma once

#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mien/export.h"

namespace mien::api {

struct ClassifierOptions {
  std::string model;     // a shipped model's name, or a file; empty for the shipped classifier
  std::string labels;    // goemotions, ekman, ren, desg, actions or a file; empty for the model's own
  std::string language;  // "en" or "zh"; empty to detect it in each text
};

struct Affect {
  float intensity = 0;  // 0 (none) to 1 (strong)
  float valence = 0;    // -1 (unpleasant) to 1 (pleasant)
  float arousal = 0;    // -1 (listless) to 1 (agitated)
};

struct Classification {
  std::string label;             // the one with the highest score
  int index = 0;                 // its place in Classifier::labels()
  float score = 0;               // and its score
  std::vector<float> scores;     // one for each label, from 0 to 1
  std::vector<int> present;      // the places of all labels that reach their threshold
  std::optional<Affect> affect;  // empty for a model whose labels are not emotions
  const char* language = "en";   // "en", "zh" or "und"; a literal
  bool supported = true;  // false for a language that the model does not know; the label is then neutral
};

struct DrivingWord {
  std::string word;  // as it is written
  float weight = 0;  // how far the label's score falls without it
};

// Text to emotion scores. Calls from several threads run side by side, and a copy costs next to nothing.
class MIEN_API Classifier {
 public:
  explicit Classifier(const ClassifierOptions& options = {});

  // A text without words is neutral. Throws on invalid UTF-8 and on more than 16 MiB.
  Classification classify(std::string_view text) const;
  // The same into `result`, whose memory is reused.
  void classify(std::string_view text, Classification& result) const;

  // The results in order, on up to `threads` threads; 0 for one a core. An error names the text's index.
  std::vector<Classification> classify_all(const std::vector<std::string_view>& texts, int threads = 1) const;
  template <class Texts>
  std::vector<Classification> classify_all(const Texts& texts, int threads = 1) const {
    return classify_all(std::vector<std::string_view>(std::begin(texts), std::end(texts)), threads);
  }

  // Up to five words that raise the text's label most, strongest first.
  std::vector<DrivingWord> driving_words(std::string_view text) const;

  const std::vector<std::string>& labels() const;
  // True when a text can have several labels, so that scores do not sum to one.
  bool multi_label() const;

 private:
  struct MIEN_HIDDEN State;
  std::shared_ptr<State> state_;
};

}  // namespace mien::api
