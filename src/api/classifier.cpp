#include "mien/api/classifier.hpp"

#include <algorithm>
#include <atomic>

#include "api/arguments.h"
#include "api/pool.h"
#include "base/error.h"
#include "base/parallel.h"
#include "engine/driving_words.h"

namespace mien::api {
namespace {

constexpr std::size_t kTextsAtATime = 64;

mien::Classifier load(const ClassifierOptions& options) {
  mien::ClassifierOptions chosen = classifier_options(options.model, options.language);
  chosen.labels = options.labels;
  return mien::Classifier(chosen);
}

void classify_with(mien::Classifier& classifier, std::string_view text, Classification& result) {
  const mien::Classification& found = classifier.classify(text);
  result.label = classifier.labels()[found.label];
  result.index = found.label;
  result.score = found.scores[found.label];
  result.scores = found.scores;
  result.present = found.present;
  result.affect.reset();
  if (found.affect) result.affect = {found.affect->intensity, found.affect->valence, found.affect->arousal};
  result.language = code_of(found.language);
  result.supported = found.supported;
}

}  // namespace

struct Classifier::State : Pool<mien::Classifier> {
  using Pool::Pool;
};

Classifier::Classifier(const ClassifierOptions& options) : state_(std::make_shared<State>(load(options))) {}

Classification Classifier::classify(std::string_view text) const {
  Classification result;
  classify(text, result);
  return result;
}

void Classifier::classify(std::string_view text, Classification& result) const {
  classify_with(*state_->borrow(), text, result);
}

std::vector<Classification> Classifier::classify_all(const std::vector<std::string_view>& texts,
                                                     int threads) const {
  require_range("threads", threads, 0, 4096);
  std::vector<Classification> results(texts.size());
  const std::size_t batches = (texts.size() + kTextsAtATime - 1) / kTextsAtATime;
  std::atomic<std::size_t> next = 0;
  parallel_for(std::min<std::size_t>(threads > 0 ? threads : core_count(), batches), [&](std::size_t, int) {
    const auto classifier = state_->borrow();
    for (std::size_t first = 0; (first = next.fetch_add(kTextsAtATime)) < texts.size();) {
      for (std::size_t index = first; index < std::min(first + kTextsAtATime, texts.size()); ++index) {
        try {
          classify_with(*classifier, texts[index], results[index]);
        } catch (const Error& error) {
          next = texts.size();
          throw Error("the text at index {}: {}", index, error.what());
        }
      }
    }
  });
  return results;
}

std::vector<DrivingWord> Classifier::driving_words(std::string_view text) const {
  std::vector<DrivingWord> words;
  for (mien::DrivingWord& found : mien::driving_words(*state_->borrow(), text)) {
    words.push_back({std::move(found.word), found.weight});
  }
  return words;
}

const std::vector<std::string>& Classifier::labels() const { return state_->original().labels().names(); }

bool Classifier::multi_label() const { return state_->original().multi_label(); }

}  // namespace mien::api
