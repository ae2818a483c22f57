#pragma once

#include <memory>
#include <string>

#include "models/generator.h"
#include "models/registry.h"
#include "nn/cpu/cpu_weights.h"

namespace mien {

// The newest format that this program reads, and the one that it writes.
inline constexpr int kModelFormatVersion = 1;

// A model file in memory. It never changes, so all threads can share it.
struct LoadedModel {
  Path path;
  nn::TensorFile file;
  std::unique_ptr<Model> model;
  nn::CpuWeights weights;

  const ModelSpec& spec() const { return model->spec(); }
  ModelKind kind() const { return find_architecture(spec().architecture).kind; }
  // These throw an Error when the model is of the other kind.
  const ClassifierModel& classifier() const;
  const Generator& generator() const;
};

// Takes a shipped model's name or a file. A model that is already open is shared. An Error names what is
// wrong with the file.
std::shared_ptr<const LoadedModel> load_model(const std::string& name_or_path);

// `spec` is that of the model that `parameters` came from, with whatever training has added to it.
void save_model(const ModelSpec& spec, const nn::Parameters& parameters, const nn::FloatWeights& weights,
                nn::Precision precision, const Path& path);

}  // namespace mien
