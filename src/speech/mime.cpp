#include "speech/mime.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "speech/espeak_module.h"
#include "speech/phrases.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr int kUsualSampleRate = 22050;  // eSpeak NG's

// Seconds, at about eSpeak NG's pace.
constexpr double kConsonant = 0.06;
constexpr double kVowel = 0.11;
constexpr double kChineseVowel = 0.18;
constexpr double kComma = 0.2;

// English spellings in IPA, longer ones first. Any other letter stands for itself.
constexpr std::array<std::pair<std::string_view, std::string_view>, 20> kSpellings{{
    {"igh", "ai"}, {"th", "θ"}, {"sh", "ʃ"}, {"ch", "ʃ"}, {"ph", "f"}, {"wh", "w"}, {"ng", "ŋ"},
    {"ck", "k"},   {"gh", ""},  {"qu", "w"}, {"ee", "i"}, {"ea", "i"}, {"oo", "u"}, {"ou", "u"},
    {"c", "k"},    {"q", "k"},  {"x", "s"},  {"j", "ʃ"},  {"y", "i"},  {"u", "ʌ"},
}};

// Common characters whose syllables start with b, p or m, which shows most.
constexpr std::u32string_view kClosingLips =
    U"不把吧八爸白百办半帮包保报抱北被本比笔必边变便表别病并步部怕拍跑陪朋片漂品平破普"
    U"吗妈嘛马买卖满慢忙猫么没每美妹门们梦米面明名命模目";

// The shapes of an English word in lower case.
std::vector<Viseme> shapes_of(std::string_view word) {
  if (word.size() > 3 && word.ends_with('e') && !word.ends_with("ee")) word.remove_suffix(1);
  std::vector<Viseme> shapes;
  while (!word.empty()) {
    const auto rule =
        std::ranges::find_if(kSpellings, [&](const auto& entry) { return word.starts_with(entry.first); });
    const auto [letters, ipa] =
        rule == kSpellings.end() ? std::pair(word.substr(0, 1), word.substr(0, 1)) : *rule;
    for (const Viseme shape : visemes_of(ipa)) {
      if (shape != Viseme::silence && (shapes.empty() || shapes.back() != shape)) shapes.push_back(shape);
    }
    word.remove_prefix(letters.size());
  }
  return shapes;
}

class Mouth {
 public:
  explicit Mouth(double rate) : rate_(rate) {}

  void read(char32_t letter, std::size_t offset) {
    const bool is_latin = letter < 0x80 && (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
    if (is_latin) {
      word_ += static_cast<char>(letter | 0x20);
      return;
    }
    if (letter == '\'' || letter == U'’') return;
    end_word();
    if (is_han(letter) || letter == ' ') mark_word(offset);
    if (is_speakable(letter) || has_foreign_letters(as_text(letter))) {
      add_syllable(letter);
    } else if (std::u32string_view(U",;:—，、；：").find(letter) != std::u32string_view::npos) {
      mark_word(offset);
      pause_ = kComma;
    }
  }

  Speech finish(int sample_rate) {
    end_word();
    if (!speech_.words.empty() && speech_.words.back().time == time_) speech_.words.pop_back();
    speech_.samples.resize(static_cast<std::size_t>(time_ * sample_rate));
    return std::move(speech_);
  }

 private:
  static std::string as_text(char32_t letter) {
    std::string text;
    append_code_point(letter, text);
    return text;
  }

  void add(Viseme shape, double seconds) {
    const double pause = std::exchange(pause_, 0);
    const double begin = time_ > 0 ? time_ + pause / rate_ : 0;
    time_ = begin + seconds / rate_;
    speech_.lips.push_back({shape, begin, time_});
  }

  // Its reading is unknown, so it gets any shapes, but always the same ones.
  void add_syllable(char32_t letter) {
    using enum Viseme;
    constexpr std::array kStarts{dd, kk, ss, nn, ch};
    constexpr std::array kVowels{aa, ih, e, ou, aa, oh, ih};
    const bool closes = kClosingLips.find(letter) != std::u32string_view::npos;
    add(closes ? pp : kStarts[letter % kStarts.size()], kConsonant);
    add(kVowels[letter % kVowels.size()], is_han(letter) ? kChineseVowel : kVowel);
  }

  void end_word() {
    for (const Viseme shape : shapes_of(std::exchange(word_, {})))
      add(shape, is_vowel(shape) ? kVowel : kConsonant);
  }

  void mark_word(std::size_t offset) {
    if (time_ > (speech_.words.empty() ? 0 : speech_.words.back().time))
      speech_.words.push_back({time_, offset});
  }

  double rate_;
  double time_ = 0;
  double pause_ = 0;  // before the next shape
  std::string word_;
  Speech speech_;
};

class Mime final : public Voice {
 public:
  explicit Mime(int sample_rate) : sample_rate_(sample_rate > 0 ? sample_rate : kUsualSampleRate) {}

  int sample_rate() const override { return sample_rate_; }

  Speech speak(std::string_view sentence, Language, const VoiceStyle& style, const Listener&) override {
    Mouth mouth(style.rate);
    for (std::size_t next = 0; next < sentence.size();) {
      const std::size_t offset = next;
      mouth.read(next_code_point(sentence, next), offset);
    }
    return mouth.finish(sample_rate_);
  }

 private:
  int sample_rate_;
};

}  // namespace

std::unique_ptr<Voice> make_mime(int sample_rate) { return std::make_unique<Mime>(sample_rate); }

bool is_mime(const Voice& voice) { return dynamic_cast<const Mime*>(&voice) != nullptr; }

const std::string& why_no_espeak() {
  static const std::string cause = []() -> std::string {
    try {
      module_function<decltype(mien_espeak_start)>("espeak", "mien_espeak_start")();
      return "";
    } catch (const Error& error) {
      return fmt::format("there is no voice without eSpeak NG (Debian's libespeak-ng1): {}", error.what());
    }
  }();
  return cause;
}

std::unique_ptr<Voice> make_espeak_or_mime(const VoiceOptions& options) {
  return why_no_espeak().empty() ? make_espeak_voice(options) : make_mime(options.sample_rate);
}

}  // namespace mien
