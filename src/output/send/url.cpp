#include "output/send/url.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/numbers.h"
#include "text/unicode.h"

namespace mien {
namespace {

// Removes the text before the first `separator`, or all of it, and the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// A percent sign that starts no escape stands for itself, as in a file named 100%.csv.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escape = text[at] == '%' && at + 2 < text.size();
    const unsigned byte = escape ? whole_text_as<unsigned>(text.substr(at + 1, 2), 16).value_or(0) : 0;
    plain += byte == 0 ? text[at] : static_cast<char>(byte);
    if (byte != 0) at += 2;
  }
  return plain;
}

std::map<std::string, std::string> parse_settings(std::string_view query) {
  std::map<std::string, std::string> values;
  while (!query.empty()) {
    std::string_view value = take_until(query, '&');
    const std::string name(take_until(value, '='));
    if (name.empty()) continue;
    if (value.empty()) throw UsageError("{0} has no value; write {0}=VALUE", name);
    if (!values.emplace(name, unescaped(value)).second) throw UsageError("{} is given twice", name);
  }
  return values;
}

}  // namespace

Url Url::parse(std::string_view text) {
  Url url;
  std::string_view place = take_until(text, '?');
  url.name = place;
  if (const std::size_t colon = place.find(':'); colon < place.find_first_of("/.")) {
    url.scheme = folded(take_until(place, ':'));
    if (place.starts_with("//")) place.remove_prefix(2);
  } else if (place.find_first_of("/.") == std::string_view::npos && place != "-") {
    url.scheme = folded(place);
    place = {};
  }
  url.place = url.scheme.empty() ? std::string(place) : unescaped(place);
  if (url.scheme == "file") url.scheme.clear();
  url.settings = parse_settings(text);
  return url;
}

Url Url::of_file(const std::string& name) { return {.name = name, .place = name, .may_skip = false}; }

Endpoint Url::endpoint(int default_port) const {
  std::string_view path = place;
  std::string_view port = take_until(path, '/');
  if (port.find('@') != std::string_view::npos) throw UsageError("it takes no user name or password");
  std::string_view host;
  if (port.starts_with('[') && port.find(']') != std::string_view::npos) {
    host = take_until(port, ']').substr(1);
    if (port.starts_with(':')) port.remove_prefix(1);
  } else {
    host = take_until(port, ':');
  }
  const int number = port.empty() ? default_port : whole_text_as<int>(port).value_or(0);
  if (number < 1 || number > 65535) throw UsageError("the port must be from 1 to 65535, not {}", port);
  if (whole_text_as<int>(host))
    throw UsageError("{0} is no host; for a port, write {1}://127.0.0.1:{0}", host, scheme);
  return {host.empty() ? "127.0.0.1" : std::string(host), number, "/" + std::string(path)};
}

std::string Url::text(const std::string& setting, const std::string& fallback) {
  known.insert(setting);
  const auto found = settings.find(setting);
  return found == settings.end() ? fallback : found->second;
}

int Url::integer(const std::string& setting, int fallback, int lowest, int highest) {
  const std::string written = text(setting);
  if (written.empty()) return fallback;
  const bool hex = folded(written).starts_with("0x");
  const std::optional<int> value =
      whole_text_as<int>(std::string_view(written).substr(hex ? 2 : 0), hex ? 16 : 10);
  if (value && *value >= lowest && *value <= highest) return *value;
  throw UsageError("{} must be a whole number from {} to {}, not {}", setting, lowest, highest, written);
}

double Url::seconds(const std::string& setting, double fallback, double highest) {
  const std::string written = text(setting);
  if (written.empty()) return fallback;
  std::string_view number = written;
  const bool milliseconds = number.ends_with("ms");
  number.remove_suffix(milliseconds ? 2 : number.ends_with('s'));
  const double value = whole_text_as<double>(number).value_or(-1) / (milliseconds ? 1000 : 1);
  if (value >= 0 && value <= highest) return value;
  throw UsageError("{} must be from 0 to {} seconds, written as 0.08 or 80ms, not {}", setting, highest,
                   written);
}

std::string Url::choice(const std::string& setting, std::initializer_list<std::string_view> choices) {
  std::string written = folded(text(setting, std::string(*choices.begin())));
  if (std::ranges::find(choices, written) != choices.end()) return written;
  throw UsageError("{} must be one of {}, not {}", setting, fmt::join(choices, ", "), written);
}

void Url::reject_unknown() const {
  for (const auto& [setting, value] : settings) {
    if (known.contains(setting)) continue;
    throw UsageError("unknown setting \"{}\"; choose from {}", setting, fmt::join(known, ", "));
  }
}

}  // namespace mien
