#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/options.h"
#include "corpus/splits.h"
#include "train/learner.h"

namespace mien {

// One [[data]] entry. docs/training.md explains each setting.
struct SourceRecipe {
  enum class Use { splits, train, exclude };

  Path path;
  Path validation;
  Path test;
  ReadOptions reading;
  Use use = Use::splits;
  std::optional<SplitRatios> ratios;
  std::string labels;  // a label set that is coarser than the model's
  bool ignore_labels = false;
  bool second_speaker_only = false;
  bool emotional_only = false;
  bool teaches_choice = true;  // false where the replies' emotions were set, and not the speakers' own choice
  int limit = 0;
  int repeat = 1;
  std::string teacher;
  double augment = 0;
  Path letter_frames;
  double letters = 0;
  std::string credit;
};

struct Schedule {
  int epochs;
  int updates;  // stands in for `epochs`, unless it is 0
  int batch;
  double learning_rate;
  double warmup;  // share of the run
  bool decays;
  int validations;  // in each epoch
  int patience;     // validations without a gain; 0 for no early stop
  double minutes;   // 0 for no budget
  double checkpoint_seconds;
};

struct Recipe {
  Path output;
  std::uint64_t seed = 1;
  bool quantise = true;
  Schedule schedule{};
  LearnerSettings learner;
  std::vector<SourceRecipe> sources;
  std::string description;
  std::string licence = "not stated";
  // Read by the task, which knows what they may hold.
  Options model;
  Options vocabulary;
  Options task;
  double wait_seconds = 0;  // for another process
  // The settings that were given and that all processes of a run must share, by their full names.
  Options::Values common;
  std::string fingerprint;  // every setting that a checkpoint depends on
};

struct RecipeRequest {
  Path file;                           // empty for none
  Path data_folder;                    // empty for the recipe's own folder
  std::vector<SourceRecipe> sources;   // when there are any, they replace the recipe's
  std::vector<std::string> overrides;  // "training.epochs=3"
};

Recipe load_recipe(const RecipeRequest& request);

}  // namespace mien
