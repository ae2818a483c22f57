// Distances to seed texts are so strongly correlated that gradient steps on them barely converge. So the
// linear layer comes from ridge regression, which has a closed form, and the loop learns only a small layer
// on top.
#include <functional>
#include <map>
#include <unordered_map>

#include "base/error.h"
#include "base/parallel.h"
#include "models/features.h"
#include "models/model_file.h"
#include "nn/cpu/cpu_backend.h"
#include "nn/layers.h"
#include "train/feature_start.h"
#include "train/progress.h"
#include "train/ridge.h"

namespace mien {
namespace {

constexpr std::size_t kMaxFeatureValues = 1 << 30;  // 4 GiB
using Texts = std::vector<std::vector<int>>;

class StandIn final : public ClassifierModel {
 public:
  int window() const override { return FeatureClassifier::kWindow; }

  StandIn(Start whole, const LabelledTexts& examples)
      : ClassifierModel(whole.model->spec()),
        whole_(std::move(whole)),
        cpu_weights_(nn::as_matrices(model().parameters(), whole_.weights)),
        labels_(spec_.labels.size()),
        output_(nn::add_linear(parameters_, "output", labels_, labels_)) {
    fit(examples);
  }

  nn::Tensor logits(nn::Backend& backend, const nn::TokenBatch& batch) const override {
    Texts texts;
    Texts unseen;
    nn::Integers rest = batch.ids;
    for (const int length : batch.lengths) {
      if (!scores_.contains(texts.emplace_back(rest.begin(), rest.begin() + length)))
        unseen.push_back(texts.back());
      rest = rest.subspan(length);
    }
    if (!unseen.empty()) remember(unseen, ridge_(measure(unseen, nullptr)));
    std::vector<float> scores;
    for (const std::vector<int>& text : texts) {
      const std::vector<float>& own = scores_.at(text);
      scores.insert(scores.end(), own.begin(), own.end());
    }
    return backend.linear(backend.constant(scores, batch.size(), labels_), output_);
  }

  // In floats, since rounded vectors would give other distances than the fit saw.
  void save(const ModelSpec& spec, const nn::FloatWeights& own, const Path& path) const {
    const LinearMap output = LinearMap{own[output_.weight.index], own[output_.bias.index]}.after(ridge_);
    nn::FloatWeights weights = whole_.weights;
    weights[model().output().weight.index] = output.weights;
    weights[model().output().bias.index] = output.bias;
    save_model(spec, model().parameters(), weights, nn::Precision::float32, path);
  }

 private:
  const FeatureClassifier& model() const { return static_cast<const FeatureClassifier&>(*whole_.model); }

  // [texts, features], on all cores.
  std::vector<float> measure(const Texts& texts, ProgressBar* bar) const {
    const std::size_t count = model().feature_count();
    if (texts.size() * count > kMaxFeatureValues) {
      throw Error("{} can learn from {} texts at most, and there are {}; set data.limit", spec_.architecture,
                  kMaxFeatureValues / count, texts.size());
    }
    std::vector<float> features(texts.size() * count);
    std::vector<std::unique_ptr<nn::Backend>> backends(core_count());
    parallel_for(texts.size(), [&](std::size_t text, int worker) {
      std::unique_ptr<nn::Backend>& backend = backends[worker];
      if (!backend) backend = nn::make_cpu_backend(cpu_weights_);
      backend->reset();
      model().measure(*backend, texts[text], std::span(features).subspan(text * count, count));
      if (bar && worker == 0) bar->show(static_cast<double>(text) / texts.size());
    });
    return features;
  }

  void remember(const Texts& texts, const std::vector<float>& scores) const {
    auto row = scores.begin();
    for (const std::vector<int>& text : texts) {
      scores_.try_emplace(text, row, row + labels_);
      row += labels_;
    }
  }

  void fit(const LabelledTexts& examples) {
    const std::unique_ptr<Tokenizer> tokenizer = make_tokenizer();
    std::unordered_map<std::string_view, std::size_t> rows;  // a text may come once under each of its labels
    TokenStore store;
    std::vector<float> targets;
    for (std::size_t example = 0; example < examples.texts.size(); ++example) {
      if (examples.labels[example].empty()) continue;
      const auto [row, is_new] = rows.try_emplace(examples.texts[example], rows.size());
      if (is_new) store.add(*tokenizer, row->first, window());
      targets.resize(rows.size() * labels_);
      for (const int label : examples.labels[example]) targets[row->second * labels_ + label] = 1;
    }
    if (rows.empty()) throw Error("{} needs texts that have the model's own labels", spec_.architecture);
    Texts texts;
    for (const std::span<const int> text : store.all()) texts.emplace_back(text.begin(), text.end());
    ProgressBar bar("Measuring the texts");
    RidgeFit fitted = fit_ridge(measure(texts, &bar), targets, store.size());
    ridge_ = std::move(fitted.map);
    remember(texts, fitted.held_out);  // scores on its own training texts would make it overconfident
  }

  Start whole_;
  nn::CpuWeights cpu_weights_;
  int labels_;
  nn::Affine output_;
  LinearMap ridge_;
  mutable std::map<std::vector<int>, std::vector<float>> scores_;  // of each text met so far
};

}  // namespace

Start fit_features(Start features, const LabelledTexts& examples) {
  auto stand_in = std::make_unique<StandIn>(std::move(features), examples);
  const std::size_t labels = stand_in->spec().labels.size();
  std::vector<float> identity(labels * labels);
  for (std::size_t label = 0; label < labels; ++label) identity[label * (labels + 1)] = 1;
  Start start{.weights = {identity, std::vector<float>(labels)},
              .save = std::bind_front(&StandIn::save, stand_in.get())};
  start.model = std::move(stand_in);
  return start;
}

}  // namespace mien
