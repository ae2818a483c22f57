#include <ATen/Parallel.h>
#include <torch/types.h>
// In libtorch 1.13, clip_grad.h needs types.h first.
#include <torch/nn/utils/clip_grad.h>
#include <torch/optim/adamw.h>
#include <torch/optim/sgd.h>
#include <torch/utils.h>
#include <torch/version.h>

#include <sstream>

#include "train/learner.h"
#include "train/torch/failure.h"
#include "train/torch/torch_backend.h"

namespace mien {
namespace {

using nn::Tensor;
using torch::optim::AdamW;
using torch::optim::AdamWOptions;
using torch::optim::AdamWParamState;

const at::Tensor& unwrap(Tensor x) { return TorchBackend::unwrap(x); }

std::vector<float> to_vector(const at::Tensor& tensor) {
  const at::Tensor values = tensor.detach().cpu().contiguous();
  return {values.data_ptr<float>(), values.data_ptr<float>() + values.numel()};
}

// Optimisers key their state by a parameter's address: as text before libtorch 2.1, as a pointer since.
template <class States>
auto key_of(const at::Tensor& parameter) {
  if constexpr (std::is_pointer_v<typename States::key_type>) {
    return parameter.unsafeGetTensorImpl();
  } else {
    return (std::ostringstream() << parameter.unsafeGetTensorImpl()).str();
  }
}

template <class States>
auto& state_of(States& states, const at::Tensor& parameter) {
  return states[key_of<States>(parameter)];
}

// Null for a parameter that has had no gradient yet.
template <class States>
auto* existing_state(States& states, const at::Tensor& parameter) {
  const auto found = states.find(key_of<States>(parameter));
  return found == states.end() ? nullptr : found->second.get();
}

class TorchLearner final : public Learner {
 public:
  TorchLearner(const nn::Parameters& parameters, const nn::FloatWeights& weights,
               const LearnerSettings& settings, Team team)
      : settings_(settings),
        team_(std::move(team)),
        backend_(parameters, weights, settings.device, settings.bfloat16 ? at::kBFloat16 : at::kFloat),
        tensors_(backend_.weights()) {
    if (settings.threads > 0) at::set_num_threads(settings.threads);
    std::vector<torch::optim::OptimizerParamGroup> groups;
    for (int index = 0; index < parameters.size(); ++index) {
      const nn::ParameterSpec& spec = parameters[index];
      const bool words = spec.name == "embedding";
      rates_.push_back(words                              ? settings.embedding_rate
                       : spec.name.starts_with("output.") ? settings.output_rate
                                                          : 1);
      tensors_[index].set_requires_grad(rates_.back() > 0);
      // Decay would erase the embeddings of rare words, and has no use on biases.
      const double decay = words || spec.rows == 1 ? 0 : settings.weight_decay;
      groups.emplace_back(std::vector{tensors_[index]});
      if (!settings.sgd)
        groups.back().set_options(std::make_unique<AdamWOptions>(AdamWOptions().weight_decay(decay)));
    }
    if (settings.sgd) {
      optimizer_ = std::make_unique<torch::optim::SGD>(groups, torch::optim::SGDOptions(1));
    } else {
      optimizer_ = std::make_unique<AdamW>(groups);
    }
  }

  nn::Backend& backend() override { return backend_; }
  const Team& team() const override { return team_; }

  void begin_update(std::uint64_t seed) override {
    backend_.reset();
    torch::manual_seed(seed);
    c10::GradMode::set_enabled(true);
  }

  void begin_inference() override {
    backend_.reset();
    c10::GradMode::set_enabled(false);
  }

  Tensor group_loss(Tensor logits, bool multi_label, const GroupTargets& targets, float weight) override {
    constexpr double kTiny = 1e-30;
    const at::Tensor values = unwrap(logits).to(at::kFloat);
    const at::Tensor membership = backend_.floats(targets.membership, logits.cols, targets.groups);
    const at::Tensor holds = backend_.floats(targets.holds, logits.rows, targets.groups);
    if (!multi_label) return total(holds * (values.softmax(1).mm(membership) + kTiny).log(), -weight);
    const at::Tensor log_fails = at::log_sigmoid(-values).mm(membership);
    const at::Tensor log_holds = (kTiny - log_fails.expm1()).log();
    return total(holds * log_holds + shaped_like(holds, targets.fails) * log_fails, -weight);
  }

  Tensor cross_entropy(Tensor logits, nn::Integers targets, float weight) override {
    return negative_log_likelihood(backend_.wrap(unwrap(logits).to(at::kFloat).log_softmax(1)), targets,
                                   weight);
  }

  Tensor negative_log_likelihood(Tensor log_probabilities, nn::Integers targets, float weight) override {
    return total(unwrap(log_probabilities).gather(1, backend_.indices(targets).unsqueeze(1)), -weight);
  }

  Tensor norm(Tensor rows, float weight) override {
    // The constant keeps the gradient finite at zero, which is where this loss drives its input.
    return total((unwrap(rows).to(at::kFloat).square().sum(1) + 1e-12).sqrt(), weight);
  }

  void update(Tensor loss, double learning_rate) override {
    if (loss) unwrap(loss).backward();
    if (team_.size() > 1) sum_gradients();
    torch::nn::utils::clip_grad_norm_(tensors_, settings_.clip);
    for (std::size_t index = 0; index < rates_.size(); ++index) {
      optimizer_->param_groups()[index].options().set_lr(learning_rate * rates_[index]);
    }
    optimizer_->step();
    for (at::Tensor& tensor : tensors_) tensor.mutable_grad().reset();
    ++updates_;
  }

  nn::FloatWeights weights() const override {
    nn::FloatWeights weights(tensors_.size());
    std::transform(tensors_.begin(), tensors_.end(), weights.begin(), to_vector);
    return weights;
  }

  void set_weights(const nn::FloatWeights& weights) override {
    for (std::size_t index = 0; index < tensors_.size(); ++index) {
      tensors_[index].detach().copy_(shaped_like(tensors_[index], weights[index]));
    }
  }

  OptimizerState optimizer_state() override {
    OptimizerState saved{updates_};
    for (const at::Tensor& tensor : tensors_) {
      const auto* state = settings_.sgd
                              ? nullptr
                              : static_cast<AdamWParamState*>(existing_state(optimizer_->state(), tensor));
      saved.first_moments.push_back(state ? to_vector(state->exp_avg()) : std::vector<float>());
      saved.second_moments.push_back(state ? to_vector(state->exp_avg_sq()) : std::vector<float>());
    }
    return saved;
  }

  void set_optimizer_state(const OptimizerState& saved) override {
    updates_ = saved.updates;
    for (std::size_t index = 0; index < tensors_.size(); ++index) {
      if (saved.first_moments[index].empty()) continue;
      auto state = std::make_unique<AdamWParamState>();
      state->step(saved.updates);
      state->exp_avg(shaped_like(tensors_[index], saved.first_moments[index]));
      state->exp_avg_sq(shaped_like(tensors_[index], saved.second_moments[index]));
      state_of(optimizer_->state(), tensors_[index]) = std::move(state);
    }
  }

 private:
  at::Tensor shaped_like(const at::Tensor& tensor, std::span<const float> values) const {
    return backend_.floats(values, tensor.size(0), tensor.size(1));
  }

  // All in one exchange. A weight that no process has used keeps no gradient, so that the optimiser leaves it
  // alone as it does in a single process.
  void sum_gradients() {
    std::vector<int> users(tensors_.size());
    std::transform(tensors_.begin(), tensors_.end(), users.begin(),
                   [](const at::Tensor& own) { return own.grad().defined(); });
    team_.sum(users);
    std::vector<at::Tensor> used;
    std::vector<at::Tensor> gradients;
    for (std::size_t index = 0; index < tensors_.size(); ++index) {
      if (users[index] == 0) continue;
      const at::Tensor& tensor = used.emplace_back(tensors_[index]);
      gradients.push_back((tensor.grad().defined() ? tensor.grad() : at::zeros_like(tensor)).flatten());
    }
    at::Tensor all = at::cat(gradients);
    team_.sum(all);
    std::int64_t start = 0;
    for (at::Tensor& tensor : used) {
      tensor.mutable_grad() = all.narrow(0, start, tensor.numel()).view(tensor.sizes());
      start += tensor.numel();
    }
  }

  Tensor total(const at::Tensor& terms, float weight) {
    return backend_.wrap((terms.sum() * weight).view({1, 1}));
  }

  LearnerSettings settings_;
  Team team_;
  TorchBackend backend_;
  std::vector<at::Tensor> tensors_;
  std::vector<double> rates_;
  std::unique_ptr<torch::optim::Optimizer> optimizer_;
  std::int64_t updates_ = 0;
};

}  // namespace

std::unique_ptr<Learner> make_learner(const nn::Parameters& parameters, const nn::FloatWeights& weights,
                                      const LearnerSettings& settings, const Team& team) {
  return std::make_unique<TorchLearner>(parameters, weights, settings, team);
}

void open_gpu(int index) {
  if (!c10::impl::hasDeviceGuardImpl(at::kCUDA)) {
    throw Failure("cannot train on a GPU: this trainer's libtorch " TORCH_VERSION
                  " was built without CUDA; docs/training.md says how to build with one that has it");
  }
  const c10::impl::DeviceGuardImplInterface& cuda = *c10::impl::getDeviceGuardImpl(at::kCUDA);
  const int count = static_cast<unsigned char>(cuda.deviceCount());
  if (count == 0) {
    throw Failure(
        "cannot train on a GPU: libtorch has CUDA, but finds no GPU; check nvidia-smi and "
        "CUDA_VISIBLE_DEVICES");
  }
  if (index >= count)
    throw Failure("cannot train on cuda:", index, ": this machine's last GPU is cuda:", count - 1);
  cuda.setDevice({at::kCUDA, static_cast<c10::DeviceIndex>(index)});
}

std::vector<float> principal_components(std::span<const float> values, int cols, int count) {
  at::Tensor rows = at::tensor(at::ArrayRef(values.data(), values.size())).view({-1, cols});
  rows = rows - rows.mean(0);
  const at::Tensor directions =
      std::get<1>(at::linalg_eigh(rows.t().mm(rows).to(at::kDouble)));  // weakest first
  return to_vector(rows.mm(directions.flip(1).narrow(1, 0, count).to(at::kFloat)));
}

}  // namespace mien
