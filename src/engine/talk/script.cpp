#include "engine/talk/script.h"

#include "base/resources.h"
#include "base/setting.h"
#include "text/unicode.h"

namespace mien {
namespace {

ScriptedLines::Lines lines_of(const Setting& table) {
  return {table.at("en").texts(), table.at("zh").texts()};
}

Bilingual<std::string> texts_of(const Setting& table) {
  return {table.at("en").text(), table.at("zh").text()};
}

ScriptedLines read_script() {
  const toml::table file = read_toml(resource_path("assets/script.toml"));
  const Setting top = Setting::top(file, "script", 1);
  const Setting name = top.at("name");
  ScriptedLines script{Phrases(name.at("questions").texts()), Phrases(name.at("claims").texts()),
                       Phrases(name.at("questions_back").texts()), lines_of(name)};
  script.own_name = texts_of(name.at("instruction"));
  for (const Setting& entry : top.at("last_resorts").entries()) {
    script.last_resorts[entry.name()] = lines_of(entry);
  }
  for (const Setting& entry : top.at("instructions").entries()) {
    script.instructions[entry.name()] = texts_of(entry);
  }
  return script;
}

}  // namespace

const ScriptedLines& ScriptedLines::shipped() {
  static const ScriptedLines script = read_script();
  return script;
}

bool ScriptedLines::asks_the_name(std::string_view turn) const {
  return name_questions.found_in(turn) || (name_claims.found_in(turn) && questions_back.found_in(turn));
}

bool ScriptedLines::makes_up_a_name(std::string_view reply, std::string_view turn) const {
  WordSplitter splitter(ChineseUnit::characters);
  const std::span<const std::string_view> words = splitter.split_as_written(reply);
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string_view word = words[index];
    const std::string_view before = words[index - 1];
    if (word[0] < 'A' || word[0] > 'Z' || word == "I" || word == "OK" || word.starts_with("I'")) continue;
    if (before == "I'm" || before == "am") return true;
    if (before == "," && folded(turn).find(folded(word)) == std::string::npos) return true;
  }
  return name_claims.found_in(reply);
}

}  // namespace mien
