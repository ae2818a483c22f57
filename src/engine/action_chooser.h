#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emotion/labels.h"
#include "engine/classifier.h"
#include "engine/cue_finder.h"
#include "motion/action.h"

namespace mien {

struct ActionChoice {
  const Action* action = nullptr;  // lives as long as the chooser
  std::string emotion;             // what led to it, such as "grief" for the action "sadness"
  double intensity = 0;
  bool supported = true;  // false when the classifier does not know the sentence's language
};

// The emotional trigger: finds the action for a sentence or for an emotion's name.
class ActionChooser {
 public:
  // `emotion_map` is a label set file whose labels are actions, or empty. It goes before the built-in map.
  ActionChooser(std::vector<Action> actions, const std::string& emotion_map, ClassifierOptions classifier);

  bool has_action(std::string_view emotion) const { return find(emotion).has_value(); }
  // Takes an action's name, any emotion that counts as one, or a synonym. Throws an Error on any other.
  ActionChoice for_emotion(std::string_view emotion) const;
  // By cue words, or else by the classifier, with an intensity that follows its score.
  ActionChoice for_sentence(std::string_view sentence);
  // The same for a stage direction, but empty unless it clearly shows an emotion.
  std::optional<ActionChoice> for_direction(std::string_view direction);

  // Loads the classifier now, and not when the first sentence needs it. Returns its labels that have no
  // action and so count as neutral; throws an Error when that is all of them.
  std::vector<std::string> load_classifier();

 private:
  struct Trigger {
    Classifier classifier;
    LabelMap to_actions;
    std::vector<std::string> unmapped;
  };
  std::optional<int> find(std::string_view emotion) const;
  Trigger& trigger();

  std::vector<Action> actions_;
  LabelSet action_names_;
  std::vector<LabelSet> maps_;  // the user's, the actions' own names, then the built-in one
  CueFinder cues_;
  ClassifierOptions classifier_options_;
  std::optional<Trigger> trigger_;
  std::vector<float> scores_;
};

}  // namespace mien
