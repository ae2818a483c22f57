#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "nn/backend.h"
#include "train/team.h"

namespace mien {

struct LearnerSettings {
  bool sgd = false;       // in place of AdamW
  bool bfloat16 = false;  // computes in it; the weights stay float
  int threads = 0;        // 0 for all cores
  double weight_decay = 0;
  double clip = 1;             // the gradient's largest norm
  double embedding_rate = 1;   // multiplies the word embeddings' learning rate; 0 freezes them
  double output_rate = 1;      // multiplies that of a classifier's last layer
  std::string device = "cpu";  // as libtorch names it
};

// AdamW's memory of each parameter. A frozen one has no moments, and with SGD none has.
struct OptimizerState {
  std::int64_t updates = 0;
  nn::FloatWeights first_moments;
  nn::FloatWeights second_moments;
};

// What is known of each text's labels, in terms of groups of the model's labels. A group holds when any of
// its labels does, so a coarse label constrains fine outputs without naming one of them.
struct GroupTargets {
  int groups;
  std::span<const float> membership;  // [labels, groups], 0 or 1
  std::span<const float> holds;       // [texts, groups]: the weight of log P(group)
  std::span<const float> fails;       // [texts, groups]: the weight of log(1 - P(group)); multi-label only
};

// A model's weights on libtorch, with the losses and the optimiser. This header keeps libtorch's own out of
// the rest of the trainer.
class Learner {
 public:
  virtual ~Learner() = default;

  virtual nn::Backend& backend() = 0;
  virtual const Team& team() const = 0;
  // Both reset the back end. Gradients and dropout are on after the first, and off after the second.
  virtual void begin_update(std::uint64_t seed) = 0;
  virtual void begin_inference() = 0;

  // Each loss is a [1, 1] sum over the rows, times `weight`.
  virtual nn::Tensor group_loss(nn::Tensor logits, bool multi_label, const GroupTargets& targets,
                                float weight) = 0;
  virtual nn::Tensor cross_entropy(nn::Tensor logits, nn::Integers targets, float weight) = 0;
  virtual nn::Tensor negative_log_likelihood(nn::Tensor log_probabilities, nn::Integers targets,
                                             float weight) = 0;
  virtual nn::Tensor norm(nn::Tensor rows, float weight) = 0;
  // Steps along the sum of the team's gradients. `loss` is empty in a process that had no examples.
  virtual void update(nn::Tensor loss, double learning_rate) = 0;

  virtual nn::FloatWeights weights() const = 0;
  virtual void set_weights(const nn::FloatWeights& weights) = 0;
  virtual OptimizerState optimizer_state() = 0;
  virtual void set_optimizer_state(const OptimizerState& state) = 0;
};

std::unique_ptr<Learner> make_learner(const nn::Parameters& parameters, const nn::FloatWeights& weights,
                                      const LearnerSettings& settings, const Team& team = {});

// Makes it this thread's GPU. Throws when it is missing, or libtorch was built without CUDA.
void open_gpu(int index);

// The centred rows of [rows, cols] along their `count` main directions, as [rows, count].
std::vector<float> principal_components(std::span<const float> values, int cols, int count);

}  // namespace mien
