#include "fasttext_peer.h"

#include "base/error.h"

#ifdef MIEN_FASTTEXT
#include <fasttext.h>
#include <loss.h>

#include <algorithm>
#include <sstream>
#include <unordered_set>

#include "emotion/labels.h"
#include "eval/classification.h"
#include "text/words.h"

namespace mien::bench {
namespace {

constexpr const char* kLabelPrefix = "__label__";

// fastText only splits at spaces. It gets folded words, marks and Chinese characters with spaces between.
class LineMaker {
 public:
  // Valid until the next call.
  const std::string& operator()(std::string_view text) {
    line_.clear();
    for (const std::string_view word : splitter_.split(text)) line_.append(word).push_back(' ');
    return line_.append(fasttext::Dictionary::EOS);
  }

 private:
  WordSplitter splitter_{ChineseUnit::characters};
  std::string line_;
};

// All scores by the shortest way: FastText::predict() would also allocate, take logarithms and sort.
class Scorer : public fasttext::FastText {
 public:
  explicit Scorer(const std::string& path) {
    loadModel(path);
    loss_function_ = createLoss(output_);
    state_ = std::make_unique<fasttext::Model::State>(args_->dim, dict_->nlabels(), 0);
  }

  std::span<const float> operator()(const std::string& line) {
    find_rows(*dict_, line);
    model_->computeHidden(rows_, *state_);
    loss_function_->computeOutput(*state_);
    return {state_->output.data(), static_cast<std::size_t>(state_->output.size())};
  }

  int label_count() const { return dict_->nlabels(); }

  int label_id(const std::string& name) const {
    const int id = dict_->getId(kLabelPrefix + name);
    if (id < 0) throw Error("fastText's training texts lack the label {}", name);
    return id - dict_->nwords();
  }

 private:
  template <class Dictionary>
  void find_rows(const Dictionary& dictionary, const std::string& line) {
    if constexpr (requires { dictionary.getStringNoNewline(line, rows_, labels_); }) {  // since 0.9.3
      dictionary.getStringNoNewline(line, rows_, labels_);
    } else {
      stream_.clear();
      stream_.str(line);
      dictionary.getLine(stream_, rows_, labels_);
    }
  }

  std::shared_ptr<fasttext::Loss> loss_function_;
  std::unique_ptr<fasttext::Model::State> state_;
  std::istringstream stream_;
  std::vector<std::int32_t> rows_;
  std::vector<std::int32_t> labels_;
};

using Lines = std::vector<std::string>;

Lines lines_of(const Texts& texts) {
  LineMaker line_of;
  Lines lines;
  for (const Turn& turn : texts) lines.push_back(line_of(turn.text));
  return lines;
}

LabelLists truth_of(const Scorer& scorer, const Texts& texts) {
  LabelLists truth;
  for (const Turn& turn : texts) {
    std::vector<int>& labels = truth.emplace_back();
    for (const std::string& name : turn.labels) labels.push_back(scorer.label_id(name));
  }
  return truth;
}

Splits<double> macro_f1(Scorer& scorer, const Splits<Texts>& texts, const Splits<Lines>& lines) {
  const int label_count = scorer.label_count();
  const bool multi_label = std::any_of(texts.validation.begin(), texts.validation.end(),
                                       [](const Turn& turn) { return turn.labels.size() > 1; });
  std::vector<float> validation_scores;
  for (const std::string& line : lines.validation) {
    const std::span<const float> scores = scorer(line);
    validation_scores.insert(validation_scores.end(), scores.begin(), scores.end());
  }
  const std::vector<float> thresholds =
      choose_thresholds(truth_of(scorer, texts.validation), validation_scores, label_count);

  const auto on = [&](const Texts& split, const Lines& split_lines) {
    LabelLists predicted;
    for (const std::string& line : split_lines) {
      const std::span<const float> scores = scorer(line);
      const int best = best_label(scores);
      std::vector<int>& present = predicted.emplace_back();
      for (int label = 0; label < label_count; ++label) {
        if (multi_label ? scores[label] >= thresholds[label] : label == best) present.push_back(label);
      }
    }
    return score_classification(truth_of(scorer, split), predicted, label_count).macro.f1;
  };
  return {on(texts.validation, lines.validation), on(texts.test, lines.test)};
}

std::size_t write_training_lines(const Job& job, const Path& path) {
  LineMaker line_of;
  std::unordered_set<std::string> held_out;
  for (const std::string& split : {job.validation, job.test}) {
    for (const Turn& turn : read_texts(split, 0)) held_out.insert(line_of(turn.text));
  }
  OutputFile file(path);
  std::size_t count = 0;
  for (const Turn& turn : read_texts(job.train, 0)) {
    const std::string& line = line_of(turn.text);
    if (held_out.contains(line)) continue;
    for (const std::string& name : turn.labels) file.stream() << kLabelPrefix << name << ' ';
    file.stream() << std::string_view(line).substr(0, line.size() - fasttext::Dictionary::EOS.size()) << '\n';
    ++count;
  }
  file.commit();
  return count;
}

}  // namespace

std::string fasttext_build() { return MIEN_FASTTEXT; }

JsonObject train_fasttext(const Job& job) {
  if (job.fasttext_models.size() != 1) throw UsageError("name one model with --fasttext");
  const std::string& model = job.fasttext_models.front();
  const std::string lines = model + ".txt";
  const std::string unfinished = model + ".part";
  const std::size_t count = write_training_lines(job, lines);

  std::vector<std::string> words = {"fasttext", "supervised", "-input", lines, "-output", unfinished};
  for (const std::string& setting : job.fasttext_settings) {
    const std::size_t equals = setting.find('=');
    words.insert(words.end(), {"-" + setting.substr(0, equals), setting.substr(equals + 1)});
  }
  fasttext::Args arguments;
  arguments.parseArgs(words);
  fasttext::FastText trainer;
  trainer.train(arguments);
  trainer.saveModel(unfinished);
  std::filesystem::rename(unfinished, model);
  std::filesystem::remove(lines);
  return JsonObject().add("texts", count);
}

std::vector<Contender> fasttext_contenders(const std::string& model, const Splits<Texts>& texts) {
  const auto scorer = std::make_shared<Scorer>(model);
  const auto lines =
      std::make_shared<Splits<Lines>>(Splits<Lines>{lines_of(texts.validation), lines_of(texts.test)});
  const Splits<double> f1 = macro_f1(*scorer, texts, *lines);
  const auto facts = [&](bool splits) {
    return JsonObject()
        .add("splits", splits)
        .add("macro_f1", f1.test)
        .add("validation_macro_f1", f1.validation);
  };
  const auto from_text = [scorer, line_of = std::make_shared<LineMaker>()](const Turn& turn) {
    (*scorer)((*line_of)(turn.text));
  };
  const auto from_line = [scorer](const std::string& line) { (*scorer)(line); };
  return {{model, [&texts, from_text] { return passes_over(texts, from_text); }, facts(true)},
          {model, [lines, from_line] { return passes_over(*lines, from_line); }, facts(false)}};
}

}  // namespace mien::bench

#else

namespace mien::bench {

constexpr const char* kMissing = "this build has no fastText; see docs/performance.md";

std::string fasttext_build() { return {}; }
JsonObject train_fasttext(const Job&) { throw Error("{}", kMissing); }
std::vector<Contender> fasttext_contenders(const std::string&, const Splits<Texts>&) {
  throw Error("{}", kMissing);
}

}  // namespace mien::bench

#endif
