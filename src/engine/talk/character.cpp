#include "engine/talk/character.h"

#include "base/error.h"
#include "base/resources.h"
#include "base/setting.h"
#include "emotion/labels.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr double kMaxWeight = 1000;

std::string words_of(const Setting& setting) {
  std::string text(trimmed(setting.text()));
  if (text.empty()) setting.fail(fmt::format("{} is empty", setting.name()));
  return text;
}

// One text for both languages, or a table with either or both.
void read_bilingual(const std::optional<Setting>& setting, Bilingual<std::string>& texts) {
  if (!setting) return;
  if (!setting->is_table()) {
    texts.english = texts.chinese = words_of(*setting);
    return;
  }
  setting->allow_only({"en", "zh"});
  if (const std::optional<Setting> english = setting->find("en")) texts.english = words_of(*english);
  if (const std::optional<Setting> chinese = setting->find("zh")) texts.chinese = words_of(*chinese);
}

// A character with a name in one language only has it in both.
void read_name(const std::optional<Setting>& setting, Bilingual<std::string>& name) {
  Bilingual<std::string> given;
  read_bilingual(setting, given);
  if (given.english.empty()) given.english = given.chinese;
  if (given.chinese.empty()) given.chinese = given.english;
  if (!given.english.empty()) name = given;
}

std::string emotion_named(const std::string& name, const Setting& place) {
  static const LabelSet emotions = LabelSet::load("ekman");
  try {
    return emotions[emotions.require(name)];
  } catch (const Error& error) {
    place.fail(error.what());
  }
}

template <class Value>
void add_once(const Setting& entry, Value value, std::map<std::string, Value>& table) {
  const std::string emotion = emotion_named(entry.name(), entry);
  if (table.emplace(emotion, std::move(value)).second) return;
  entry.fail(fmt::format("\"{}\" and another entry both count as {}; keep one", entry.name(), emotion));
}

Character::Weights read_weights(const Setting& table) {
  Character::Weights weights;
  for (const Setting& entry : table.entries()) add_once<float>(entry, entry.number(0, kMaxWeight), weights);
  return weights;
}

Character::Weights read_answer(const Setting& entry, bool tact) {
  Character::Weights answer =
      entry.is_table() ? read_weights(entry) : Character::Weights{{emotion_named(entry.text(), entry), 1}};
  for (const auto& [emotion, weight] : answer) {
    if (!tact || weight == 0 || (emotion != "anger" && emotion != "disgust")) continue;
    entry.fail(fmt::format("tact never answers with {}; to allow it, put tact = false at the top", emotion));
  }
  return answer;
}

// A rig file beside the character's goes before a built-in rig.
std::string rig_named(const Setting& setting, const Path& character) {
  const std::string name = words_of(setting);
  const Path beside = character.parent_path() / name;
  std::error_code ignored;
  return std::filesystem::is_regular_file(beside, ignored) ? beside.string() : name;
}

void read_character(const std::string& name_or_path, Character& character) {
  const Path path = find_resource("character", name_or_path, "assets/characters", ".toml");
  const toml::table file = read_toml(path);
  const Setting top =
      file.contains("format") ? Setting::top(file, "character", 1) : Setting(file, "the character");
  top.allow_only({"format", "version", "name", "system_prompt", "help", "voice", "rig", "tact", "temperament",
                  "answers"});
  read_name(top.find("name"), character.name);
  read_bilingual(top.find("system_prompt"), character.system_prompt);
  read_bilingual(top.find("help"), character.help);
  if (const std::optional<Setting> voice = top.find("voice"); voice && !voice->is_table()) {
    character.voice.english = words_of(*voice);  // which speaks Chinese too, if it can
  } else {
    read_bilingual(voice, character.voice);
  }
  if (const std::optional<Setting> rig = top.find("rig")) character.rig = rig_named(*rig, path);
  if (const std::optional<Setting> tact = top.find("tact")) character.tact = tact->flag();
  if (const std::optional<Setting> table = top.find("temperament"))
    character.temperament = read_weights(*table);
  if (const std::optional<Setting> table = top.find("answers")) {
    for (const Setting& entry : table->entries()) {
      add_once(entry, read_answer(entry, character.tact), character.answers);
    }
    character.answers.try_emplace("neutral", Character::Weights{{"neutral", 1}});
  }
}

}  // namespace

Character Character::load(const std::string& name_or_path) {
  Character character;
  read_character("mien", character);
  if (name_or_path != "mien") read_character(name_or_path, character);
  return character;
}

void Character::lend(std::string& rig_name, std::string& voice_name, std::string& chinese_voice_name) const {
  if (rig_name.empty()) rig_name = rig;
  if (voice_name.empty() && chinese_voice_name.empty()) chinese_voice_name = voice.chinese;
  if (voice_name.empty()) voice_name = voice.english;
}

std::string with_name(std::string text, const std::string& name) {
  constexpr std::string_view kPlace = "{name}";
  std::string filled;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(kPlace, done)) != std::string::npos; done = at + kPlace.size()) {
    filled.append(text, done, at - done) += name;
  }
  return text.replace(0, done, filled);
}

}  // namespace mien
