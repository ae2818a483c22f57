#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.h"
#include "eval/evaluation.h"
#include "eval/label_space.h"
#include "eval/measures/labels.h"

namespace mien {
namespace {

constexpr double kUsualThreshold = 0.5;

bool has(const std::vector<int>& labels, int label) { return std::ranges::count(labels, label) > 0; }

void add_once(std::vector<int>& labels, std::optional<int> label) {
  if (label && !has(labels, *label)) labels.push_back(*label);
}

void leave_out_ignored(TestSet& test, const EvalOptions& options) {
  if (options.ignored.empty()) return;
  std::vector<std::string> known = test.labels();
  std::set<std::string> ignored;
  for (const std::string& name : known) {
    if (is_ignored(name, options.ignored, options.labels)) ignored.insert(name);
  }
  // Data without neutral rows is the usual reason to ignore it, so that is no mistake.
  known.emplace_back("neutral");
  if (options.labels) std::ranges::copy(options.labels->names(), std::back_inserter(known));
  for (const std::string& name : options.ignored) {
    if (std::ranges::count(known, canonical_emotion(name), canonical_emotion) == 0) {
      throw UsageError("--ignore {}: there is no such label; the data has {}", name, some_of(test.labels()));
    }
  }
  test.leave_out("with only ignored labels", [&](const TestRow& row) {
    return std::ranges::all_of(row.labels, [&](const std::string& name) { return ignored.contains(name); });
  });
}

struct Truth {
  LabelLists labels;
  bool several = false;            // some row has more than one
  std::vector<float> intensities;  // [rows, labels]; empty unless the data has grades
};

Truth place_truth(const TestSet& test, LabelSpace& space) {
  Truth truth;
  const int width = space.size();
  truth.intensities.resize(test.rows().size() * width);
  std::set<float> grades;
  for (const TestRow& row : test.rows()) {
    float* intensities = &truth.intensities[truth.labels.size() * width];
    std::vector<int>& labels = truth.labels.emplace_back();
    for (std::size_t index = 0; index < row.labels.size(); ++index) {
      const std::optional<int> label = space.place(row.labels[index]);
      add_once(labels, label);
      if (!label || row.intensities.empty()) continue;
      intensities[*label] = std::max(intensities[*label], row.intensities[index]);
      if (row.intensities[index] > 0) grades.insert(row.intensities[index]);
    }
    truth.several |= labels.size() > 1;
  }
  if (grades.size() < 2) truth.intensities.clear();
  return truth;
}

// A system's answers in the evaluation's labels.
struct Answers {
  LabelLists chosen;
  std::vector<float> scores;  // [rows, labels]; empty when it gives none
  std::vector<Guess> guesses;
};

Answers from_labels(const Predictions& predictions, LabelSpace& space) {
  Answers answers;
  for (const std::vector<int>& own : predictions.chosen) {
    std::vector<int>& chosen = answers.chosen.emplace_back();
    for (const int label : own) add_once(chosen, space.place(predictions.labels[label]));
  }
  return answers;
}

Answers from_scores(const Predictions& predictions, const LabelSpace& space, const Truth& truth,
                    std::optional<double> threshold) {
  using Scores = Predictions::Scores;
  const LabelMap map = space.map_from(predictions.labels);
  const std::size_t width = predictions.labels.size();
  const bool takes_best = !threshold && (!truth.several || predictions.kind == Scores::exclusive);
  // As in data with a column for each emotion, no emotion at all then stands for neutral.
  const std::optional<int> when_none =
      LabelSet(predictions.labels).neutral() ? std::nullopt : space.find("neutral");
  Answers answers;
  std::vector<float> scores;
  for (std::size_t row = 0; row < truth.labels.size(); ++row) {
    map.apply(std::span(predictions.scores).subspan(row * width, width),
              predictions.kind == Scores::independent, scores);
    answers.scores.insert(answers.scores.end(), scores.begin(), scores.end());
    const int best = best_label(scores);
    std::vector<int>& chosen = answers.chosen.emplace_back();
    if (takes_best) {
      if (scores[best] > 0) chosen = {best};
    } else if (!threshold && !predictions.chosen.empty()) {
      for (const int label : predictions.chosen[row]) add_once(chosen, map(label));
    } else {
      for (int label = 0; label < space.size(); ++label) {
        if (scores[label] >= static_cast<float>(threshold.value_or(kUsualThreshold))) chosen.push_back(label);
      }
    }
    if (chosen.empty()) add_once(chosen, when_none);
    if (predictions.kind == Scores::intensities) continue;
    const double total =
        predictions.kind == Scores::exclusive ? std::reduce(scores.begin(), scores.end()) : 1;
    answers.guesses.push_back({static_cast<float>(ratio(scores[best], total)), has(truth.labels[row], best)});
  }
  return answers;
}

// Says which names were changed or found no place, so that no mapping goes unseen.
void note_mapping(Evaluation& evaluation, const std::string& owner, const std::vector<std::string>& names,
                  const LabelSpace& space) {
  std::map<int, std::vector<std::string>> merged;
  std::vector<std::string> groups, unplaced;
  for (const std::string& name : names) {
    const std::optional<int> label = space.find(name);
    if (!label) unplaced.push_back(name);
    if (label && space.names()[*label] != name) merged[*label].push_back(name);
  }
  groups.reserve(merged.size());
  for (const auto& [label, others] : merged)
    groups.push_back(some_of(others) + " as " + space.names()[label]);
  if (!groups.empty()) evaluation.remark(owner, fmt::format("counts {}", fmt::join(groups, "; ")));
  if (!unplaced.empty()) evaluation.remark(owner, "has labels that are not used: " + some_of(unplaced));
}

void note_gaps(Evaluation& evaluation, const SystemResult& system, const Predictions& predictions,
               const LabelSpace& space) {
  std::vector<int> offered;
  for (const std::string& name : predictions.labels) add_once(offered, space.find(name));
  std::vector<std::string> lacking, never_true;
  bool overlaps = false;
  for (int label = 0; label < space.size(); ++label) {
    const PrecisionRecall& counts = system.scores.per_label[label];
    overlaps |= counts.support > 0 && has(offered, label);
    if (counts.support > 0 && counts.predicted == 0 && !has(offered, label))
      lacking.push_back(space.names()[label]);
    if (counts.support == 0 && counts.predicted > 0) never_true.push_back(space.names()[label]);
  }
  if (!overlaps && never_true.size() > 1) {
    throw Error("{} has none of the data's labels ({}), but {}", system.name, some_of(lacking),
                some_of(never_true));
  }
  if (!lacking.empty())
    evaluation.remark(system.name, "has no label for these, and misses them: " + some_of(lacking));
  if (!never_true.empty()) {
    evaluation.remark(system.name, "predicts labels that no row has, with F1 0 in the macro average: " +
                                       some_of(never_true));
  }
}

std::vector<Scorer> scorers_of(const Answers& answers, const Truth& truth, const LabelSpace& space,
                               int data_labels) {
  const std::optional<int> neutral = space.find("neutral");
  std::vector scorers{f1_scorer(truth.labels, answers.chosen, space.size(), neutral)};
  if (!answers.guesses.empty()) scorers.push_back(calibration_scorer(answers.guesses));
  if (!answers.scores.empty() && !truth.intensities.empty()) {
    std::vector<int> emotions(data_labels);
    std::iota(emotions.begin(), emotions.end(), 0);
    std::erase(emotions, neutral);
    scorers.push_back(correlation_scorer(truth.intensities, answers.scores, data_labels, emotions));
  }
  return scorers;
}

void add_output_column(TableRows& table, const std::string& name, const LabelLists& lists,
                       const LabelSpace& space) {
  table[0].push_back(name);
  for (std::size_t row = 0; row < lists.size(); ++row) {
    std::string& cell = table[row + 1].emplace_back();
    for (const int label : lists[row]) cell += (cell.empty() ? "" : ",") + space.names()[label];
  }
}

std::string decision_rule(const Truth& truth, std::optional<double> threshold) {
  if (threshold) return fmt::format("give every label that reaches {}", *threshold);
  if (!truth.several) return "give their best label, since each row has one";
  return fmt::format(
      "of independent labels give each one that reaches the model's own threshold, or {} in a file",
      kUsualThreshold);
}

}  // namespace

Evaluation evaluate_classifiers(TestSet test, const EvalOptions& options) {
  test.leave_out("without a label", [](const TestRow& row) { return row.labels.empty(); });
  leave_out_ignored(test, options);
  const std::vector<std::string> texts = test.column(&TestRow::text);
  std::vector<Predictions> predictions;
  std::vector<std::string> kept_apart;
  for (const System& system : options.systems) {
    predictions.push_back(system.is_model ? run_classifier(system.source, texts)
                                          : read_predictions(system.source, test, options.outputs));
    std::ranges::copy(synonyms_among(predictions.back().labels), std::back_inserter(kept_apart));
  }

  // Scores choose among the data's labels. Labels that a file has already chosen may add to them.
  LabelSpace space(test.labels(), options.labels, options.ignored, kept_apart);
  const Truth truth = place_truth(test, space);
  const LabelSpace data_space = space;
  std::vector<Answers> answers;
  answers.reserve(predictions.size());
  for (const Predictions& own : predictions) {
    answers.push_back(own.scores.empty() ? from_labels(own, space)
                                         : from_scores(own, data_space, truth, options.threshold));
  }

  Evaluation evaluation(test);
  evaluation.labels = space.names();
  evaluation.outputs = {{"text"}};
  for (const std::string& text : texts) evaluation.outputs.push_back({text});
  add_output_column(evaluation.outputs, "truth", truth.labels, space);
  if (std::ranges::any_of(answers, [](const Answers& own) { return !own.scores.empty(); })) {
    evaluation.remark("Scores", decision_rule(truth, options.threshold));
  }
  note_mapping(evaluation, "The data", test.labels(), space);
  std::vector<std::vector<Scorer>> scorers;
  for (std::size_t index = 0; index < answers.size(); ++index) {
    const Answers& own = answers[index];
    const SystemResult& system = evaluation.systems.emplace_back(
        SystemResult{.name = options.systems[index].name,
                     .scores = score_classification(truth.labels, own.chosen, space.size()),
                     .confusion = confusion_matrix(truth.labels, own.chosen, space.size()),
                     .calibration = calibration_curve(own.guesses)});
    evaluation.remark(system.name, predictions[index].remark);
    note_mapping(evaluation, system.name, predictions[index].labels, own.scores.empty() ? space : data_space);
    note_gaps(evaluation, system, predictions[index], space);
    add_output_column(evaluation.outputs, system.name, own.chosen, space);
    scorers.push_back(scorers_of(own, truth, space, data_space.size()));
  }
  evaluation.estimate_all(scorers, test.groups(), options.bootstrap);
  return evaluation;
}

}  // namespace mien
