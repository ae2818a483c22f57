// The tiny models and their expected values come from tests/data/pretrained/record.py.
#include "models/pretrained.h"

#include <nlohmann/json.hpp>

#include "base/resources.h"
#include "models/model_file.h"
#include "nn/cpu/cpu_backend.h"
#include "support/helpers.h"
#include "text/subwords.h"

namespace mien {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::FloatNear;
using testing::IsSupersetOf;
using testing::Not;
using testing::Pointwise;

constexpr int kWidth = 8;

Path fixture(const std::string& name) { return resource_path("tests/data/pretrained/" + name); }
json read_json(const Path& path) { return json::parse(open_file(path)); }

ModelSpec spec_with(Options::Values options = {}) {
  return {.options = Options("model", std::move(options)),
          .labels = LabelSet({"a", "b", "c", "d", "e", "f", "g", "h"})};
}

// Saves and loads it with an output layer that changes nothing, so that its logits are the encoder's means.
std::shared_ptr<const LoadedModel> bare_encoder(Pretrained pretrained, const Path& path) {
  std::vector<float>& output = pretrained.weights.end()[-2];
  for (int at = 0; at < kWidth * kWidth; ++at) output[at] = at % (kWidth + 1) == 0 ? 1 : 0;
  save_model(pretrained.spec, make_model(pretrained.spec)->parameters(), pretrained.weights,
             nn::Precision::float32, path);
  return load_model(path.string());
}

std::vector<int> ids_of(const Subwords& subwords, std::string_view text) {
  std::vector<int> ids;
  subwords.make_tokenizer()->encode(text, ids);
  return ids;
}

class EachFamily : public testing::TestWithParam<std::string> {
 protected:
  Path folder_ = fixture(GetParam());
  json cases_ = read_json(folder_ / "expected.json");
  std::string packed_ = read_pretrained(folder_, spec_with(), 1).spec.subwords;
  Subwords subwords_{packed_};
};

INSTANTIATE_TEST_SUITE_P(Pretrained, EachFamily, testing::Values("bert", "roberta", "xlm-roberta"));

TEST_P(EachFamily, GivesTheIdsOfTransformers) {
  for (const json& expected : cases_) {
    const std::string text = expected["text"];
    EXPECT_EQ(ids_of(subwords_, text), expected["ids"].get<std::vector<int>>()) << text;
  }
}

TEST_P(EachFamily, GivesTheOutputsOfTransformersFromASavedFile) {
  for (const int layers : {1, 2}) {
    const TempFolder temp;
    const auto loaded =
        bare_encoder(read_pretrained(folder_, spec_with({{"layers", std::to_string(layers)}}), 1),
                     temp.path() / "teacher.safetensors");
    const auto tokenizer = loaded->model->make_tokenizer();
    std::vector<int> ids;
    std::vector<int> lengths;
    std::vector<float> means;
    for (const json& expected : cases_) {
      const std::size_t before = ids.size();
      tokenizer->encode(expected["text"].get<std::string>(), ids);
      lengths.push_back(ids.size() - before);
      for (const float mean : expected["layer_means"][layers - 1]) means.push_back(mean);
    }
    const auto backend = nn::make_cpu_backend(loaded->weights);
    const std::span<const float> logits =
        backend->read(loaded->classifier().logits(*backend, {ids, lengths}));
    EXPECT_THAT(std::vector(logits.begin(), logits.end()), Pointwise(FloatNear(1e-4), means));
  }
}

TEST_P(EachFamily, IgnoresSpaceAroundTheText) {
  EXPECT_EQ(ids_of(subwords_, "\uFEFF  so happy \r\n"), ids_of(subwords_, "so happy"));
  EXPECT_TRUE(ids_of(subwords_, " \t\n").empty());
}

TEST_P(EachFamily, NoTextSpellsASpecialToken) {
  const std::vector<int> ids = ids_of(subwords_, "<s> [CLS] </s> [SEP]");
  EXPECT_THAT(ids, Not(Contains(subwords_.spec().start)));
  EXPECT_THAT(ids, Not(Contains(subwords_.spec().end)));
}

TEST_P(EachFamily, ReadsAVeryLongWord) {
  std::string word;
  while (word.size() < 300'000) word += "thing";
  EXPECT_FALSE(ids_of(subwords_, word).empty());
}

TEST_P(EachFamily, ListsWholeWords) {
  const std::vector<std::string> words = whole_words(packed_);
  EXPECT_THAT(words, IsSupersetOf({"the", "开", "心"}));
  for (const char* fragment : {"", ",", "ing", "##ing", " the", "\u2581the", "<s>", "[UNK]", "开心"}) {
    EXPECT_THAT(words, Not(Contains(fragment)));
  }
  EXPECT_EQ(std::set(words.begin(), words.end()).size(), words.size());
}

TEST_P(EachFamily, ADamagedTokenizerIsRefusedOrStaysInRange) {
  for (std::size_t at = 0; at < packed_.size(); at += 3) {
    std::string changed = packed_;
    changed[at] = static_cast<char>(~changed[at]);
    for (const std::string& damaged : {changed, packed_.substr(0, at)}) {
      try {
        const Subwords subwords(damaged);
        for (const int id : ids_of(subwords, "I'm happy 开心")) ASSERT_TRUE(id >= 0 && id < subwords.size());
      } catch (const Error& error) {
        ASSERT_STREQ(error.what(), "its tokenizer is damaged");
      }
    }
  }
}

TEST(Pretrained, TheSeedStartsOnlyTheOutputLayer) {
  nn::FloatWeights first = read_pretrained(fixture("bert"), spec_with(), 1).weights;
  nn::FloatWeights second = read_pretrained(fixture("bert"), spec_with(), 2).weights;
  EXPECT_NE(first.end()[-2], second.end()[-2]);
  first.end()[-2] = second.end()[-2];
  EXPECT_EQ(first, second);
}

TEST(Pretrained, RefusesOptionsThatTheFolderContradicts) {
  EXPECT_ERROR(read_pretrained(fixture("bert"), spec_with({{"layers", "3"}}), 1), "from 1 to 2");
  EXPECT_ERROR(read_pretrained(fixture("bert"), spec_with({{"hidden", "16"}}), 1),
               "the pretrained model's is 8");
  EXPECT_ERROR(read_pretrained(fixture("bert"), spec_with({{"layer", "1"}}), 1),
               "unknown setting model.layer");
}

TEST(Pretrained, NamesWhatIsMissing) {
  const TempFolder temp;
  EXPECT_ERROR(read_pretrained(temp.path() / "roberta-base", spec_with(), 1), "is not a folder");
  std::filesystem::copy(fixture("bert"), temp.path());
  temp.write("config.json", "{\n\"model_type\": ");
  EXPECT_ERROR(read_pretrained(temp.path(), spec_with(), 1), "config.json: parse error at line 2");
  std::filesystem::remove(temp.path() / "model.safetensors");
  EXPECT_ERROR(read_pretrained(temp.path(), spec_with(), 1), "has no model.safetensors");
}

TEST(Pretrained, NamesWhatIsUnsupportedOrWrong) {
  struct Edit {
    const char* family;
    const char* file;
    const char* pointer;
    json value;
    const char* message;
  };
  const std::vector<Edit> edits = {
      {"bert", "config.json", "/model_type", "gpt2", "model_type is \"gpt2\""},
      {"bert", "config.json", "/hidden_act", "relu", "hidden_act is \"relu\""},
      {"bert", "config.json", "/hidden_size", -8, "hidden_size must be a whole number"},
      {"bert", "config.json", "/hidden_size", 16, "at least 110 rows of 16"},
      {"bert", "config.json", "/intermediate_size", 6, "has 96 values, not 48"},
      {"bert", "config.json", "/num_attention_heads", 3, "must divide"},
      {"bert", "config.json", "/num_hidden_layers", 3, "layer.2.attention.self.query.weight is missing"},
      {"roberta", "config.json", "/pad_token_id", 9, "at least 138 rows"},
      {"bert", "tokenizer.json", "/model/type", "WordLevel", "the tokenizer is WordLevel"},
      {"bert", "tokenizer.json", "/model/vocab/the", 5000, "at least 5001 rows"},
      {"bert", "tokenizer.json", "/normalizer/type", "NFC", "the normalizer NFC is not supported"},
      {"bert", "tokenizer.json", "/post_processor", nullptr, "one token before the text"},
      {"roberta", "tokenizer.json", "/model/merges/0", "no such", "is not in the vocabulary"},
      {"roberta", "tokenizer.json", "/post_processor/cls/1", 5000, "special token 5000"},
      {"xlm-roberta", "tokenizer.json", "/model/unk_id", 5000, "special token 5000"}};
  for (const Edit& edit : edits) {
    const TempFolder temp;
    std::filesystem::copy(fixture(edit.family), temp.path());
    json edited = read_json(temp.path() / edit.file);
    edited[json::json_pointer(edit.pointer)] = edit.value;
    temp.write(edit.file, edited.dump());
    EXPECT_ERROR(read_pretrained(temp.path(), spec_with(), 1), edit.message);
  }
}

TEST(Bert, ReadsAWholeWindowOfPlainWordsAndNoMore) {
  ModelSpec spec = spec_with();
  spec.architecture = "bert";
  const int word = spec.vocabulary.add("happy");
  const std::unique_ptr<Model> model = make_model(spec);
  const auto& classifier = static_cast<const ClassifierModel&>(*model);
  const nn::CpuWeights weights(
      nn::as_matrices(model->parameters(), nn::initial_weights(model->parameters(), 1)));
  const auto backend = nn::make_cpu_backend(weights);
  EXPECT_EQ(model->window(), 126);
  EXPECT_EQ(classifier.logits(*backend, {std::vector(126, word), std::vector{126}}).cols, 8);
  EXPECT_ERROR(classifier.logits(*backend, {std::vector(127, word), std::vector{127}}), "126 tokens at once");
}

}  // namespace
}  // namespace mien
