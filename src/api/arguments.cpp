#include "api/arguments.h"

#include <fmt/core.h>

#include <stdexcept>

namespace mien::api {

void require_range(std::string_view name, std::optional<double> value, double lowest, double highest) {
  if (!value || (*value >= lowest && *value <= highest)) return;
  throw std::invalid_argument(fmt::format("{} must be from {} to {}, not {}", name, lowest, highest, *value));
}

mien::ClassifierOptions classifier_options(const std::string& model, const std::string& language) {
  mien::ClassifierOptions options;
  if (!model.empty()) options.model = model;
  if (!language.empty()) options.language = parse_language(language);
  return options;
}

const char* code_of(Language language) { return language_code(language).data(); }

}  // namespace mien::api
