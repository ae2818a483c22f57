#include "models/pretrained.h"

#include <fmt/format.h>

#include "base/error.h"
#include "models/hugging_face.h"
#include "models/registry.h"
#include "nn/weights.h"

namespace mien {
namespace {

constexpr const char* kConfigFile = "config.json";
constexpr const char* kTokenizerFile = "tokenizer.json";
constexpr const char* kWeightsFile = "model.safetensors";
constexpr const char* kWordTable = "embeddings.word_embeddings.weight";

void require_files(const Path& folder) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder, ignored)) {
    throw Error("{} is not a folder; download the pretrained model, and name its folder", folder.string());
  }
  for (const char* name : {kConfigFile, kTokenizerFile, kWeightsFile}) {
    if (std::filesystem::exists(folder / name, ignored)) continue;
    throw Error("{} has no {}; a pretrained model needs {}, {} and {}", folder.string(), name, kConfigFile,
                kTokenizerFile, kWeightsFile);
  }
}

void adopt_sizes(const EncoderConfig& config, Options& options) {
  options.integer("layers", config.layers, 1, config.layers);
  const Options::Values fixed = {{"hidden", fmt::to_string(config.hidden)},
                                 {"heads", fmt::to_string(config.heads)},
                                 {"feed_forward", fmt::to_string(config.feed_forward)}};
  for (const auto& [name, value] : fixed) {
    const std::string& chosen = options.text(name, value);
    if (chosen != value) throw Error("model.{} is {}, but the pretrained model's is {}", name, chosen, value);
  }
  options.text("epsilon", fmt::to_string(config.epsilon));
}

// "layer.3.mix.bias" is "encoder.layer.3.attention.output.dense.bias" in the transformers library.
std::string transformers_name(std::string name) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"input_norm.", "embeddings.LayerNorm."}, {".query.", ".attention.self.query."},
      {".key.", ".attention.self.key."},        {".value.", ".attention.self.value."},
      {".mix.", ".attention.output.dense."},    {".attention_norm.", ".attention.output.LayerNorm."},
      {".expand.", ".intermediate.dense."},     {".contract.", ".output.dense."},
      {".norm.", ".output.LayerNorm."}};
  for (const auto& [ours, theirs] : kNames) {
    const std::size_t at = name.find(ours);
    if (at != std::string::npos) name.replace(at, ours.size(), theirs);
  }
  return name.starts_with("layer.") ? "encoder." + name : name;
}

class Checkpoint {
 public:
  Checkpoint(const Path& path, int first_position) : file_(path), first_position_(first_position) {
    // A model that was saved with a head keeps its encoder under a prefix.
    for (const std::string prefix : {"bert.", "roberta."}) {
      if (file_.contains(prefix + kWordTable)) prefix_ = prefix;
    }
  }

  std::vector<float> read(const nn::ParameterSpec& parameter) const {
    if (parameter.name == "embedding") return table_rows(kWordTable, 0, parameter.rows, parameter.cols);
    if (parameter.name == "positions") return positions(parameter);
    const std::string name = stored_name(parameter);
    const std::vector<std::size_t>& shape = file_.tensor(name).shape;
    if (shape.empty() || shape.back() != static_cast<std::size_t>(parameter.cols)) {
      throw Error("tensor {} is {}, but {} implies {} x {}", name, fmt::join(shape, " x "), kConfigFile,
                  parameter.rows, parameter.cols);
    }
    return file_.floats(name, parameter.size());
  }

 private:
  // The first BERTs call a layer norm's weight and bias gamma and beta.
  std::string stored_name(const nn::ParameterSpec& parameter) const {
    const std::string name = prefix_ + transformers_name(parameter.name);
    const std::string old = name.substr(0, name.rfind('.')) + (name.ends_with(".bias") ? ".beta" : ".gamma");
    return file_.contains(old) ? old : name;
  }

  // Every token is of the first segment, so that segment's embedding is folded into the positions.
  std::vector<float> positions(const nn::ParameterSpec& parameter) const {
    std::vector<float> values =
        table_rows("embeddings.position_embeddings.weight", first_position_, parameter.rows, parameter.cols);
    const std::vector<float> segment =
        table_rows("embeddings.token_type_embeddings.weight", 0, 1, parameter.cols);
    for (std::size_t at = 0; at < values.size(); ++at) values[at] += segment[at % segment.size()];
    return values;
  }

  std::vector<float> table_rows(const char* table, std::size_t first, std::size_t rows,
                                std::size_t cols) const {
    const std::string name = prefix_ + table;
    const std::vector<std::size_t>& shape = file_.tensor(name).shape;
    if (shape.size() != 2 || shape[0] < first + rows || shape[1] != cols) {
      throw Error("tensor {} is {}, but it needs at least {} rows of {}", name, fmt::join(shape, " x "),
                  first + rows, cols);
    }
    std::vector<float> values = file_.floats(name, shape[0] * cols);
    values.erase(values.begin(), values.begin() + first * cols);
    values.resize(rows * cols);
    return values;
  }

  nn::TensorFile file_;
  int first_position_;
  std::string prefix_;
};

std::vector<float> fresh(const nn::ParameterSpec& parameter, std::uint64_t seed) {
  nn::Parameters alone;
  alone.add(parameter.name, parameter.rows, parameter.cols, parameter.init);
  return nn::initial_weights(alone, seed).front();
}

}  // namespace

Pretrained read_pretrained(const Path& folder, ModelSpec spec, std::uint64_t seed) {
  require_files(folder);
  const EncoderConfig config = read_encoder_config(folder / kConfigFile);
  adopt_sizes(config, spec.options);
  spec.architecture = "bert";
  spec.subwords = read_tokenizer_json(folder / kTokenizerFile).pack();
  const std::unique_ptr<Model> model = make_model(std::move(spec));

  const Checkpoint checkpoint(folder / kWeightsFile, config.first_position);
  Pretrained pretrained{model->spec()};
  try {
    for (const nn::ParameterSpec& parameter : model->parameters()) {
      const bool is_new = parameter.name.starts_with("output.");
      pretrained.weights.push_back(is_new ? fresh(parameter, seed) : checkpoint.read(parameter));
    }
  } catch (const Error& error) {
    throw Error("cannot load {}: {}", (folder / kWeightsFile).string(), error.what());
  }
  return pretrained;
}

}  // namespace mien
