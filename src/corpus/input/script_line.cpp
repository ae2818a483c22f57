#include "corpus/input/script_line.h"

#include <algorithm>
#include <array>

#include "text/unicode.h"

namespace mien {

Turn read_script_line(std::string_view line) {
  constexpr std::size_t kLongestSpeaker = 24;
  constexpr std::array<std::string_view, 4> kColons = {": ", ":\u00A0", ":\t", "："};
  const std::string_view colon =
      std::ranges::min(kColons, {}, [&](std::string_view form) { return line.find(form); });
  const std::size_t at = line.find(colon);
  if (at > kLongestSpeaker) return {.text = std::string(trimmed(line))};
  return {.text = std::string(trimmed(line.substr(at + colon.size()))),
          .speaker = std::string(trimmed(line.substr(0, at)))};
}

}  // namespace mien
