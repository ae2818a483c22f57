#include "engine/classification_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/json_object.h"

namespace mien {
namespace {

constexpr int kDecimals = 6;

void append_signed(float value, std::string& out) {
  if (value <= -0.0005F) out += '-';
  append_score(std::abs(value), 3, out);
}

}  // namespace

ClassificationJson::ClassificationJson(const LabelSet& labels) {
  for (const std::string& name : labels.names()) append_json_string(name, quoted_labels_.emplace_back());
}

void ClassificationJson::append(std::string_view text, std::string_view id, const Classification& result,
                                const Classifier& classifier,
                                const std::optional<std::vector<DrivingWord>>& words,
                                std::string& out) const {
  out += '{';
  if (!id.empty()) {
    append_json_string(id, out += "\"id\":");
    out += ',';
  }
  append_json_string(text, out += "\"text\":");
  out.append(",\"label\":") += quoted_labels_[result.label];
  if (classifier.multi_label()) {
    out += ",\"labels\":[";
    for (const int label : result.present) {
      if (out.back() != '[') out += ',';
      out += quoted_labels_[label];
    }
    out += ']';
  }
  out += ",\"scores\":{";
  for (std::size_t label = 0; label < quoted_labels_.size(); ++label) {
    if (label > 0) out += ',';
    out.append(quoted_labels_[label]) += ':';
    append_score(result.scores[label], kDecimals, out);
  }
  out += '}';
  if (result.affect) {
    append_signed(result.affect->intensity, out += ",\"intensity\":");
    append_signed(result.affect->valence, out += ",\"valence\":");
    append_signed(result.affect->arousal, out += ",\"arousal\":");
  }
  if (words) {
    out += ",\"words\":[";
    for (const DrivingWord& driver : *words) {
      append_json_string(driver.word, out += out.back() == '[' ? "{\"word\":" : ",{\"word\":");
      append_signed(driver.weight, out += ",\"weight\":");
      out += fmt::format(R"(,"start":{},"end":{}}})", driver.start, driver.end);
    }
    out += ']';
  }
  out.append(",\"language\":\"") += language_code(result.language);
  out += result.supported ? "\",\"supported\":true}" : "\",\"supported\":false}";
}

void append_score(float score, int decimals, std::string& out) {
  constexpr std::array kScales = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
  auto rest = static_cast<unsigned>((score > 0 ? std::min(score, 1.0F) : 0) * 2 * kScales[decimals] + 1) / 2;
  std::array<char, 11> digits{'0', '.'};
  for (int place = decimals + 1; place > 1; --place, rest /= 10)
    digits[place] = static_cast<char>('0' + rest % 10);
  digits[0] = static_cast<char>('0' + rest);
  out.append(digits.data(), decimals + 2);
}

}  // namespace mien
