// The classify routes of SillyTavern Extras and of Hugging Face's text-embeddings-inference.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.h"
#include "server/routes.h"

namespace mien::server {
namespace {

using Json = nlohmann::json;

// Every label, highest score first. `shown` are the values to print, and are from 0 to 1 unless `raw`.
void append_ranking(const LabelSet& labels, const std::vector<float>& shown, bool raw, std::string& out) {
  std::vector<int> order(shown.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](int a, int b) { return std::pair(shown[a], b) > std::pair(shown[b], a); });
  out += '[';
  for (const int label : order) {
    append_json_string(labels[label], out += out.back() == '[' ? R"({"label":)" : R"(,{"label":)");
    out += R"(,"score":)";
    if (raw) {
      out += fmt::format("{}", shown[label]);
    } else {
      append_score(shown[label], 8, out);
    }
    out += '}';
  }
  out += ']';
}

// That server takes the softmax of the logits even for a model with independent labels.
std::vector<float> predicted_scores(Classifier& classifier, std::string_view text, bool raw) {
  constexpr float kLeast = 1e-7F;
  std::vector<float> scores = classifier.classify(text).scores;
  for (float& score : scores) {  // to the exponential of its logit
    score = std::max(score, kLeast) / (classifier.multi_label() ? std::max(1 - score, kLeast) : 1);
  }
  const float total = std::accumulate(scores.begin(), scores.end(), scores.size() == 1 ? 1.0F : 0.0F);
  for (float& score : scores) score = raw ? std::log(score) : score / total;
  return scores;
}

// Of a text, [text] or a pair [a, b], which is read as one text.
std::string sequence_of(const Json& input) {
  const auto is_text = [](const Json& item) { return item.is_string(); };
  if (input.is_string()) return input;
  if (!input.is_array() || input.empty() || input.size() > 2 ||
      !std::all_of(input.begin(), input.end(), is_text)) {
    throw Error("`inputs` must be a text, a pair [a, b], or a batch such as [[a], [b], [c, d]]");
  }
  std::string text = input[0];
  if (input.size() == 2) text.append(text.empty() ? "" : " ") += input[1].get_ref<const std::string&>();
  return text;
}

Response predict_each(Call& call) {
  const auto start = std::chrono::steady_clock::now();
  const Fields fields = call.fields();
  const Json* inputs = fields.find("inputs");
  if (!inputs) throw Error("`inputs` is required");
  const bool raw = fields.flag("raw_scores");
  const bool is_batch = inputs->is_array() && !inputs->empty() && inputs->front().is_array();
  if (is_batch && inputs->size() > kMaxBatch) {
    throw Error("batch size {} > maximum allowed batch size {}", inputs->size(), kMaxBatch);
  }
  if (is_batch) call.move_to(Lane::work);

  Classifier& classifier = call.labeller().classifier;
  Response response{is_batch ? "[" : ""};
  std::size_t characters = 0;
  for (std::size_t index = 0; index < (is_batch ? inputs->size() : 1); ++index) {
    const std::string text = sequence_of(is_batch ? (*inputs)[index] : *inputs);
    if (text.empty()) throw Refusal(400, "`inputs` cannot be empty");
    characters += std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
    if (index > 0) response.body += ',';
    append_ranking(classifier.labels(), predicted_scores(classifier, text, raw), raw, response.body);
  }
  if (is_batch) response.body += ']';
  const auto milliseconds = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
  response.add_header("x-compute-type", "cpu");
  response.add_header("x-compute-characters", std::to_string(characters));
  for (const char* name : {"x-compute-time", "x-total-time"})
    response.add_header(name, std::to_string(milliseconds));
  return response;
}

}  // namespace

Response tavern_modules(Call& /*call*/) { return {R"({"modules":["classify"]})"}; }

Response tavern_labels(Call& call) {
  return {JsonObject().add("labels", call.services.classifier.labels().names()).text()};
}

Response tavern_classify(Call& call) {
  const Fields fields = call.fields();
  Classifier& classifier = call.labeller().classifier;
  Response response{R"({"classification":)"};
  append_ranking(classifier.labels(), classifier.classify(fields.text("text")).scores, false, response.body);
  response.body += '}';
  return response;
}

Response predict(Call& call) {
  try {
    return predict_each(call);
  } catch (const Error& error) {
    throw Refusal(422, "{}", error.what());
  }
}

Response predict_info(Call& call) {
  const LabelSet& labels = call.services.classifier.labels();
  JsonObject by_id;
  JsonObject by_label;
  for (int label = 0; label < labels.size(); ++label) {
    by_id.add(std::to_string(label), labels[label]);
    by_label.add(labels[label], label);
  }
  const JsonObject kind =
      JsonObject().add("classifier", JsonObject().add("id2label", by_id).add("label2id", by_label));
  JsonObject json;
  json.add("model_id", "mien").add("model_type", kind).add("max_client_batch_size", kMaxBatch);
  return {json.add("version", MIEN_VERSION).text()};
}

}  // namespace mien::server
