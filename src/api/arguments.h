#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/classifier.h"

// In this layer a bare name, such as Classifier, is the public class, and mien::Classifier is the engine's.
namespace mien::api {

// Throws std::invalid_argument, unless the value is empty.
void require_range(std::string_view name, std::optional<double> value, double lowest, double highest);

// Empty names mean the defaults.
mien::ClassifierOptions classifier_options(const std::string& model, const std::string& language);

// language_code() as a literal.
const char* code_of(Language language);

}  // namespace mien::api
