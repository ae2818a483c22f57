#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/options.h"
#include "emotion/labels.h"
#include "nn/backend.h"
#include "text/language.h"
#include "text/tokenizer.h"

namespace mien {

// What `mien info` shows.
struct Card {
  std::string description;
  std::string licence;
  std::vector<std::string> sources;       // each with its credit and terms
  std::map<std::string, double> figures;  // measured on validation data
};

// All of a model but its weights.
struct ModelSpec {
  std::string architecture;
  Options options;
  LabelSet labels;
  std::vector<Language> languages;
  Vocabulary vocabulary;
  WordReading reading;
  std::string subwords;  // a pretrained encoder's tokenizer, which stands in for `vocabulary`
  Card card;

  // Classifiers only.
  bool multi_label = false;
  std::vector<float> thresholds;  // one a label, when multi_label

  // Generators only. The vocabulary ends with each emotion's lexicon: that of emotion e is the ids from
  // lexicon_bounds[e] to lexicon_bounds[e + 1].
  std::vector<int> lexicon_bounds;
  std::vector<float> reply_counts;  // [heard, reply]: how often each emotion answers each in the corpus

  // A text without letters has no language, and any model may read it.
  bool knows(std::optional<Language> language) const {
    return !language || std::count(languages.begin(), languages.end(), *language) > 0;
  }
};

// An architecture: it declares its parameters, and computes on whichever back end holds their values.
class Model {
 public:
  explicit Model(ModelSpec spec) : spec_(std::move(spec)) {}
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  const ModelSpec& spec() const { return spec_; }
  const nn::Parameters& parameters() const { return parameters_; }

  // It must not outlive the model.
  virtual std::unique_ptr<Tokenizer> make_tokenizer() const {
    return std::make_unique<WordTokenizer>(spec_.vocabulary, spec_.reading);
  }
  // The most tokens that it reads at once.
  virtual int window() const { return 200; }
  // See WordReading::negation.
  virtual bool reads_marked_words() const { return false; }

 protected:
  // The largest layer width that a setting may ask for.
  static constexpr int kMaxWidth = 8192;

  ModelSpec spec_;
  nn::Parameters parameters_;
};

class ClassifierModel : public Model {
 public:
  using Model::Model;

  // [texts, labels], for a sigmoid when the model is multi-label and a softmax when it is not.
  virtual nn::Tensor logits(nn::Backend& backend, const nn::TokenBatch& texts) const = 0;
};

// Turns one text's logits into scores, in place.
void logits_to_scores(bool multi_label, std::span<float> values);

}  // namespace mien
