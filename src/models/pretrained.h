#pragma once

#include <cstdint>

#include "base/files.h"
#include "models/model.h"

namespace mien {

struct Pretrained {
  ModelSpec spec;
  nn::FloatWeights weights;  // for make_model(spec)->parameters()
};

// Reads a BERT, RoBERTa or XLM-R encoder from a Hugging Face folder: config.json, tokenizer.json and
// model.safetensors. `spec` brings the labels and the user's options, of which `layers` keeps only the first
// layers; the folder gives the architecture, the sizes and the tokenizer. `seed` starts the new output layer.
Pretrained read_pretrained(const Path& folder, ModelSpec spec, std::uint64_t seed);

}  // namespace mien
