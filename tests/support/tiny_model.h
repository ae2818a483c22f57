#pragma once

#include <random>

#include "models/generator.h"
#include "models/registry.h"
#include "nn/cpu/cpu_backend.h"

namespace mien {

// A model of 40 words and three emotions with random weights. Its last six words are the lexicons of joy
// (four) and sadness (two).
struct TinyModel {
  explicit TinyModel(const std::string& architecture, Options::Values options = {}) {
    ModelSpec spec{.architecture = architecture,
                   .options = Options("model", std::move(options)),
                   .labels = LabelSet({"joy", "sadness", "neutral"}),
                   .languages = {Language::english},
                   .lexicon_bounds = {34, 38, 40, 40},
                   .reply_counts = std::vector<float>(9, 1)};
    while (spec.vocabulary.size() < 40) spec.vocabulary.add("w" + std::to_string(spec.vocabulary.size()));
    model = make_model(std::move(spec));
    weights = nn::initial_weights(model->parameters(), 7);
    // Biases start at zero, which would hide a back end that forgets one.
    std::mt19937 random(7);
    for (int index = 0; index < model->parameters().size(); ++index) {
      const nn::ParameterSpec& parameter = model->parameters()[index];
      if (parameter.name == "seed_words")
        std::ranges::generate(weights[index], [&] { return 2 + random() % 38; });
      if (parameter.name.starts_with("seed_") || (parameter.rows > 1 && parameter.init != nn::Init::zeros))
        continue;
      for (float& value : weights[index]) value += std::uniform_real_distribution(-0.3F, 0.3F)(random);
    }
  }

  std::vector<float>& weight(std::string_view name) {
    int index = 0;
    while (model->parameters()[index].name != name) ++index;
    return weights[index];
  }

  // A new back end on the present weights, valid until the next call.
  nn::Backend& cpu() {
    cpu_weights = std::make_unique<nn::CpuWeights>(nn::as_matrices(model->parameters(), weights));
    backend = nn::make_cpu_backend(*cpu_weights);
    return *backend;
  }

  const Generator& generator() const { return static_cast<const Generator&>(*model); }

  std::unique_ptr<Model> model;
  nn::FloatWeights weights;
  std::unique_ptr<nn::CpuWeights> cpu_weights;
  std::unique_ptr<nn::Backend> backend;
};

struct Texts {
  Texts(std::initializer_list<std::vector<int>> texts) {
    for (const std::vector<int>& text : texts) {
      ids.insert(ids.end(), text.begin(), text.end());
      lengths.push_back(text.size());
    }
  }
  operator nn::TokenBatch() const { return {ids, lengths}; }

  std::vector<int> ids;
  std::vector<int> lengths;
};

inline std::vector<float> values_of(nn::Backend& backend, nn::Tensor x) {
  const std::span<const float> values = backend.read(x);
  return {values.begin(), values.end()};
}

}  // namespace mien
