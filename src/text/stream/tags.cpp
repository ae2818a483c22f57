#include "text/stream/tags.h"

#include "text/stream/word_list.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::string_view kKeys =
    "emotion mood expression face tone feeling 情绪 情緒 情感 表情 心情 语气 語氣";
constexpr std::string_view kDegrees = "very slightly a bit little really extremely";

}  // namespace

std::string_view tagged_emotion(std::string_view text, const EmotionTest& is_emotion) {
  if (text.empty() || is_emotion(text)) return text;
  std::string_view emotion;
  for (std::size_t begin = 0, offset = 0; begin < text.size(); begin = offset) {
    std::size_t end = begin;
    while (offset < text.size() && !is_one_of(next_code_point(text, offset), U" :=,/|\"'：，、"))
      end = offset;
    const std::string_view word = text.substr(begin, end - begin);
    const std::string lower = folded(word);
    const bool is_amount = word.find_first_not_of("0123456789.%") == std::string_view::npos;
    if (word.empty() || (emotion.empty() ? is_one_of(lower, kKeys) || is_one_of(lower, kDegrees) : is_amount))
      continue;
    if (!is_emotion(word)) return {};
    if (emotion.empty()) emotion = word;
  }
  return emotion;
}

}  // namespace mien
