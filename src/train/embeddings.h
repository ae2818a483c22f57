#pragma once

#include "models/model_file.h"
#include "train/task.h"

namespace mien {

// The index of the parameter of that name.
std::optional<int> find_parameter(const nn::Parameters& parameters, std::string_view name);

inline bool names_a_model(const std::string& vectors) { return vectors.ends_with(".safetensors"); }

// Starts the word embeddings from `vectors`: "glove" to train them on `texts`, a model file to take that
// model's, or a text file of vectors. Words that have no vector keep their random start.
void start_embeddings(const std::string& vectors, std::span<const std::string_view> texts, std::uint64_t seed,
                      Start& start);

// Takes over the weights of a trained classifier, word by word and label by label where those differ.
void start_from_model(const LoadedModel& trained, Start& start);

}  // namespace mien
