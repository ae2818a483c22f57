// Model files, and using those that load. An input is either a file's own bytes, or a description from which
// a file is made here, since few mutations of a file leave its sizes fitting together:
//
//   cnn_lstm filters=2 hidden=3    the architecture and its options
//   === vocabulary                 or another of the file's texts
//   === weights                    lines of "output.bias=1e30", which fill a parameter
//   === edits                      lines of "old|new", replaced in the file's header
#include <cstring>

#include "corpus/input/input.h"
#include "engine/driving_words.h"
#include "engine/emotion_predictor.h"
#include "engine/replier.h"
#include "fuzz/harness.h"
#include "models/model_file.h"
#include "text/unicode.h"

namespace mien::fuzz {
namespace {

constexpr std::size_t kMostWeights = 50'000;
constexpr std::size_t kLengthBytes = 8;

class Description {
 public:
  explicit Description(std::string_view input) : parts_(parts_of(input)) {}

  std::string text(std::string_view name) const {
    const auto part = std::ranges::find(parts_, name, &Part::name);
    return std::string(part == parts_.end() ? "" : part->bytes);
  }

  std::map<std::string, std::string> pairs(std::string_view name, std::string_view between, char mark) const {
    std::map<std::string, std::string> found;
    const std::string all = text(name);
    for (const std::string_view entry : split_at(all, between)) {
      const std::size_t at = entry.find(mark);
      if (at != std::string_view::npos) found.emplace(entry.substr(0, at), entry.substr(at + 1));
    }
    return found;
  }

 private:
  std::vector<Part> parts_;
};

ModelSpec spec_of(const Description& description) {
  const std::string first = description.text("");
  ModelSpec spec{.architecture = first.substr(0, first.find(' ')),
                 .options = Options("model", description.pairs("", " ", '=')),
                 .labels = LabelSet({"joy", "sadness", "neutral"}),
                 .languages = {Language::english, Language::chinese},
                 .vocabulary = Vocabulary::from_lines(description.text("vocabulary")),
                 .reading = {ChineseUnit::characters, true, description.text("simplified"),
                             description.text("foreign_words"), description.text("negation")},
                 .subwords = description.text("subwords"),
                 .thresholds = {0.5, 0.5, 0.5},
                 .reply_counts = std::vector<float>(9, 1)};
  const int words = spec.vocabulary.size();
  spec.lexicon_bounds = {std::max(words - 2, +Vocabulary::kFirstWord),
                         std::max(words - 1, +Vocabulary::kFirstWord), words, words};
  return spec;
}

std::string with_edits(const std::string& file, const std::map<std::string, std::string>& edits) {
  std::uint64_t length = 0;
  std::memcpy(&length, file.data(), kLengthBytes);
  const std::string data = file.substr(kLengthBytes + length);
  std::string header = file.substr(kLengthBytes, length);
  for (const auto& [from, to] : edits) {
    if (const std::size_t at = header.find(from); at != std::string::npos)
      header.replace(at, from.size(), to);
  }
  length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), kLengthBytes) + header + data;
}

std::string file_from(const Description& description) {
  require_utf8(description.text(""));
  const std::unique_ptr<Model> model = make_model(spec_of(description));
  const nn::Parameters& parameters = model->parameters();
  std::size_t count = 0;
  for (const nn::ParameterSpec& parameter : parameters) count += parameter.size();
  if (count > kMostWeights) return "";

  nn::FloatWeights weights = nn::initial_weights(parameters, 1);
  const auto fills = description.pairs("weights", "\n", '=');
  for (int index = 0; index < parameters.size(); ++index) {
    if (const auto fill = fills.find(parameters[index].name); fill != fills.end())
      std::ranges::fill(weights[index], std::strtof(fill->second.c_str(), nullptr));
  }
  const Path path = scratch_folder() / "made";
  save_model(model->spec(), parameters, weights, nn::Precision::int8, path);
  return with_edits(read_file(path, 1 << 24), description.pairs("edits", "\n", '|'));
}

void use_classifier(const Path& path) {
  Classifier classifier({.model = path});
  for (const char* text : {"a", "I am not goood, b.", "我很開心。je suis a"}) {
    const Classification& result = classifier.classify(text);
    require(std::ssize(result.scores) == classifier.labels().size(), "each label has a score");
    for (const float score : result.scores) require(score >= 0 && score <= 1, "a score is from 0 to 1");
  }
  driving_words(classifier, "a b");
}

void use_generator(const Path& path) {
  static const Classifier keeps_the_shipped_one_open;
  Replier replier({.model = path, .decoding = {.candidates = 2, .filters = false}});
  const HistoryTurn turns[] = {{.text = "a b", .own = true, .emotion = "joy"}, {.text = "我 b, c"}};
  EmotionPredictor predictor(path);
  for (const float score : predictor(turns)) require(score >= 0 && score <= 1, "a score is from 0 to 1");
  replier.likelihood(turns, "b a.", 0);
  replier.decoding().search.traces = true;
  replier.decoding().search.strategy = static_cast<Strategy>(file_size(path) % 4);
  for (const Reply& reply : replier.reply(turns, {})) require_text(reply.text, "a reply");
}

}  // namespace

void try_input(std::string_view input) {
  const bool is_file = input.size() > kLengthBytes && input[kLengthBytes] == '{';
  const Path path = write_scratch("model", is_file ? std::string(input) : file_from(Description(input)));
  const std::shared_ptr<const LoadedModel> model = load_model(path);
  model->kind() == ModelKind::classifier ? use_classifier(path) : use_generator(path);
}

}  // namespace mien::fuzz
