#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "corpus/formats/format.h"
#include "text/unicode.h"

namespace mien {

extern const Format kXlsx, kRenCecps, kNlpcc, kNlpccPosts, kQna, kChatterBot, kJsonLines, kJson, kDailyDialog,
    kEmpathetic, kEmpatheticSituations, kSelfDialogue, kEmotionTalk, kXed, kGoEmotions, kTsv, kCsv, kTurns,
    kLines;

namespace {

// The more particular first; the last takes any file.
constexpr std::array kFormats = {&kXlsx,
                                 &kRenCecps,
                                 &kNlpcc,
                                 &kNlpccPosts,
                                 &kQna,
                                 &kChatterBot,
                                 &kJsonLines,
                                 &kJson,
                                 &kDailyDialog,
                                 &kEmpathetic,
                                 &kEmpatheticSituations,
                                 &kSelfDialogue,
                                 &kEmotionTalk,
                                 &kXed,
                                 &kGoEmotions,
                                 &kTsv,
                                 &kCsv,
                                 &kTurns,
                                 &kLines};

}  // namespace

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const Format* format : kFormats) names.emplace_back(format->name);
  return names;
}

const Format& find_format(Input& input) {
  const std::string wanted = folded(input.options().format);
  for (const Format* format : kFormats) {
    if (wanted.empty() ? format->recognises && format->recognises(input) : format->name == wanted)
      return *format;
  }
  throw UsageError("unknown format \"{}\"; choose from {}", wanted, fmt::join(format_names(), ", "));
}

bool header_starts_with(Input& input, std::string_view names) {
  constexpr std::size_t kLinesOfTitle = 8;
  const auto letters = [](std::string_view line) {
    std::string key = name_key(line.substr(0, 1000));
    std::erase_if(key, [](char mark) { return mark == ',' || mark == ';'; });
    return key;
  };
  return std::ranges::any_of(input.head_lines(kLinesOfTitle), [&](std::string_view line) {
    return letters(line).starts_with(letters(names));
  });
}

}  // namespace mien
