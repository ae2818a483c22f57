#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/error.h"

namespace mien {

constexpr int kMaxDelaySeconds = 10;

struct Endpoint {
  std::string host;  // an IPv6 address has no brackets
  int port = 0;
  std::string path;  // "/" at least
};

// What --send takes: scheme://place?name=value&name=value. The slashes may be left out, and so may the scheme
// of a file whose ending tells its kind. Mistakes are UsageErrors.
struct Url {
  static Url parse(std::string_view text);
  // A file's name as it is. An ending that tells no kind means CSV.
  static Url of_file(const std::string& name);

  // The place as host:port/path, of which each part may be left out. The default host is this machine.
  Endpoint endpoint(int default_port) const;

  // These read settings. reject_unknown() refuses the ones that nothing has read.
  std::string text(const std::string& setting, const std::string& fallback = "");
  // Whole numbers may also be written as 0x40.
  int integer(const std::string& setting, int fallback, int lowest, int highest);
  // Written as 0.08, 0.08s or 80ms.
  double seconds(const std::string& setting, double fallback, double highest);
  // The first choice is the default.
  std::string choice(const std::string& setting, std::initializer_list<std::string_view> choices);
  bool flag(const std::string& setting) { return choice(setting, {"false", "true"}) == "true"; }
  void reject_unknown() const;

  std::string name;  // for messages: the text without its settings
  std::string scheme;
  std::string place;
  bool may_skip = true;  // false for --frames, where even a pipe gets every frame
  std::map<std::string, std::string> settings;
  std::set<std::string> known;
};

// Runs `work`, and has any Error in it name the URL.
template <class Work>
auto concerning(std::string_view url, Work work) {
  const std::string_view name = url.substr(0, url.find('?'));
  try {
    return work();
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", name, error.what());
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(name) != std::string_view::npos) throw;
    throw Error("{}: {}", name, error.what());
  }
}

}  // namespace mien
