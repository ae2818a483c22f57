#include "text/stream/gestures.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "base/resources.h"
#include "base/toml_file.h"
#include "text/language.h"
#include "text/simplifier.h"
#include "text/stream/word_list.h"
#include "text/unicode.h"

namespace mien {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kIntroducers =
    "the a an your my press click select choose tap type hit word tag 按 击 选 择 入";
// A stage direction does not follow these either: "she *smiles* a lot".
constexpr std::string_view kUnfinished = "his her our their these those he she it who to is are was very";
constexpr std::string_view kNotActions =
    "thanks always perhaps sometimes congrats congratulations cheers besides yours ours does oops yikes "
    "greetings apologies amazing interesting warning during morning evening";
constexpr std::string_view kBodyParts = "eyes voice hands lips face cheeks shoulders ears tail";
constexpr std::string_view kSpeechOpeners =
    "so very really not too that this i i'm you we it it's please never always thank do don't what why how "
    "oh";

// Chinese has no verb endings. An action that is not listed shows in a part of the body, or in 着, 了 and the
// like.
constexpr std::string_view kChineseActions = "着 了 起 来 眼 脸 头 手 嘴 眉 耳 肩 身 脑 尾";
constexpr std::string_view kChineseSpeech = "别 不 没 要 请 是 很 最 真 太 吗 吧 呢 啊 这 源 自 机 仅 需 须";
constexpr std::string_view kChineseNotes = "注 例 比 如 即 也 包 尤 特 或 指 见 详";  // as the first word

// Folded runs of letters. Each Chinese character is a word.
Words words_of(std::string_view text, const Simplifier& simplify) {
  const std::string lower = simplify(folded(text));
  Words words;
  bool in_word = false;
  for (std::size_t offset = 0; offset < lower.size();) {
    const char32_t code_point = next_code_point(lower, offset);
    const bool letter = u_isalnum(code_point) || (in_word && (code_point == '\'' || code_point == U'’'));
    if (letter && (!in_word || is_han(code_point))) words.emplace_back();
    if (letter) append_code_point(code_point, words.back());
    in_word = letter && !is_han(code_point);
  }
  return words;
}

// "smiling" is a form of "smile", "nodded" of "nod", and "cries" and "angrily" of "cry" and "angry".
bool is_form_of(std::string_view word, std::string_view base) {
  const char last = base.back();
  if (!word.starts_with(base.substr(0, base.size() - 1))) return false;
  const std::string_view ending = word.substr(base.size() - 1);
  if (last == 'e' && is_one_of(ending, "ing ed y")) return true;
  if (last == 'y' && is_one_of(ending, "ies ied ily")) return true;
  if (!ending.starts_with(last)) return false;
  const std::string_view added = ending.substr(1);
  return added.empty() || is_one_of(added, "s es ed ing ly") ||
         (added[0] == last && is_one_of(added.substr(1), "ed ing"));
}

struct Phrase {
  Words words;
  std::string emotion;
  bool is_mood = false;

  bool starts(std::span<const std::string> text) const {
    if (text.empty() || !is_form_of(text[0], words[0])) return false;
    const std::size_t gap = is_ascii(words[0]) ? 2 : 0;
    std::size_t at = 0;
    for (const std::string& word : std::span(words).subspan(1)) {
      const std::size_t last = std::min(at + 1 + gap, text.size() - 1);
      for (++at; at <= last && !is_form_of(text[at], word);) ++at;
      if (at > last) return false;
    }
    return true;
  }
};

struct Lexicon {
  Simplifier simplify;
  Words asides;
  std::vector<Phrase> phrases;
  std::map<std::string, std::string, std::less<>> emoji;

  Lexicon() {
    const Path path = resource_path("assets/gestures.toml");
    const toml::table file = read_toml(path);
    if (const toml::node* list = file.get("asides")) asides = strings_of(*list, path);
    simplify = Simplifier(file["traditional"].value_or(std::string_view()));
    for (const auto& [name, node] : file) {
      const toml::table* lists = node.as_table();
      if (!lists) continue;
      const std::string emotion(name.str() == "neutral" ? "" : name.str());
      for (const auto& [kind, list] : *lists) {
        for (const std::string& entry : strings_of(list, path)) {
          if (kind.str() == "emoji") {
            emoji[entry] = emotion;
          } else if (Words words = words_of(entry, simplify); !words.empty()) {
            phrases.push_back({std::move(words), emotion, kind.str() == "moods"});
          }
        }
      }
    }
  }

  bool starts_with_gesture(std::span<const std::string> text) const {
    return std::ranges::any_of(phrases,
                               [&](const Phrase& phrase) { return !phrase.is_mood && phrase.starts(text); });
  }
  bool has_gesture(std::span<const std::string> text) const {
    while (!text.empty() && !starts_with_gesture(text)) text = text.subspan(1);
    return !text.empty();
  }
  // "sadly", "开心地"
  bool is_mood(std::span<const std::string> text) const {
    const auto adverb_mark = std::ranges::find(text, "地");
    const auto size = static_cast<std::size_t>(adverb_mark - text.begin());
    return std::ranges::any_of(phrases, [&](const Phrase& phrase) {
      return phrase.is_mood && phrase.words.size() == size && phrase.starts(text);
    });
  }
};

const Lexicon& lexicon() {
  static const Lexicon loaded;
  return loaded;
}

// By its ending alone: "walks", "humming".
bool looks_like_action(std::string_view word) {
  if (word.ends_with("ing"))
    return word.size() > 5 && !word.ends_with("thing") && !is_one_of(word, kNotActions);
  if (word.size() < 4 || !word.ends_with('s') || is_one_of(word, kNotActions)) return false;
  return !is_one_of(word.substr(word.size() - 2), "ss us is 's") && !word.ends_with("’s");
}

// Leaves out what comes before the verb in "she gently nods".
std::span<const std::string> from_verb(std::span<const std::string> words) {
  if (words.size() > 1 && is_one_of(words[0], "i she he they my her his their")) words = words.subspan(1);
  if (words.size() > 1 && words[0].ends_with("ly")) words = words.subspan(1);
  return words;
}

bool is_english_direction(const Aside& aside, const Words& words) {
  const std::span<const std::string> verb = from_verb(words);
  const bool acts = looks_like_action(verb[0]);
  // Something else may come first: "Mia smiles", "voice trembling", "nervous laugh".
  const bool second = verb.size() > 1 && lexicon().starts_with_gesture(verb.subspan(1)) &&
                      ((looks_like_action(verb[1]) && verb[1].ends_with('s')) ||
                       is_one_of(verb[0], kBodyParts) || lexicon().is_mood(verb.first(1)));
  const bool first = lexicon().starts_with_gesture(verb);
  const bool sound = first && std::ranges::any_of(lexicon().asides, [&](const std::string& base) {
                       return is_form_of(verb[0], base) && (verb.size() == 1 || acts);
                     });
  const bool stands_apart = aside.after == '\n' || u_isupper(aside.after) ||
                            is_one_of(aside.after, U"\"“*[(") || (aside.after > 0x2100 && aside.spaced);
  if (!aside.starts_sentence) {
    if (sound || (first && acts && words.size() > 1)) return true;
    return aside.starred && stands_apart && aside.after != 'I' &&
           (first || second || (acts && verb[0].ends_with('s') && words.size() > 1));
  }
  const bool lower_case = aside.text[0] >= 'a' && aside.text[0] <= 'z';
  if (aside.starred && !stands_apart && !lower_case) return sound && acts;        // "*Smile* for the camera"
  const bool described = acts || verb.size() <= 2 || verb.size() < words.size();  // not "*Smile at them.*"
  if (sound || second || (first && described) || lexicon().is_mood(words)) return true;
  if (is_one_of(aside.text.back(), U"!?:")) return false;
  const bool manner =
      is_one_of(words[0], "in with") && words.size() <= 5 &&
      (is_one_of(words.back(), "voice tone") || lexicon().starts_with_gesture({&words.back(), 1}));
  if (manner && stands_apart) return true;  // "in a sad voice", "with a smile"
  const bool states =
      verb.size() > 1 && is_one_of(verb[1], "is are was were have has can may will do and of like");
  if (!aside.starred)  // "(pours some tea) Here."
    return aside.round && lower_case && acts && !states && words.size() > 1 && u_isupper(aside.after);

  // Stars that stand apart from the sentence emphasise nothing in it, unless they hold a sentence of their
  // own.
  const auto third_person = [](const std::string& word) { return is_one_of(word, "she he her his"); };
  if (stands_apart && std::ranges::any_of(words, third_person) && lexicon().has_gesture(words)) return true;
  if (states) return false;
  if (lower_case) return acts || (stands_apart && words.size() > 1 && !is_one_of(words[0], kSpeechOpeners));
  const bool title =
      std::ranges::count_if(aside.text, [](char byte) { return byte >= 'A' && byte <= 'Z'; }) > 1;
  const bool sentence = aside.text.ends_with('.') && !is_one_of(words[0], "she he");
  return acts && words.size() > 1 && !title && !sentence;
}

bool is_chinese_direction(const Aside& aside, const Words& words) {
  const auto has = [&](std::string_view list) {
    return std::ranges::any_of(words, [&](const std::string& word) { return is_one_of(word, list); });
  };
  if (!aside.starts_sentence && is_one_of(words[0], kChineseNotes) && !lexicon().starts_with_gesture(words))
    return false;  // "情绪（比如愤怒）"
  const bool unlisted = aside.starts_sentence && (aside.starred || aside.round) && words.size() >= 4 &&
                        has(kChineseActions) && !has(kChineseSpeech) && !is_one_of(words[0], kChineseNotes);
  const bool known = unlisted || lexicon().is_mood(words) || lexicon().has_gesture(words);
  const bool starts_clause = aside.starts_sentence || aside.word_before.empty();
  if (!aside.starred) {
    const std::size_t longest = aside.starts_sentence ? 40 : starts_clause || aside.after == '\n' ? 15 : 6;
    return known && words.size() <= longest;
  }
  if (is_one_of(aside.after, U"是的")) return false;
  if (known) return starts_clause || aside.spaced;
  const bool sentence =
      aside.text.ends_with("。") || aside.text.ends_with("！") || aside.text.ends_with("？");
  return aside.starts_sentence && aside.spaced && words.size() >= 4 && !sentence;
}

}  // namespace

bool introduces_name(std::string_view word_before) { return is_one_of(word_before, kIntroducers); }

bool is_stage_direction(const Aside& aside) {
  const Words words = words_of(aside.text, lexicon().simplify);
  const bool factual = aside.text.find_first_of("0123456789=:") != std::string_view::npos ||
                       aside.text.find("：") != std::string_view::npos;
  if (words.empty() || factual || introduces_name(aside.word_before) ||
      is_one_of(aside.word_before, kUnfinished))
    return false;
  return detect_language(aside.text) == Language::chinese ? is_chinese_direction(aside, words)
                                                          : is_english_direction(aside, words);
}

std::string emotion_of_direction(std::string_view direction) {
  const Words words = words_of(direction, lexicon().simplify);
  const Phrase* best = nullptr;
  const auto rank = [](const Phrase& phrase) {
    // How it is done says more than what is done: "screams happily".
    return std::tuple(phrase.words.size() + phrase.is_mood, phrase.is_mood, phrase.emotion != "joy");
  };
  for (std::size_t start = 0; start < words.size(); ++start) {
    if (start > 0 && is_one_of(words[start - 1], "not no without 不 没")) continue;
    for (const Phrase& phrase : lexicon().phrases) {
      if (phrase.emotion.empty() || !phrase.starts(std::span(words).subspan(start))) continue;
      if (!best || rank(phrase) > rank(*best)) best = &phrase;
    }
  }
  return best ? best->emotion : "";
}

std::string emotion_of_emoji(std::string_view emoji) {
  const auto found = lexicon().emoji.find(emoji);
  return found == lexicon().emoji.end() ? "" : found->second;
}

}  // namespace mien
