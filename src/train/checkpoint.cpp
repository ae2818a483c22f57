#include "train/checkpoint.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "nn/tensor_file.h"

namespace mien {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HistoryPoint, epoch, training_loss, training_accuracy, validation_loss,
                                   validation_accuracy, value, merit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunState, updates, seconds, history, recent_updates, recent_loss,
                                   recent_accuracy)

namespace {

constexpr const char* kVersionKey = "mien.checkpoint.version";
constexpr const char* kFingerprintKey = "mien.checkpoint.fingerprint";
constexpr const char* kStateKey = "mien.checkpoint";
constexpr const char* kVersion = "1";

}  // namespace

void Checkpoint::save(const RunState& state, Learner& learner) const {
  nn::TensorFileWriter file;
  file.set_metadata(kVersionKey, kVersion);
  file.set_metadata(kFingerprintKey, fingerprint_);
  file.set_metadata(kStateKey, nlohmann::json(state).dump());
  const auto add = [&](const std::string& prefix, const nn::FloatWeights& weights) {
    for (int index = 0; index < std::ssize(weights); ++index) {
      if (!weights[index].empty())
        file.add(prefix + parameters_[index].name, {weights[index].size()}, weights[index]);
    }
  };
  const OptimizerState optimizer = learner.optimizer_state();
  add("current.", learner.weights());
  add("best.", state.best_weights);
  add("first_moment.", optimizer.first_moments);
  add("second_moment.", optimizer.second_moments);
  file.save(path_);
}

RunState Checkpoint::load(Learner& learner) const {
  try {
    const nn::TensorFile file(path_);
    if (file.metadata(kVersionKey) != kVersion) throw Error("it is not a checkpoint that this Mien can read");
    if (file.metadata(kFingerprintKey) != fingerprint_)
      throw Error("it is from a run with other settings or data");
    const auto read = [&](const std::string& prefix, bool required) {
      nn::FloatWeights weights;
      for (const nn::ParameterSpec& spec : parameters_) {
        const bool wanted = required || file.contains(prefix + spec.name);
        weights.push_back(wanted ? file.floats(prefix + spec.name, spec.size()) : std::vector<float>());
      }
      return weights;
    };
    RunState state = nlohmann::json::parse(file.metadata(kStateKey));
    if (!state.history.empty()) state.best_weights = read("best.", true);
    learner.set_weights(read("current.", true));
    learner.set_optimizer_state({state.updates, read("first_moment.", false), read("second_moment.", false)});
    return state;
  } catch (const std::exception& error) {
    throw Error("cannot resume from {} ({}); --restart discards it", path_.string(), error.what());
  }
}

}  // namespace mien
