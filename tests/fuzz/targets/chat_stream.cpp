// An LLM server's answer. Any cut into chunks must give the same text, ending and fault.
#include "engine/talk/chat_stream.h"

#include <span>

#include "fuzz/harness.h"

namespace mien::fuzz {
namespace {

std::string transcript(std::span<const std::string_view> chunks) {
  std::string heard;
  ChatStream stream([&](int choice, std::string_view text) {
    require(choice >= 0, "a choice is an index");
    require_text(text, "a reply");
    heard += fmt::format("{}:{}|", choice, text);
  });
  for (const std::string_view chunk : chunks) stream.feed(chunk);
  stream.end();
  if (const auto& fault = stream.fault()) heard += fault->what + fault->words;
  return fmt::format("{} {} {} {}", heard, stream.done(), stream.complete(), stream.finish_reason());
}

}  // namespace

void try_input(std::string_view input) {
  require(transcript({&input, 1}) == transcript(chunks_of(input)), "the cuts make no difference");
}

}  // namespace mien::fuzz
