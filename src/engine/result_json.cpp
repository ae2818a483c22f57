#include "engine/result_json.h"

#include <cmath>

#include "engine/talk/responder.h"

namespace mien {

JsonObject reply_json(const Intent& intent, const Reply& reply) {
  JsonObject json;
  json.add("text", reply.text).add("emotion", reply.emotion).add("heard", reply.heard);
  json.add("language", language_code(intent.language)).add("writer", writer_name(intent.writer));
  std::vector<JsonObject> words;
  for (const auto& [word, trace] : reply.trace) {
    JsonObject& entry = words.emplace_back().add("word", word);
    if (trace.gate >= 0) entry.add("gate", trace.gate);
    if (trace.emotion_left >= 0) entry.add("emotion_left", trace.emotion_left);
  }
  if (!words.empty()) json.add("trace", words);
  return json;
}

JsonObject sentence_json(const SpokenSentence& sentence, JsonObject json) {
  const auto rounded = [](double value) { return std::round(value * 1000) / 1000; };
  json.add("spoken", sentence.text).add("emotion", sentence.emotion).add("action", sentence.action);
  json.add("intensity", rounded(sentence.intensity)).add("language", language_code(sentence.language));
  return json.add("start", rounded(sentence.start)).add("end", rounded(sentence.end));
}

}  // namespace mien
