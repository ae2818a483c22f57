#include "train/embeddings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "corpus/word_vectors.h"

namespace mien {
namespace {

// The size of a typical component of a vector that training starts from.
constexpr float kStartingSpread = 0.15F;

int embedding_of(const nn::Parameters& parameters) {
  const std::optional<int> index = find_parameter(parameters, "embedding");
  if (!index) throw Error("vocabulary.vectors needs models with word embeddings");
  return *index;
}

// A word's vector is the mean of its pieces' embeddings in the other model.
std::vector<float> vectors_of_model(const LoadedModel& other, const Vocabulary& words, int& width) {
  const nn::Matrix& table = other.weights.matrix({embedding_of(other.model->parameters())});
  width = table.cols;
  const std::unique_ptr<Tokenizer> tokenizer = other.model->make_tokenizer();
  std::vector<float> vectors(static_cast<std::size_t>(words.size()) * width);
  std::vector<float> row(width);
  for (int word = Vocabulary::kFirstWord; word < words.size(); ++word) {
    if (!other.spec().knows(detect_language(words.spelling(word)))) continue;
    std::vector<int> pieces;
    tokenizer->encode(words.spelling(word), pieces);
    for (const int piece : pieces) {
      table.copy_row(piece % table.rows, row.data());  // without any mark
      for (int col = 0; col < width; ++col)
        vectors[static_cast<std::size_t>(word) * width + col] += row[col] / pieces.size();
    }
  }
  return vectors;
}

std::vector<float> vectors_of_file(const Path& path, const Vocabulary& words, int& width) {
  const WordVectors known = read_word_vectors(path, &words);
  width = known.dimension;
  std::vector<float> vectors;
  for (int word = 0; word < words.size(); ++word) {
    const std::span<const float> vector = known[known.vocabulary.find(words.folded_word(word))];
    vectors.insert(vectors.end(), vector.begin(), vector.end());
  }
  return vectors;
}

std::vector<float> vectors_of_texts(std::span<const std::string_view> texts, const Model& model, int width,
                                    std::uint64_t seed) {
  const WordReading plain{model.spec().reading.chinese_unit};
  WordTokenizer tokenizer(model.spec().vocabulary, plain);
  TokenStore ids;
  for (const std::string_view text : texts) ids.add(tokenizer, text, model.window());
  return train_glove(ids.all(), model.spec().vocabulary.size(), {.dimension = width, .seed = seed});
}

float length_of(std::span<const float> vector) {
  return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
}

}  // namespace

std::optional<int> find_parameter(const nn::Parameters& parameters, std::string_view name) {
  for (int index = 0; index < parameters.size(); ++index) {
    if (parameters[index].name == name) return index;
  }
  return std::nullopt;
}

namespace {

void start_from_vectors(const std::string& vectors, std::span<const std::string_view> texts,
                        std::uint64_t seed, Start& start) {
  const Vocabulary& words = start.model->spec().vocabulary;
  const int index = embedding_of(start.model->parameters());
  const int wanted = start.model->parameters()[index].cols;
  int width = wanted;
  const std::vector<float> found = vectors == "glove" ? vectors_of_texts(texts, *start.model, width, seed)
                                   : names_a_model(vectors)
                                       ? vectors_of_model(*load_model(vectors), words, width)
                                       : vectors_of_file(vectors, words, width);
  if (width < wanted)
    throw Error("{} has vectors of {} numbers; set model.embedding to at most that", vectors, width);
  const std::vector<float> narrowed = width == wanted ? found : principal_components(found, width, wanted);
  for (std::size_t word = 0; word < static_cast<std::size_t>(words.size()); ++word) {
    const std::span<const float> vector = std::span(narrowed).subspan(word * wanted, wanted);
    const float length = length_of(vector);
    if (length == 0 || length_of(std::span(found).subspan(word * width, width)) == 0) continue;
    const float scale = kStartingSpread * std::sqrt(static_cast<float>(wanted)) / length;
    std::transform(vector.begin(), vector.end(), &start.weights[index][word * wanted],
                   [&](float value) { return value * scale; });
  }
}

// The parameters that have a row for each word, and for each label.
constexpr std::array<std::string_view, 3> kByWord = {"embedding", "head.words.weight", "head.words.bias"};
constexpr std::array<std::string_view, 6> kByLabel = {
    "output.weight", "emotion", "regulator.start", "head.emotion", "classifier.weight", "classifier.bias"};

// Each word's id in the trained model, or -1.
std::vector<int> trained_words(const ModelSpec& trained, const ModelSpec& spec) {
  std::vector<int> ids = {Vocabulary::kUnknown, Vocabulary::kBoundary};
  for (int word = Vocabulary::kFirstWord; word < spec.vocabulary.size(); ++word) {
    const int id = trained.vocabulary.find(spec.vocabulary.folded_word(word));
    ids.push_back(id == Vocabulary::kUnknown ? -1 : id);
  }
  return ids;
}

// The same for labels. A reply model starts a new emotion as neutral.
std::vector<int> trained_labels(const LoadedModel& trained, const ModelSpec& spec) {
  const LabelSet& known = trained.spec().labels;
  const int otherwise = trained.kind() == ModelKind::classifier ? -1 : known.neutral().value_or(-1);
  std::vector<int> ids;
  for (const std::string& name : spec.labels.names()) ids.push_back(known.find(name).value_or(otherwise));
  return ids;
}

}  // namespace

void start_embeddings(std::span<const std::string> sources, std::span<const std::string_view> texts,
                      std::uint64_t seed, Start& start) {
  for (auto source = sources.rbegin(); source != sources.rend(); ++source)
    start_from_vectors(*source, texts, seed, start);
}

void start_from_model(const LoadedModel& trained, Start& start) {
  const ModelSpec& spec = start.model->spec();
  const std::vector<int> words = trained_words(trained.spec(), spec);
  const std::vector<int> labels = trained_labels(trained, spec);
  for (int index = 0; index < start.model->parameters().size(); ++index) {
    const nn::ParameterSpec& parameter = start.model->parameters()[index];
    const std::optional<int> same = find_parameter(trained.model->parameters(), parameter.name);
    if (!same || parameter.name == "output.bias") continue;
    const std::vector<float> from = nn::as_floats(trained.weights.matrix({*same}));
    const bool by_word = spec.subwords.empty() && std::ranges::count(kByWord, parameter.name) > 0;
    const bool by_label = std::ranges::count(kByLabel, parameter.name) > 0;
    // Any other parameter is one row.
    const std::vector<int> rows = by_word ? words : by_label ? labels : std::vector{0};
    const std::size_t known = by_word    ? trained.spec().vocabulary.size()
                              : by_label ? trained.spec().labels.size()
                                         : 1;
    const std::size_t width = parameter.size() / rows.size();
    if (from.size() != known * width) {
      throw Error("cannot start from {}: the settings change the shape of {}", trained.path.string(),
                  parameter.name);
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row] >= 0) std::copy_n(&from[rows[row] * width], width, &start.weights[index][row * width]);
    }
  }
}

}  // namespace mien
