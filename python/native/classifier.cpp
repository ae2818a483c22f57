#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <mien/mien.hpp>
#include <numeric>
#include <stdexcept>

#include "bindings.h"
#include "convert.h"
#include "gil.h"

namespace mien::python {
namespace {

using namespace nb::literals;

// A shorter job keeps the GIL: it takes a few microseconds, and winning the GIL back from a busy thread takes
// five milliseconds.
constexpr std::size_t kBytesWorthReleasing = 2048;
// Ctrl-C is noticed between two batches.
constexpr std::size_t kBytesInBatch = 4 << 20;

template <class Work>
auto run(std::size_t bytes, const Work& work) {
  return bytes < kBytesWorthReleasing ? work() : without_gil(work);
}

// mien.Classification. Its Python values are made only when they are asked for.
struct Result {
  nb::object label() const { return names[value.index]; }

  nb::dict scores() const {
    nb::dict scores;
    for (std::size_t index = 0; index < value.scores.size(); ++index)
      scores[names[index]] = value.scores[index];
    return scores;
  }

  nb::list top(std::size_t count) const {
    std::vector<std::size_t> order(value.scores.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return value.scores[index]; });
    order.resize(std::min(count, order.size()));
    nb::list pairs;
    for (const std::size_t index : order) pairs.append(nb::make_tuple(names[index], value.scores[index]));
    return pairs;
  }

  nb::list labels() const {
    nb::list labels;
    for (const int index : value.present) labels.append(names[index]);
    return labels;
  }

  nb::object affect() const {
    if (!value.affect) return nb::none();
    return record("Affect", value.affect->intensity, value.affect->valence, value.affect->arousal);
  }

  nb::dict to_dict() const {
    nb::dict fields;
    fields["label"] = label();
    fields["score"] = value.score;
    fields["labels"] = labels();
    fields["scores"] = scores();
    if (value.affect) {
      fields["intensity"] = value.affect->intensity;
      fields["valence"] = value.affect->valence;
      fields["arousal"] = value.affect->arousal;
    }
    fields["language"] = value.language;
    fields["supported"] = value.supported;
    return fields;
  }

  nb::str repr() const {
    return nb::str("Classification(label={!r}, score={:.2f}, language={!r}{})")
        .format(label(), value.score, value.language, value.supported ? "" : ", supported=False");
  }

  nb::tuple state() const {
    return nb::make_tuple(names, value.index, value.scores, value.present, affect(), value.language,
                          value.supported);
  }

  static Result from_state(const nb::tuple& state) {
    Result result{.names = nb::cast<nb::tuple>(state[0])};
    Classification& value = result.value;
    value.index = nb::cast<int>(state[1]);
    value.scores = nb::cast<std::vector<float>>(state[2]);
    value.score = value.scores.at(value.index);
    value.present = nb::cast<std::vector<int>>(state[3]);
    if (const auto affect = nb::cast<std::optional<std::array<float, 3>>>(state[4])) {
      value.affect = {(*affect)[0], (*affect)[1], (*affect)[2]};
    }
    const auto language = nb::cast<std::string>(state[5]);
    value.language = language == "en" ? "en" : language == "zh" ? "zh" : "und";
    value.supported = nb::cast<bool>(state[6]);
    return result;
  }

  Classification value;
  nb::tuple names;  // of all labels; shared by a classifier's results
};

class BoundClassifier {
 public:
  explicit BoundClassifier(const nb::dict& given)
      : classifier_(load(Options(given))), names_(to_tuple(classifier_.labels())) {}

  Result classify(nb::handle given) const {
    const std::string_view text = text_of(given);
    return {run(text.size(), [&] { return classifier_.classify(text); }), names_};
  }

  nb::list classify_all(const nb::tuple& texts, std::size_t position, int threads) const {
    nb::list results;
    for_each_result(texts, position, threads, [&](Classification& value) {
      results.append(Result{std::move(value), names_});
    });
    return results;
  }

  // float32 [texts, labels]
  nb::bytes scores(const nb::tuple& texts, std::size_t position, int threads) const {
    std::vector<float> rows;
    rows.reserve(texts.size() * names_.size());
    for_each_result(texts, position, threads, [&](const Classification& value) {
      rows.insert(rows.end(), value.scores.begin(), value.scores.end());
    });
    return nb::bytes(static_cast<const void*>(rows.data()), rows.size() * sizeof(float));
  }

  nb::list driving_words(nb::handle given) const {
    const std::string_view text = text_of(given);
    nb::list words;
    for (const DrivingWord& word : without_gil([&] { return classifier_.driving_words(text); })) {
      words.append(record("DrivingWord", word.word, word.weight));
    }
    return words;
  }

  const nb::tuple& labels() const { return names_; }
  bool multi_label() const { return classifier_.multi_label(); }

 private:
  static Classifier load(const Options& given) {
    ClassifierOptions options;
    given.read("model", options.model);
    given.read("labels", options.labels);
    given.read("language", options.language);
    return without_gil([&] { return Classifier(options); });
  }

  // `position` is the first text's among all that the user gave.
  template <class Take>
  void for_each_result(const nb::tuple& texts, std::size_t position, int threads, const Take& take) const {
    std::vector<std::string_view> batch;
    std::size_t bytes = 0;
    const auto finish_batch = [&] {
      for (Classification& value : run(bytes, [&] { return classify_batch(batch, position, threads); }))
        take(value);
      position += batch.size();
      batch.clear();
      bytes = 0;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    };
    for (const nb::handle item : texts) {
      const std::string_view text = text_of(item, position + batch.size());
      if (bytes + text.size() > kBytesInBatch) finish_batch();
      batch.push_back(text);
      bytes += text.size();
    }
    finish_batch();
  }

  // A str is refused only for its size, and one so long is alone in its batch.
  std::vector<Classification> classify_batch(const std::vector<std::string_view>& batch, std::size_t position,
                                             int threads) const {
    if (batch.size() != 1) return classifier_.classify_all(batch, threads);
    try {
      return {classifier_.classify(batch.front())};
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("at position " + std::to_string(position) + ": " + error.what());
    }
  }

  Classifier classifier_;
  nb::tuple names_;
};

void bind_result(nb::module_& module) {
  nb::class_<Result> result(module, "Classification",
                            "The emotion of one text. It is immutable and can be pickled.", nb::is_final(),
                            nb::pooled());
  result.attr("__module__") = "mien";
  result.def_prop_ro("label", &Result::label, "The label with the highest score.")
      .def_prop_ro(
          "score", [](const Result& self) { return self.value.score; }, "That label's score, from 0 to 1.")
      .def_prop_ro("scores", &Result::scores, "Each label's score. A multi-label model's do not sum to 1.")
      .def_prop_ro("labels", &Result::labels, "All labels that reach their thresholds. It can be empty.")
      .def_prop_ro("affect", &Result::affect,
                   "Intensity, valence and arousal; None if the labels are not emotions.")
      .def_prop_ro(
          "language", [](const Result& self) { return self.value.language; }, "'en', 'zh' or 'und'.")
      .def_prop_ro(
          "supported", [](const Result& self) { return self.value.supported; },
          "False for a language that the model does not know. The label is then neutral.")
      .def("top", &Result::top, "count"_a = 3, "The best labels with their scores, highest first.")
      .def("to_dict", &Result::to_dict, "All of it as plain values, for JSON or a row of a DataFrame.")
      .def("__repr__", &Result::repr)
      .def(
          "__eq__", [](const Result& self, const Result& other) { return self.state().equal(other.state()); },
          nb::is_operator())
      .def("__hash__",
           [](const Result& self) { return nb::hash(nb::make_tuple(self.label(), self.value.score)); })
      .def("__getstate__", &Result::state)
      .def("__setstate__",
           [](Result& self, const nb::tuple& state) { new (&self) Result(Result::from_state(state)); });
}

}  // namespace

void bind_classifier(nb::module_& module) {
  bind_result(module);
  nb::class_<BoundClassifier>(module, "Classifier")
      .def(nb::init<const nb::dict&>())
      .def("classify", &BoundClassifier::classify)
      .def("classify_all", &BoundClassifier::classify_all)
      .def("scores", &BoundClassifier::scores)
      .def("driving_words", &BoundClassifier::driving_words, nb::arg().none())
      .def("labels", &BoundClassifier::labels)
      .def("multi_label", &BoundClassifier::multi_label);
}

}  // namespace mien::python
