#include <fmt/format.h>

#include <array>

#include "corpus/formats/format.h"
#include "text/stream/word_list.h"
#include "text/unicode.h"

// One line for each format, with the endings by which its files are picked out of a folder. The more
// particular formats come first, and the last takes any file.
// clang-format off
#define MIEN_FORMATS(ADD)              \
  ADD(kXlsx, ".xlsx")                  \
  ADD(kRenCecps, ".xml")               \
  ADD(kNlpcc, ".xml")                  \
  ADD(kNlpccPosts, ".xml")             \
  ADD(kQna, ".qna")                    \
  ADD(kChatterBot, ".yml .yaml")       \
  ADD(kJsonLines, ".jsonl .ndjson")    \
  ADD(kJson, ".json")                  \
  ADD(kDailyDialog, ".txt")            \
  ADD(kEmpathetic, ".csv")             \
  ADD(kEmpatheticSituations, ".csv")   \
  ADD(kSelfDialogue, ".csv")           \
  ADD(kEmotionTalk, ".csv")            \
  ADD(kXed, ".tsv .txt")               \
  ADD(kGoEmotions, ".tsv")             \
  ADD(kTsv, ".tsv .tab")               \
  ADD(kCsv, ".csv")                    \
  ADD(kScript, ".txt")                 \
  ADD(kTurns, ".txt")                  \
  ADD(kLines, ".txt")
// clang-format on

#define MIEN_DECLARE(name, extensions) extern const Format name;
#define MIEN_LIST(name, extensions) &(name),
#define MIEN_JOIN_EXTENSIONS(name, extensions) extensions " "

namespace mien {

MIEN_FORMATS(MIEN_DECLARE)
constexpr std::array kFormats{MIEN_FORMATS(MIEN_LIST)};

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

bool is_corpus_extension(std::string_view extension) {
  return is_one_of(extension, MIEN_FORMATS(MIEN_JOIN_EXTENSIONS));
}

}  // namespace mien
