#include <algorithm>
#include <memory>
#include <utility>

#include "api/c/boundary.h"
#include "mien/api/classifier.hpp"

using namespace mien::api;
using namespace mien::api::c;

struct mien_classifier : Classifier {
  using Classifier::Classifier;
};

namespace {

// Each result is a C struct together with what it points to.
struct OwnedClassification : mien_classification {
  explicit OwnedClassification(Classification found) : owned(std::move(found)) {
    const Affect affect = owned.affect.value_or(Affect());
    static_cast<mien_classification&>(*this) = {owned.label.c_str(),  owned.index,
                                                owned.score,          owned.scores.data(),
                                                owned.scores.size(),  owned.present.data(),
                                                owned.present.size(), owned.language,
                                                owned.supported,      owned.affect.has_value(),
                                                affect.intensity,     affect.valence,
                                                affect.arousal};
  }
  Classification owned;
};

struct OwnedWords : mien_words {
  explicit OwnedWords(std::vector<DrivingWord> found) : owned(std::move(found)) {
    for (const DrivingWord& driver : owned) {
      word_list.push_back(driver.word.c_str());
      weight_list.push_back(driver.weight);
    }
    static_cast<mien_words&>(*this) = {owned.size(), word_list.data(), weight_list.data()};
  }
  std::vector<DrivingWord> owned;
  std::vector<const char*> word_list;
  std::vector<float> weight_list;
};

}  // namespace

mien_status mien_classifier_new(const mien_classifier_options* options, mien_classifier** classifier) {
  return made(classifier, [&] {
    const mien_classifier_options given = options_of(options);
    return new mien_classifier({text_of(given.model), text_of(given.labels), text_of(given.language)});
  });
}

void mien_classifier_free(mien_classifier* classifier) { delete classifier; }

size_t mien_classifier_label_count(const mien_classifier* classifier) {
  return classifier ? classifier->labels().size() : 0;
}

const char* mien_classifier_label(const mien_classifier* classifier, size_t index) {
  return index < mien_classifier_label_count(classifier) ? classifier->labels()[index].c_str() : nullptr;
}

mien_status mien_classify(const mien_classifier* classifier, const char* text, mien_classification** result) {
  return made(result, [&] {
    return new OwnedClassification(required(classifier, "classifier")->classify(required(text, "text")));
  });
}

mien_status mien_classify_all(const mien_classifier* classifier, const char* const* texts, size_t count,
                              int threads, mien_classification** results) {
  return guarded([&] {
    if (count > 0) std::fill_n(required(results, "results"), count, nullptr);
    std::vector<std::string_view> views(count);
    for (size_t index = 0; index < count; ++index)
      views[index] = required(required(texts, "texts")[index], "a text");
    std::vector<std::unique_ptr<OwnedClassification>> owned;
    for (Classification& found : required(classifier, "classifier")->classify_all(views, threads)) {
      owned.push_back(std::make_unique<OwnedClassification>(std::move(found)));
    }
    for (size_t index = 0; index < count; ++index) results[index] = owned[index].release();
  });
}

void mien_classification_free(mien_classification* result) {
  delete static_cast<OwnedClassification*>(result);
}

mien_status mien_driving_words(const mien_classifier* classifier, const char* text, mien_words** words) {
  return made(words, [&] {
    return new OwnedWords(required(classifier, "classifier")->driving_words(required(text, "text")));
  });
}

void mien_words_free(mien_words* words) { delete static_cast<OwnedWords*>(words); }
