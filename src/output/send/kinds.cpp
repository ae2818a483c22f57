#include <fmt/format.h>

#include <array>

#include "base/error.h"
#include "output/send/destination.h"
#include "text/stream/word_list.h"
#include "text/unicode.h"

// One line for each kind of destination.
// clang-format off
#define MIEN_DESTINATIONS(KIND) \
  KIND(kVmcDestination)         \
  KIND(kVtsDestination)         \
  KIND(kRosDestination)         \
  KIND(kMaestroDestination)     \
  KIND(kPca9685Destination)     \
  KIND(kJsonLinesDestination)   \
  KIND(kCsvDestination)         \
  KIND(kJsonDestination)
// clang-format on

#define MIEN_DECLARE(name) extern const DestinationKind name;
#define MIEN_LIST(name) &(name),

namespace mien {

MIEN_DESTINATIONS(MIEN_DECLARE)
constexpr std::array kKinds{MIEN_DESTINATIONS(MIEN_LIST)};

const DestinationKind& kind_of(const Url& url) {
  const bool is_file = url.scheme.empty();
  const std::string ending = url.place == "-" ? ".jsonl" : folded(Path(url.place).extension().string());
  const std::string scheme = is_file ? ending.substr(ending.empty() ? 0 : 1) : url.scheme;
  for (const DestinationKind* kind : kKinds) {
    if (is_one_of(scheme, kind->schemes) && (kind->writes_file || !is_file)) return *kind;
  }
  if (!url.may_skip) return kCsvDestination;
  throw UsageError("no such kind of output; choose from {}", fmt::join(destination_examples(), ", "));
}

std::vector<std::string> destination_examples() {
  std::vector<std::string> examples;
  examples.reserve(kKinds.size());
  for (const DestinationKind* kind : kKinds) examples.emplace_back(kind->example);
  return examples;
}

}  // namespace mien
