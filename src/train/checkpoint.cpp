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

struct Checkpoint::Contents {
  std::string state;
  nn::FloatWeights current, best, first_moments, second_moments;
};

void Checkpoint::save(const RunState& state, Learner& learner) const {
  learner.team().lead([&] { write(state, learner); });
}

RunState Checkpoint::resume(Learner& learner, bool restart) const {
  const Team& team = learner.team();
  Contents contents;
  team.lead([&] {
    contents = !restart && std::filesystem::exists(path_)
                   ? read()
                   : Contents{nlohmann::json(RunState()).dump(), learner.weights()};
  });
  team.share(contents.state);
  for (nn::FloatWeights* weights :
       {&contents.current, &contents.best, &contents.first_moments, &contents.second_moments}) {
    weights->resize(parameters_.size());
    for (std::vector<float>& values : *weights) team.share(values);
  }
  RunState state = nlohmann::json::parse(contents.state);
  if (!state.history.empty()) state.best_weights = std::move(contents.best);
  learner.set_weights(contents.current);
  learner.set_optimizer_state(
      {state.updates, std::move(contents.first_moments), std::move(contents.second_moments)});
  return state;
}

void Checkpoint::write(const RunState& state, Learner& learner) const {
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

Checkpoint::Contents Checkpoint::read() const {
  try {
    const nn::TensorFile file(path_);
    if (file.metadata(kVersionKey) != kVersion) throw Error("it is not a checkpoint that this Mien can read");
    if (file.metadata(kFingerprintKey) != fingerprint_)
      throw Error("it is from a run with other settings or data");
    const auto all = [&](const std::string& prefix, bool required) {
      nn::FloatWeights weights;
      for (const nn::ParameterSpec& spec : parameters_) {
        const bool wanted = required || file.contains(prefix + spec.name);
        weights.push_back(wanted ? file.floats(prefix + spec.name, spec.size()) : std::vector<float>());
      }
      return weights;
    };
    const RunState state = nlohmann::json::parse(file.metadata(kStateKey));
    return {std::string(file.metadata(kStateKey)), all("current.", true),
            all("best.", !state.history.empty()), all("first_moment.", false), all("second_moment.", false)};
  } catch (const std::exception& error) {
    throw Error("cannot resume from {} ({}); --restart discards it", path_.string(), error.what());
  }
}

}  // namespace mien
