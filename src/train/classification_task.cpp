// Trains a classifier on sources that each have their own labels, or only a teacher's.
#include <algorithm>
#include <cmath>
#include <functional>

#include "base/error.h"
#include "text/subwords.h"
#include "train/augment.h"
#include "train/classifier_start.h"
#include "train/classifier_validation.h"
#include "train/embeddings.h"
#include "train/feature_start.h"
#include "train/labelled_texts.h"
#include "train/progress.h"
#include "train/teacher.h"

namespace mien {
namespace {

ModelSpec with_labels(ModelSpec spec, Options& task, const std::vector<Source>& sources) {
  const std::string& labels = task.text("labels");
  spec.labels = labels.empty() ? labels_in(sources) : LabelSet::load(labels);
  spec.multi_label = task.flag("multi_label", std::any_of(sources.begin(), sources.end(), is_multi_label));
  return spec;
}

void drop_unlabelled(LabelledTexts& part) {
  std::size_t kept = 0;
  for (std::size_t text = 0; text < part.texts.size(); ++text) {
    if (part.labels[text].empty()) continue;
    part.texts[kept] = part.texts[text];
    std::swap(part.labels[kept++], part.labels[text]);
  }
  part.texts.resize(kept);
  part.labels.resize(kept);
}

class ClassificationTask final : public Task {
 public:
  ClassificationTask(Recipe& recipe, ModelSpec spec, std::vector<Source> sources, const Team& team)
      : sources_(std::move(sources)),
        schemes_(spec.labels),
        multi_label_(spec.multi_label),
        word_dropout_(recipe.task.number("word_dropout", 0.05, 0, 0.9)),
        teacher_weight_(recipe.task.number("teacher_weight", 0.5, 0, 1)) {
    const double balance = recipe.task.number("balance", 0, 0, 1);
    std::vector<LabelledTexts> parts;
    LabelledTexts all;
    for (const Source& source : sources_) {
      const LabelledTexts& part =
          parts.emplace_back(part_of(source, source.parts[kTrain], !source.recipe.teacher.empty()));
      all.texts.insert(all.texts.end(), part.texts.begin(), part.texts.end());
      // A coarse label names none of the model's.
      if (source.recipe.labels.empty())
        all.labels.insert(all.labels.end(), part.labels.begin(), part.labels.end());
      all.labels.resize(all.texts.size());
    }
    const bool fixed_features = has_fixed_features(spec);
    start_ = fixed_features ? start_features(recipe, std::move(spec), all)
                            : start_classifier(recipe, std::move(spec), all.texts);
    recipe.task.reject_unknown();
    if (fixed_features) start_ = fit_features(std::move(start_), all);
    // Fixed features would have to be measured anew for each changed text, and an encoder has no unknown
    // word.
    if (fixed_features || !model().spec().subwords.empty()) word_dropout_ = 0;
    const std::unique_ptr<Tokenizer> tokenizer = model().make_tokenizer();
    for (std::size_t index = 0; index < parts.size(); ++index) {
      add_source(sources_[index].recipe, parts[index], recipe, team, *tokenizer);
      add_validation(sources_[index]);
    }
    membership_ = schemes_.membership();
    weigh_labels(balance);
    if (epoch_.empty() || validation_.empty())
      throw Error("there are too few labelled texts to train and validate on");
  }

  const Start& start() const override { return start_; }
  const std::vector<int>& epoch() const override { return epoch_; }
  int length(int example) const override { return texts_[example].size(); }
  std::size_t data_hash() const override {
    std::uint64_t hash = texts_.hash();
    for (const std::vector<int>& labels : labels_) {
      for (const int label : labels) hash = combined_key(hash, label);
    }
    return hash;
  }

  BatchLoss loss(Learner& learner, Batch batch, int batch_size, std::uint64_t seed) override {
    nn::Backend& backend = learner.backend();
    const nn::Tensor logits = model().logits(backend, texts_.batch(backend, batch, word_dropout_, seed));
    const std::size_t groups = schemes_.groups();
    std::vector<float> holds(batch.size() * groups);
    std::vector<float> fails(holds.size());
    const std::span<const float> values = backend.read(logits);
    int labelled = 0;
    int right = 0;
    for (std::size_t row = 0; row < batch.size(); ++row) {
      const int example = batch[row];
      set_targets(example, &holds[row * groups], &fails[row * groups]);
      const auto best =
          schemes_[scheme_of_[example]].map(best_label(values.subspan(row * logits.cols, logits.cols)));
      labelled += !labels_[example].empty();
      right += std::count(labels_[example].begin(), labels_[example].end(), best);
    }
    return {learner.group_loss(logits, multi_label_, {schemes_.groups(), membership_, holds, fails},
                               1.0F / batch_size),
            labelled, right};
  }

  Validation validate(Learner& learner) override { return validate_classifier(validation_, learner); }

  ModelSpec finish(Learner& learner) override {
    ModelSpec spec = model().spec();
    if (!multi_label_) return spec;
    const auto own =
        std::find_if(validation_.begin(), validation_.end(), std::mem_fn(&ValidationSet::has_models_labels));
    spec.thresholds =
        own == validation_.end() ? std::vector(spec.labels.size(), 0.5F) : own->thresholds(learner);
    return spec;
  }

  std::string test(const Path& model_file, Learner& learner) override {
    std::string report;
    if (!learner.team().leads()) return report;
    for (const Source& source : sources_) {
      const LabelledTexts part = part_of(source, source.parts[kTest], false);
      if (part.texts.empty()) continue;
      report += fmt::format(
          "Scores on {} test texts of {}:\n{}", part.texts.size(), source.recipe.path.filename().string(),
          test_classifier(model_file, source.recipe.labels, part, multi_label_ && is_multi_label(source)));
    }
    return report;
  }

 private:
  const ClassifierModel& model() const { return static_cast<const ClassifierModel&>(*start_.model); }

  LabelledTexts part_of(const Source& source, const Records& records, bool keep_unlabelled) {
    LabelledTexts part = labelled_texts(records, source.recipe.path,
                                        schemes_[schemes_.add(source.recipe.labels)].labels, !multi_label_);
    const std::size_t all = part.texts.size();
    if (!keep_unlabelled) drop_unlabelled(part);
    if (part.texts.size() < all && !source.recipe.ignore_labels) {
      note("Left out {} texts of {} that have no label.", all - part.texts.size(),
           source.recipe.path.string());
    }
    return part;
  }

  // The source's own texts, and those that are made from them.
  void add_source(const SourceRecipe& source, const LabelledTexts& part, const Recipe& recipe,
                  const Team& team, Tokenizer& tokenizer) {
    const int scheme = schemes_.add(source.labels);
    const std::shared_ptr<const LoadedModel> teacher =
        source.teacher.empty() ? nullptr : load_model(source.teacher);
    if (teacher && (teacher->spec().labels.names() != schemes_[0].labels.names() ||
                    teacher->spec().multi_label != multi_label_)) {
      throw Error("the teacher {} has other labels than the student", teacher->path.string());
    }
    const auto add = [&](const LabelledTexts& texts, int repeat, bool taught) {
      const std::vector<float> scores =
          taught ? teacher_scores(*teacher, texts.texts, recipe.learner, team) : std::vector<float>();
      for (std::size_t text = 0; text < texts.texts.size(); ++text) {
        epoch_.insert(epoch_.end(), repeat, texts_.size());
        texts_.add(tokenizer, texts.texts[text], model().window());
        labels_.push_back(texts.labels[text]);
        scheme_of_.push_back(scheme);
        teacher_row_.push_back(
            taught ? static_cast<int>(teacher_scores_.size() / schemes_[0].labels.size() + text) : -1);
      }
      teacher_scores_.insert(teacher_scores_.end(), scores.begin(), scores.end());
    };
    add(part, source.repeat, teacher != nullptr);
    if (teacher && source.augment > 0) {
      const std::string& subwords = teacher->spec().subwords;
      const std::vector<std::string> made =
          augment(part.texts, subwords.empty() ? std::vector<std::string>() : whole_words(subwords),
                  source.augment * part.texts.size(), recipe.seed);
      add({{made.begin(), made.end()}, LabelLists(made.size())}, 1, true);
    }
    if (source.letters > 0) {
      const Letters made = compose_letters(part, schemes_[scheme].labels.neutral(), source.letter_frames,
                                           source.letters * part.texts.size(), recipe.seed);
      add({{made.texts.begin(), made.texts.end()}, made.labels}, 1, false);
    }
  }

  void add_validation(const Source& source) {
    LabelledTexts part = part_of(source, source.parts[kValidation], false);
    if (part.texts.empty()) return;
    validation_.emplace_back(model(), schemes_[schemes_.add(source.recipe.labels)], std::move(part),
                             multi_label_ && is_multi_label(source));
  }

  // Rare labels get more weight, by the power `balance`. The output starts at each label's base rate, so that
  // the first updates are not spent on learning it.
  void weigh_labels(double balance) {
    std::vector<double> counts(schemes_.groups(), 1);
    std::vector<double> totals(schemes_.groups(), 2);
    for (const int example : epoch_) {
      if (labels_[example].empty()) continue;
      const LabelSchemes::Scheme& scheme = schemes_[scheme_of_[example]];
      for (const int label : labels_[example]) ++counts[scheme.first_group + label];
      for (int label = 0; label < scheme.labels.size(); ++label) ++totals[scheme.first_group + label];
    }
    const double most = *std::max_element(counts.begin(), counts.end());
    for (const double count : counts) label_weights_.push_back(std::pow(most / count, balance));
    std::vector<float>& bias = start_.weights[find_parameter(model().parameters(), "output.bias").value()];
    for (std::size_t label = 0; label < bias.size(); ++label) {
      bias[label] = std::log(label_weights_[label] * counts[label] /
                             (totals[label] - (multi_label_ ? counts[label] : 0)));
    }
  }

  void set_targets(int example, float* holds, float* fails) const {
    const std::vector<int>& labels = labels_[example];
    const float soft = teacher_row_[example] < 0 ? 0 : labels.empty() ? 1 : teacher_weight_;
    if (!labels.empty()) {
      const LabelSchemes::Scheme& scheme = schemes_[scheme_of_[example]];
      std::fill_n(fails + scheme.first_group, scheme.labels.size(), 1 - soft);
      for (const int label : labels) {
        const int group = scheme.first_group + label;
        holds[group] = (1 - soft) * label_weights_[group];
        fails[group] = 0;
      }
    }
    const std::size_t count = soft > 0 ? model().spec().labels.size() : 0;
    for (std::size_t label = 0; label < count; ++label) {
      const float score = teacher_scores_[teacher_row_[example] * count + label];
      holds[label] += soft * score * label_weights_[label];
      fails[label] += soft * (1 - score);
    }
  }

  std::vector<Source> sources_;
  LabelSchemes schemes_;
  bool multi_label_;
  double word_dropout_;
  float teacher_weight_;
  Start start_;
  std::vector<float> membership_;
  std::vector<float> label_weights_;  // one for each group
  // One entry or row for each example.
  TokenStore texts_;
  LabelLists labels_;
  std::vector<int> scheme_of_;
  std::vector<int> teacher_row_;  // in teacher_scores_, or -1

  std::vector<float> teacher_scores_;
  std::vector<int> epoch_;
  std::vector<ValidationSet> validation_;
};

}  // namespace

std::unique_ptr<Task> make_classification_task(Recipe& recipe, ModelSpec spec, std::vector<Source> sources,
                                               const Team& team) {
  spec = with_labels(std::move(spec), recipe.task, sources);
  return std::make_unique<ClassificationTask>(recipe, std::move(spec), std::move(sources), team);
}

}  // namespace mien
