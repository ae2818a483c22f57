#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "models/model.h"

namespace mien {

enum class ModelKind { classifier, generator };

struct Architecture {
  std::string_view name;
  ModelKind kind;
  std::unique_ptr<Model> (*make)(ModelSpec spec);
  Options::Values paper;  // the `paper` preset
};

std::span<const Architecture> architectures();
// Throws an Error that lists the architectures.
const Architecture& find_architecture(std::string_view name);

// Builds the model, after applying its `preset` option. Throws on a wrong or unknown option.
std::unique_ptr<Model> make_model(ModelSpec spec);

}  // namespace mien
