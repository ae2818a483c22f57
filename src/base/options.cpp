#include "base/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/numbers.h"

namespace mien {

template <class T>
T Options::parsed(const std::string& name, T fallback, T lowest, T highest, std::string_view kind) {
  const std::string& written = text(name, fmt::to_string(fallback));
  const std::optional<T> value = whole_text_as<T>(written);
  if (!value || !(*value >= lowest && *value <= highest)) {
    throw Error("{}.{} is \"{}\"; it must be {} from {} to {}", section_, name, written, kind, lowest,
                highest);
  }
  return *value;
}

int Options::integer(const std::string& name, int fallback, int lowest, int highest) {
  return parsed(name, fallback, lowest, highest, "a whole number");
}

double Options::number(const std::string& name, double fallback, double lowest, double highest) {
  return parsed(name, fallback, lowest, highest, "a number");
}

bool Options::flag(const std::string& name, bool fallback) {
  text(name, fmt::to_string(fallback));
  return choice(name, {"true", "false"}) == "true";
}

const std::string& Options::text(const std::string& name, const std::string& fallback) {
  known_.insert(name);
  return values_.try_emplace(name, fallback).first->second;
}

const std::string& Options::choice(const std::string& name, std::initializer_list<std::string_view> choices) {
  const std::string& written = text(name, std::string(*choices.begin()));
  if (std::find(choices.begin(), choices.end(), written) == choices.end()) {
    throw Error("{}.{} is \"{}\"; choose from {}", section_, name, written, fmt::join(choices, ", "));
  }
  return written;
}

std::string Options::take(const std::string& name) {
  std::string value = text(name);
  values_.erase(name);
  return value;
}

void Options::reject_unknown() const {
  for (const auto& [name, value] : values_) {
    if (!known_.contains(name)) {
      throw Error("unknown setting {}.{}; the known ones are {}", section_, name, fmt::join(known_, ", "));
    }
  }
}

}  // namespace mien
