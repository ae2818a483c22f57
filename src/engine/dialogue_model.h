#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "engine/history.h"
#include "models/generator.h"
#include "models/model_file.h"

namespace mien {

// A generator with what one thread needs to run it.
class DialogueModel {
 public:
  explicit DialogueModel(std::shared_ptr<const LoadedModel> file);

  // Resets the back end, and makes a prompt that lasts until the next call. `history` is not empty.
  Prompts prompt(History history, int emotion);

  const LoadedModel& file() const { return *file_; }
  const Generator& generator() const { return file_->generator(); }
  const ModelSpec& spec() const { return file_->spec(); }
  nn::Backend& backend() { return *backend_; }
  Tokenizer& tokenizer() { return *tokenizer_; }

 private:
  // The end of a long turn is what a reply answers.
  nn::TokenBatch tokens_of(std::string_view turn);
  nn::Tensor vector_of(const HistoryTurn& turn);

  std::shared_ptr<const LoadedModel> file_;
  std::unique_ptr<nn::Backend> backend_;
  std::unique_ptr<Tokenizer> tokenizer_;
  std::vector<int> ids_;
  std::vector<nn::Tensor> turns_;
};

// One model that was asked for, or else a shipped one for each language, loaded when it is first needed.
class DialogueModels {
 public:
  // The shipped models are named `family`-en and `family`-zh. `chosen` is a name or a file, or empty.
  DialogueModels(const std::string& chosen, std::string family);
  // Shares the weights.
  DialogueModels(const DialogueModels& other);

  // Throws when no model knows the language.
  DialogueModel& operator[](Language language);
  const LabelSet& emotions() const { return emotions_; }

 private:
  std::string family_;
  std::shared_ptr<const LoadedModel> chosen_;
  LabelSet emotions_;
  std::array<std::optional<DialogueModel>, 2> loaded_;  // English, or the chosen one; and Chinese
};

}  // namespace mien
