// An LLM's text on its way to the voice. Any cut into chunks must give the same lines.
#include "text/stream/stream_filter.h"

#include <span>

#include "fuzz/harness.h"
#include "speech/phrases.h"
#include "speech/readings.h"
#include "text/sentences.h"

namespace mien::fuzz {
namespace {

struct Filtered {
  std::vector<ScriptLine> lines;
  std::string refusal;
  bool operator==(const Filtered&) const = default;
};

Filtered filtered(std::span<const std::string_view> chunks, bool starts_in_reasoning, bool pauses) {
  StreamFilter filter([](std::string_view name) { return name == "joy" || name == "sad" || name == "难过"; },
                      starts_in_reasoning);
  std::string refusal;
  try {
    for (const std::string_view chunk : chunks) {
      filter.feed(chunk);
      if (pauses) filter.release();
    }
    filter.end();
  } catch (const Error& error) {
    refusal = error.what();
  }
  return {filter.take(), refusal};
}

void check(const ScriptLine& line) {
  require_text(line.text + line.emotion + line.direction, "a line");
  require(line.text.size() <= kMaxSentenceBytes, "a sentence is short");
  require(line.text.find_first_of("\x1b\n") == std::string::npos, "a sentence is one plain line");
}

}  // namespace

void try_input(std::string_view input) {
  const bool in_reasoning = input.starts_with('!');
  const std::vector<std::string_view> chunks = chunks_of(input);
  const Filtered whole = filtered({&input, 1}, in_reasoning, false);
  require(filtered(chunks, in_reasoning, false) == whole, "the cuts make no difference");
  for (const ScriptLine& line : filtered(chunks, in_reasoning, true).lines) check(line);
  for (const ScriptLine& line : whole.lines) {
    check(line);
    for (const Phrase& phrase :
         split_phrases(line.text, detect_language(line.text).value_or(Language::english)))
      require_text(as_read_aloud(phrase.text, phrase.language), "a reading");
  }
}

}  // namespace mien::fuzz
