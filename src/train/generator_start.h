#pragma once

#include "models/model_file.h"
#include "train/pairs.h"
#include "train/task.h"
#include "train/word_counts.h"

namespace mien {

// Builds a reply model with its vocabulary, lexicons and first weights, or takes them from task.start_from.
class GeneratorStart {
 public:
  // Reads [vocabulary], task.start_from, task.new_words, task.lexicon and task.lexicon_words.
  GeneratorStart(Recipe& recipe, const std::vector<Source>& sources);

  ChineseUnit chinese_unit() const;
  // Null without task.start_from.
  const LabelSet* inherited_emotions() const { return trained_ ? &trained_->spec().labels : nullptr; }
  // `spec` has its architecture, options and labels. `replies` gets those of `dialogues` in the model's ids.
  Start operator()(ModelSpec spec, const Dialogues& dialogues, TokenStore& replies) const;

 private:
  void inherit(ModelSpec& spec) const;
  std::vector<std::string> words_of(std::span<const std::string_view> texts) const;
  Vocabulary inherited_words(std::span<const std::string_view> texts) const;

  VocabularySettings settings_;
  std::shared_ptr<const LoadedModel> trained_;
  bool adds_words_;
  Path lexicon_file_;
  int lexicon_size_;
  std::uint64_t seed_;
};

}  // namespace mien
