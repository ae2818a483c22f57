#pragma once

#include <functional>
#include <memory>
#include <string>

#include "models/model.h"
#include "train/sources.h"
#include "train/token_store.h"

namespace mien {

struct BatchLoss {
  nn::Tensor loss;  // [1, 1]
  // Classifiers only: the examples that have a label, and those of them that came out right.
  int labelled = 0;
  int right = 0;
};

struct Validation {
  double loss = 0;
  double accuracy = 0;  // classifiers only
  std::string measure;  // the name of `value`
  double value = 0;
  std::vector<double> values_by_source;  // when there are several
  double merit = 0;                      // the higher the better: it chooses the weights to keep
};

// A model before training.
struct Start {
  std::unique_ptr<Model> model;
  nn::FloatWeights weights;
  // Set when `model` stands in for a larger one, which this saves with the trained weights.
  std::function<void(const ModelSpec&, const nn::FloatWeights&, const Path&)> save;
};

// A model with its data and its loss: all that the training loop needs to know.
class Task {
 public:
  virtual ~Task() = default;

  virtual const Start& start() const = 0;
  // The examples of one epoch. One may be listed several times.
  virtual const std::vector<int>& epoch() const = 0;
  // Examples of like length share a batch.
  virtual int length(int example) const = 0;
  virtual std::size_t data_hash() const = 0;

  // The part of a batch's loss that is due to `share`, so that the parts add up whatever their sizes.
  virtual BatchLoss loss(Learner& learner, Batch share, int batch_size, std::uint64_t seed) = 0;
  // The learner's whole team makes the next three calls together.
  virtual Validation validate(Learner& learner) = 0;
  // The spec to save, with whatever the task chooses once the learner has the best weights.
  virtual ModelSpec finish(Learner& learner) = 0;
  // The saved model's scores on the test data, as text; empty without test data. Only the leader has the
  // file.
  virtual std::string test(const Path& model_file, Learner& learner) = 0;
};

// `spec` has its architecture and options. Both take their settings from `recipe`.
std::unique_ptr<Task> make_classification_task(Recipe& recipe, ModelSpec spec, std::vector<Source> sources,
                                               const Team& team);
std::unique_ptr<Task> make_generation_task(Recipe& recipe, ModelSpec spec, const std::vector<Source>& sources,
                                           const Team& team);

}  // namespace mien
