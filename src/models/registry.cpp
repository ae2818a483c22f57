#include "models/registry.h"

#include <fmt/format.h>

#include "base/error.h"

// One line for each architecture: its name, its kind, the function in its own file that makes it, and the
// options of its `paper` preset.
// clang-format off
#define MIEN_ARCHITECTURES(ADD)                                                                              \
  ADD("cnn", classifier, make_convolutional, trigger_preset({{"filters", "64"}, {"width", "5"}}))            \
  ADD("cnn_lstm", classifier, make_convolutional,                                                            \
      trigger_preset({{"filters", "64"}, {"width", "5"}, {"hidden", "70"}}))                                 \
  ADD("pair_cnn", classifier, make_pair_cnn, {})                                                             \
  ADD("lexicon", classifier, make_lexicon, {})                                                               \
  ADD("wmd", classifier, make_wmd, {})                                                                       \
  ADD("lstm", classifier, make_recurrent, recurrent_preset())                                                \
  ADD("rnn", classifier, make_recurrent, recurrent_preset())                                                 \
  ADD("bilstm", classifier, make_recurrent, recurrent_preset())                                              \
  ADD("bert", classifier, make_bert, {})                                                                     \
  ADD("seq2seq", generator, make_desg, desg_preset())                                                        \
  ADD("emoemb", generator, make_desg, desg_preset())                                                         \
  ADD("ecm", generator, make_desg, desg_preset())                                                            \
  ADD("emods", generator, make_desg, desg_preset())                                                          \
  ADD("desg", generator, make_desg, desg_preset())                                                           \
  ADD("hred", generator, make_hred, dialogcin_preset({}))                                                    \
  ADD("wseq", generator, make_hred, dialogcin_preset({}))                                                    \
  ADD("dshred", generator, make_hred, dialogcin_preset({}))                                                  \
  ADD("recosa", generator, make_recosa, dialogcin_preset({{"heads", "8"}}))                                  \
  ADD("dialogcin", generator, make_dialogcin,                                                                \
      dialogcin_preset({{"heads", "8"}, {"residuals", "false"}, {"emotion_input", "predicted"}}))
// clang-format on

#define MIEN_DECLARE(name, kind, make, ...) std::unique_ptr<Model> make(ModelSpec spec);
#define MIEN_LIST(name, kind, make, ...) {name, ModelKind::kind, make, __VA_ARGS__},

namespace mien {

MIEN_ARCHITECTURES(MIEN_DECLARE)

namespace {

// The Emotional Trigger paper's sizes, with those that `own` adds or replaces.
Options::Values trigger_preset(Options::Values own) {
  own.insert({{"embedding", "128"}, {"max_over_time", "false"}, {"dropout", "0.5"}, {"output_dropout", "0"}});
  return own;
}

// The same for DialogCIN and its baselines.
Options::Values dialogcin_preset(Options::Values own) {
  own.insert({{"hidden", "512"}, {"turns", "32"}, {"tied_embeddings", "false"}, {"dropout", "0.3"}});
  return own;
}

Options::Values recurrent_preset() { return trigger_preset({{"hidden", "70"}, {"dropout", "0"}}); }

Options::Values desg_preset() {
  return {{"embedding", "100"},
          {"encoder", "256"},
          {"hidden", "256"},
          {"emotion", "100"},
          {"dictionary_score", "additive"},
          {"post_attention", "false"},
          {"copying", "false"},
          {"head", "0"},
          {"tied_embeddings", "false"},
          {"emotion_in_head", "false"},
          {"dropout", "0"}};
}

}  // namespace

std::span<const Architecture> architectures() {
  static const std::vector<Architecture> all = {MIEN_ARCHITECTURES(MIEN_LIST)};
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
