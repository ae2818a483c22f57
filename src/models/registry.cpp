#include "models/registry.h"

#include <fmt/format.h>

#include "base/error.h"

namespace mien {
namespace {

// The Emotional Trigger paper's sizes, with those that `own` adds or replaces.
Options::Values trigger_preset(Options::Values own) {
  own.insert({{"embedding", "128"}, {"max_over_time", "false"}, {"dropout", "0.5"}, {"output_dropout", "0"}});
  return own;
}

}  // namespace

std::span<const Architecture> architectures() {
  using enum ModelKind;
  static const Options::Values recurrent = trigger_preset({{"hidden", "70"}, {"dropout", "0"}});
  static const std::vector<Architecture> all = {
      {"cnn", classifier, make_convolutional, trigger_preset({{"filters", "64"}, {"width", "5"}})},
      {"cnn_lstm", classifier, make_convolutional,
       trigger_preset({{"filters", "64"}, {"width", "5"}, {"hidden", "70"}})},
      {"lexicon", classifier, make_lexicon, {}},
      {"wmd", classifier, make_wmd, {}},
      {"lstm", classifier, make_recurrent, recurrent},
      {"rnn", classifier, make_recurrent, recurrent},
      {"bilstm", classifier, make_recurrent, recurrent},
      {"bert", classifier, make_bert, {}},
      {"desg",
       generator,
       make_desg,
       {{"embedding", "100"},
        {"encoder", "256"},
        {"hidden", "256"},
        {"emotion", "100"},
        {"dictionary_score", "additive"},
        {"post_attention", "false"},
        {"tied_embeddings", "false"},
        {"emotion_in_head", "false"},
        {"dropout", "0"}}},
  };
  return all;
}

const Architecture& find_architecture(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Architecture& architecture : architectures()) {
    if (architecture.name == name) return architecture;
    names.push_back(architecture.name);
  }
  throw Error("unknown architecture \"{}\"; choose from {}", name, fmt::join(names, ", "));
}

std::unique_ptr<Model> make_model(ModelSpec spec) {
  const Architecture& architecture = find_architecture(spec.architecture);
  if (spec.options.choice("preset", {"default", "paper"}) == "paper") spec.options.fill(architecture.paper);
  spec.options.take("preset");
  std::unique_ptr<Model> model = architecture.make(std::move(spec));
  model->spec().options.reject_unknown();
  if (!model->spec().reading.negation.empty() && !model->reads_marked_words()) {
    throw Error("the {} architecture cannot use vocabulary.negation", architecture.name);
  }
  return model;
}

}  // namespace mien
