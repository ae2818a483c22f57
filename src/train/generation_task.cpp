// Trains a reply model on dialogues. Each model's outputs decide its loss: DESG's equation 24, ECM's, or
// DialogCIN's equation 21.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "nn/layers.h"
#include "train/generator_start.h"
#include "train/reply_examples.h"

namespace mien {
namespace {

class GenerationTask final : public Task {
 public:
  GenerationTask(Recipe& recipe, ModelSpec spec, const std::vector<Source>& sources, const Team& team)
      : noise_{.word = recipe.task.number("word_dropout", 0.05, 0, 0.9),
               .dialogue = recipe.task.number("post_dropout", 0.05, 0, 0.9)},
        classifier_weight_(recipe.task.number("classifier_weight", 0.01, 0, 100)),
        selector_weight_(recipe.task.number("selector_weight", spec.architecture == "ecm" ? 1 : 0, 0, 100)),
        predictor_weight_(recipe.task.number("predictor_weight", 0.3, 0, 0.99)) {
    const double balance = recipe.task.number("balance", 0, 0, 1);
    const GeneratorStart make_start(recipe, sources);
    PairMaker maker(recipe.task, sources, make_start.chinese_unit(), make_start.inherited_emotions());
    recipe.task.reject_unknown();
    spec.labels = maker.emotions();

    const auto dialogues_of = [&](Part part) {
      Dialogues dialogues;
      for (const Source& source : sources) maker.add(source.parts[part], source.recipe, team, dialogues);
      return dialogues;
    };
    const Dialogues training = dialogues_of(kTrain);
    const Dialogues validation = dialogues_of(kValidation);
    const Dialogues test = dialogues_of(kTest);
    maker.report();
    if (training.pairs.empty() || validation.pairs.empty())
      throw Error("a reply model needs dialogues of two turns or more, to train and to validate on");
    TokenStore replies;
    start_ = make_start(std::move(spec), training, replies);
    training_ = {training, model(), std::move(replies)};
    const ModelSpec& made = model().spec();
    validation_ = {validation, model(), encode_replies(validation, made.vocabulary, made.reading)};
    test_ = {test, model(), encode_replies(test, made.vocabulary, made.reading)};
    list_epoch(training, balance);
  }

  const Start& start() const override { return start_; }
  const std::vector<int>& epoch() const override { return epoch_; }
  int length(int example) const override { return training_.replies()[example].size(); }
  std::size_t data_hash() const override { return training_.hash(); }

  BatchLoss loss(Learner& learner, Batch batch, int batch_size, std::uint64_t seed) override {
    nn::Backend& backend = learner.backend();
    noise_.seed = seed;
    const ForcedOutputs forced = training_.force(backend, model(), batch, noise_);
    const nn::Integers emotions =
        nn::generate(backend, batch.size(), [&](int row) { return training_.emotion(batch[row]); });
    // The papers sum over a reply's words. One fixed divisor keeps that, where each batch's own count of
    // words would favour the batches of short replies.
    const float weight = 1 / (mean_words_ * batch_size);
    nn::Tensor loss = learner.negative_log_likelihood(forced.words.log_probabilities, forced.targets, weight);
    const auto add = [&](nn::Tensor term) { loss = backend.add(loss, term); };

    if (forced.final_emotion) add(learner.norm(forced.final_emotion, weight));  // DESG's 19
    if (forced.words.gate && selector_weight_ > 0) add(selector_loss(learner, forced, emotions, weight));
    if (classifier_weight_ > 0) {
      if (const auto [expected, given] = model().classify_replies(backend, forced); expected) {
        add(learner.cross_entropy(expected, emotions, classifier_weight_ * weight));  // DESG's 22
        // Learning from real replies too keeps the classifier from agreeing on a private code with the
        // decoder.
        add(learner.cross_entropy(given, emotions, weight));
      }
    }
    if (forced.emotion_logits) add(predictor_loss(learner, forced, batch, emotions, weight));
    return {loss};
  }

  Validation validate(Learner& learner) override {
    const double loss = loss_per_word(learner, validation_);
    return {.loss = loss, .measure = "perplexity", .value = std::exp(loss), .merit = -loss};
  }

  ModelSpec finish(Learner& /*learner*/) override { return model().spec(); }

  std::string test(const Path& /*model_file*/, Learner& learner) override {
    if (test_.size() == 0) return "";
    return fmt::format("Perplexity on {} test pairs: {:.2f}\n", test_.size(),
                       std::exp(loss_per_word(learner, test_)));
  }

 private:
  const Generator& model() const { return static_cast<const Generator&>(*start_.model); }

  // ECM's type selector: the gate should open exactly at the emotion's words.
  nn::Tensor selector_loss(Learner& learner, const ForcedOutputs& forced, nn::Integers emotions,
                           float weight) const {
    nn::Backend& backend = learner.backend();
    const std::vector<int>& bounds = model().spec().lexicon_bounds;
    const nn::Integers wanted = nn::pick(backend, emotions, nn::sequence_of_rows(backend, forced.lengths));
    const nn::Integers emotional = nn::generate(backend, wanted.size(), [&](int row) {
      return forced.targets[row] >= bounds[wanted[row]] && forced.targets[row] < bounds[wanted[row] + 1];
    });
    const nn::Tensor gate = forced.words.gate;
    return learner.cross_entropy(backend.join({backend.filled(0, gate.rows, 1), gate}), emotional,
                                 selector_weight_ * weight);
  }

  // DialogCIN's equations 21 and 23, divided by 1 - lambda so that the words' loss keeps its size.
  nn::Tensor predictor_loss(Learner& learner, const ForcedOutputs& forced, Batch batch, nn::Integers emotions,
                            float weight) const {
    nn::Backend& backend = learner.backend();
    std::vector<int> rows;
    for (int row = 0; row < std::ssize(batch); ++row) {
      if (teaches_choice_[batch[row]]) rows.push_back(row);
    }
    return learner.cross_entropy(backend.take_rows(forced.emotion_logits, rows),
                                 nn::pick(backend, emotions, rows),
                                 weight * predictor_weight_ / (1 - predictor_weight_));
  }

  // Replies in a rare emotion come several times, by the power `balance`.
  void list_epoch(const Dialogues& dialogues, double balance) {
    std::vector<double> counts(model().spec().labels.size());
    for (const Dialogues::Pair& pair : dialogues.pairs) ++counts[pair.emotion];
    const double even = static_cast<double>(dialogues.pairs.size()) / counts.size();
    double words = 0;
    for (int index = 0; index < training_.size(); ++index) {
      const Dialogues::Pair& pair = dialogues.pairs[index];
      const long times =
          pair.source->repeat * std::max(1L, std::lround(std::pow(even / counts[pair.emotion], balance)));
      epoch_.insert(epoch_.end(), times, index);
      words += times * (length(index) + 1.0);
      teaches_choice_.push_back(pair.source->teaches_choice);
    }
    mean_words_ = words / epoch_.size();
  }

  double loss_per_word(Learner& learner, const ReplyExamples& examples) const {
    std::array<double, 2> sums{};
    auto& [loss, words] = sums;
    const std::vector<std::vector<int>> batches = examples.replies().batches_by_length();
    for (std::size_t index = 0; index < batches.size(); ++index) {
      if (!learner.team().takes(index)) continue;
      learner.begin_inference();
      const ForcedOutputs forced = examples.force(learner.backend(), model(), batches[index]);
      loss += learner.backend().read(
          learner.negative_log_likelihood(forced.words.log_probabilities, forced.targets, 1))[0];
      words += forced.targets.size();
    }
    learner.team().sum(sums);
    return loss / words;
  }

  PromptNoise noise_;
  float classifier_weight_;
  float selector_weight_;
  float predictor_weight_;
  float mean_words_ = 1;
  Start start_;
  ReplyExamples training_;
  ReplyExamples validation_;
  ReplyExamples test_;
  std::vector<int> epoch_;
  std::vector<bool> teaches_choice_;
};

}  // namespace

std::unique_ptr<Task> make_generation_task(Recipe& recipe, ModelSpec spec, const std::vector<Source>& sources,
                                           const Team& team) {
  return std::make_unique<GenerationTask>(recipe, std::move(spec), sources, team);
}

}  // namespace mien
