#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "train/learner.h"

namespace mien {

// One point of the learning curves.
struct HistoryPoint {
  double epoch;
  double training_loss;
  double training_accuracy;
  double validation_loss;
  double validation_accuracy;
  double value;  // of the task's measure
  double merit;
};

// How far a run has got. With the learner's state it is all that the run needs to go on.
struct RunState {
  std::int64_t updates = 0;
  double seconds = 0;
  std::vector<HistoryPoint> history;
  nn::FloatWeights best_weights;  // empty before the first validation
  // Sums over the updates since the last validation.
  int recent_updates = 0;
  double recent_loss = 0;
  double recent_accuracy = 0;
};

// A safetensors file, so that it does not depend on libtorch's version.
class Checkpoint {
 public:
  // `fingerprint` stands for the settings and the data.
  Checkpoint(Path path, const nn::Parameters& parameters, std::string fingerprint)
      : path_(std::move(path)), parameters_(parameters), fingerprint_(std::move(fingerprint)) {}

  const Path& path() const { return path_; }
  // The learner's whole team makes these calls, and only its leader touches the file. Nothing in the file
  // depends on the team's size or the device.
  void save(const RunState& state, Learner& learner) const;
  // Gives every process the leader's weights: those of the file, or without one (or with `restart`) the
  // present ones. Throws when the file is damaged or belongs to another run.
  RunState resume(Learner& learner, bool restart) const;

 private:
  struct Contents;
  void write(const RunState& state, Learner& learner) const;
  Contents read() const;

  Path path_;
  const nn::Parameters& parameters_;
  std::string fingerprint_;
};

}  // namespace mien
