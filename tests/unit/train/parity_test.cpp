#include "nn/cpu/kernels.h"
#include "support/helpers.h"
#include "support/tiny_model.h"
#include "support/torch/mock_device.h"
#include "train/learner.h"

namespace mien {
namespace {

using testing::FloatNear;
using testing::Pointwise;

const std::vector<std::vector<int>> kPosts = {{5}, {2, 35, 7, 0, 9, 39, 11, 9, 13}, {20, 21, 22, 23}};
const std::vector<std::vector<int>> kReplies = {{34, 3, 38, 4}, {8}, {39, 36, 10, 0, 2, 6}};
const std::vector<Texts> kDialogues = {
    {kPosts[0]}, {{4, 9}, {30}, {8, 8, 2}, kPosts[1]}, {{6, 7, 8}, kPosts[2]}};
const std::vector<int> kEmotions = {0, 2, 1};

// Every output of the model, each with its rows in the order of the texts.
std::vector<std::vector<float>> run(const Model& model, nn::Backend& backend, const Texts& posts,
                                    const std::vector<Texts>& dialogues, const Texts& replies,
                                    nn::Integers emotions) {
  if (const auto* classifier = dynamic_cast<const ClassifierModel*>(&model)) {
    Texts texts = posts;
    if (model.reads_marked_words()) std::ranges::replace(texts.ids, 7, 40 + 7);
    return {values_of(backend, classifier->logits(backend, texts))};
  }
  const auto& generator = dynamic_cast<const Generator&>(model);
  const ForcedOutputs forced =
      generator.force(backend, prompts_for(generator, backend, dialogues, emotions), replies);
  const auto [expected, given] = generator.classify_replies(backend, forced);
  std::vector<std::vector<float>> outputs;
  for (const nn::Tensor output : {forced.words.log_probabilities, forced.words.gate, forced.final_emotion,
                                  forced.emotion_logits, expected, given}) {
    if (output) outputs.push_back(values_of(backend, output));
  }
  return outputs;
}

std::vector<std::vector<float>> run_together(const Model& model, nn::Backend& backend) {
  return run(model, backend, {kPosts[0], kPosts[1], kPosts[2]}, kDialogues,
             {kReplies[0], kReplies[1], kReplies[2]}, kEmotions);
}

std::vector<std::vector<float>> run_alone(const Model& model, nn::Backend& backend) {
  std::vector<std::vector<float>> outputs;
  for (std::size_t text = 0; text < kPosts.size(); ++text) {
    const auto own =
        run(model, backend, {kPosts[text]}, {kDialogues[text]}, {kReplies[text]}, {&kEmotions[text], 1});
    outputs.resize(own.size());
    for (std::size_t output = 0; output < own.size(); ++output) {
      outputs[output].insert(outputs[output].end(), own[output].begin(), own[output].end());
    }
  }
  return outputs;
}

void expect_equal(const std::vector<std::vector<float>>& actual,
                  const std::vector<std::vector<float>>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t output = 0; output < actual.size(); ++output) {
    ASSERT_FALSE(expected[output].empty());
    EXPECT_THAT(actual[output], Pointwise(FloatNear(1e-4), expected[output])) << "output " << output;
  }
}

TEST(Parity, EveryArchitectureAgreesOnBothBackEndsAndEveryVectorPathAloneOrInABatch) {
  for (const Architecture& architecture : architectures()) {
    for (const char* preset : {"default", "paper"}) {
      SCOPED_TRACE(fmt::format("{} {}", architecture.name, preset));
      TinyModel tiny(std::string(architecture.name), {{"preset", preset}});
      const auto learner = make_learner(tiny.model->parameters(), tiny.weights, {.threads = 1});
      learner->begin_inference();
      const auto expected = run_together(*tiny.model, learner->backend());
      expect_equal(run_alone(*tiny.model, learner->backend()), expected);
      for (const std::string& path : nn::vector_paths()) {
        SCOPED_TRACE(path);
        nn::force_vector_path(path);
        nn::Backend& cpu = tiny.cpu();
        expect_equal(run_together(*tiny.model, cpu), expected);
        expect_equal(run_alone(*tiny.model, cpu), expected);
      }
      nn::force_vector_path("");
    }
  }
}

TEST(Parity, SequencesOfManyLengthsAgreeThoughLibtorchPadsThemInGroups) {
  TinyModel tiny("bilstm");
  Texts texts{};
  for (int text = 0; text < 70; ++text) {
    texts.lengths.push_back(1 + text * 7 % 30);
    for (int word = 0; word < texts.lengths.back(); ++word) texts.ids.push_back((text + word) % 40);
  }
  const auto learner = make_learner(tiny.model->parameters(), tiny.weights, {.threads = 1});
  learner->begin_inference();
  expect_equal(run(*tiny.model, tiny.cpu(), texts, {}, {}, {}),
               run(*tiny.model, learner->backend(), texts, {}, {}, {}));
}

// One update, with every loss that the model's outputs allow. Gives the loss.
float update(const Model& model, Learner& learner) {
  learner.begin_update(1);
  nn::Backend& backend = learner.backend();
  nn::Tensor loss;
  const auto add = [&](nn::Tensor term) { loss = loss ? backend.add(loss, term) : term; };
  if (const auto* classifier = dynamic_cast<const ClassifierModel*>(&model)) {
    const nn::Tensor logits = classifier->logits(backend, Texts{kPosts[0], kPosts[1], kPosts[2]});
    const std::vector<float> each = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    for (const bool multi_label : {false, true})
      add(learner.group_loss(logits, multi_label, {3, each, each, each}, 1));
  } else {
    const auto& generator = dynamic_cast<const Generator&>(model);
    const Texts replies = {kReplies[0], kReplies[1], kReplies[2]};
    const ForcedOutputs forced =
        generator.force(backend, prompts_for(generator, backend, kDialogues, kEmotions), replies);
    add(learner.negative_log_likelihood(forced.words.log_probabilities, forced.targets, 1));
    if (forced.final_emotion) add(learner.norm(forced.final_emotion, 1));
    const auto [expected, given] = generator.classify_replies(backend, forced);
    for (const nn::Tensor logits : {forced.emotion_logits, expected, given}) {
      if (logits) add(learner.cross_entropy(logits, kEmotions, 1));
    }
  }
  learner.update(loss, 0.0003);
  return backend.read(loss)[0];
}

// The losses of three updates, the last by a new learner from the saved state.
std::vector<float> losses(const TinyModel& tiny, const LearnerSettings& settings) {
  const auto learner = make_learner(tiny.model->parameters(), tiny.weights, settings);
  std::vector<float> all = {update(*tiny.model, *learner), update(*tiny.model, *learner)};
  const auto resumed = make_learner(tiny.model->parameters(), tiny.weights, settings);
  resumed->set_weights(learner->weights());
  resumed->set_optimizer_state(learner->optimizer_state());
  all.push_back(update(*tiny.model, *resumed));
  return all;
}

// Calls `check` with a small model of each architecture that learns on libtorch, without dropout.
void for_each_network(const std::function<void(const TinyModel&)>& check) {
  for (const Architecture& architecture : architectures()) {
    if (architecture.name == "wmd" || architecture.name == "lexicon") continue;
    for (const char* preset : {"default", "paper"}) {
      SCOPED_TRACE(fmt::format("{} {}", architecture.name, preset));
      Options::Values options = {{"preset", preset}};
      const TinyModel usual(std::string(architecture.name));
      for (const auto& [name, value] : usual.model->spec().options.values()) {
        if (name.ends_with("dropout")) options[name] = "0";
        if (name == "hidden" || name == "encoder") options[name] = "48";
      }
      check(TinyModel(std::string(architecture.name), options));
    }
  }
}

void expect_learning_as_on_the_cpu(const std::string& device, float tolerance) {
  for_each_network([&](const TinyModel& tiny) {
    const std::vector<float> expected = losses(tiny, {.threads = 1});
    EXPECT_LT(expected.back(), expected.front());
    EXPECT_THAT(losses(tiny, {.device = device}), Pointwise(FloatNear(tolerance * expected[0]), expected));
    EXPECT_THAT(losses(tiny, {.bfloat16 = true, .device = device}),
                Pointwise(FloatNear(0.03F * expected[0]), expected));
  });
}

TEST(Device, EveryArchitectureLearnsWithNoTensorLeftOnTheHost) {
  expect_learning_as_on_the_cpu(kMockDevice, 1e-4F);
}

TEST(Device, AnUpdateWaitsOnlyForTheGradientsNormAndTheLoss) {
  for_each_network([](const TinyModel& tiny) {
    const auto learner = make_learner(tiny.model->parameters(), tiny.weights, {.device = kMockDevice});
    const int before = mock_device_waits();
    update(*tiny.model, *learner);
    EXPECT_EQ(mock_device_waits() - before, 2);
  });
}

TEST(Device, TheMockRefusesATensorOfTheHost) {
  TinyModel tiny("desg");
  const auto host = make_learner(tiny.model->parameters(), tiny.weights, {});
  const auto mock = make_learner(tiny.model->parameters(), tiny.weights, {.device = kMockDevice});
  EXPECT_THROW(mock->backend().join({mock->backend().filled(0, 2, 2), host->backend().filled(0, 2, 2)}),
               std::exception);
  EXPECT_NO_THROW(update(*tiny.model, *mock));  // with dropout
}

TEST(Device, EveryArchitectureLearnsOnAGpu) {
  try {
    open_gpu(0);
  } catch (const std::runtime_error& error) {
    GTEST_SKIP() << error.what();
  }
  expect_learning_as_on_the_cpu("cuda:0", 0.005F);  // cuDNN multiplies in TF32
}

}  // namespace
}  // namespace mien
