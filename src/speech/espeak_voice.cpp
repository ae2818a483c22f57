#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>

#include "base/error.h"
#include "speech/espeak_module.h"
#include "speech/phrases.h"
#include "speech/readings.h"
#include "speech/voice.h"
#include "text/unicode.h"

namespace mien {
namespace {

// eSpeak's events do not mark when the lips touch. Seen against its audio, at any rate of speech:
// - A stop's event is at its burst, and the lips are closed in the silence before it.
// - A b after a vowel has no such silence. Its event starts a low hum, and the burst comes after 60% of it.
// - The event of a vowel after an m is late, so the m is over after 75% of its time.
constexpr double kHumShare = 0.6;
constexpr double kMurmurShare = 0.75;
constexpr double kShortestSilence = 0.004;  // seconds
constexpr double kLongestClosure = 0.06;

constexpr std::size_t kShortSentenceBytes = 24;  // made in about a millisecond

// In seconds, up to kLongestClosure.
double silence_before(std::span<const std::int16_t> samples, std::size_t end, double rate) {
  end = std::min(end, samples.size());
  std::size_t start = end;
  while (start > 0 && samples[start - 1] == 0 && end - start < kLongestClosure * rate) --start;
  return start == 0 ? kLongestClosure : (end - start) / rate;
}

std::vector<LipShape> lip_shapes(const EspeakOutput& output, double rate) {
  std::vector<LipShape> lips;
  const auto& phonemes = output.phonemes;
  double begin = 0;  // where the previous shape ended
  for (std::size_t index = 0; index < phonemes.size(); ++index) {
    const auto& [ipa, sample] = phonemes[index];
    const bool last = index + 1 == phonemes.size();
    const double event = sample / rate;
    double end = (last ? output.samples.size() : phonemes[index + 1].sample) / rate;
    const std::vector<Viseme> visemes = visemes_of(ipa);
    if (visemes[0] == Viseme::pp) {
      begin = event;
      if (ipa.starts_with('m')) {
        const bool before_vowel = !last && is_vowel(visemes_of(phonemes[index + 1].ipa)[0]);
        if (before_vowel) end = event + kMurmurShare * (end - event);
      } else if (const double silence = silence_before(output.samples, sample, rate);
                 silence >= kShortestSilence) {
        begin = event - silence;
        end = event;
      } else {
        end = event + (ipa.starts_with('b') ? kHumShare * (end - event) : 0);
      }
      while (!lips.empty() && lips.back().begin >= begin && lips.back().viseme != Viseme::pp) lips.pop_back();
      if (!lips.empty()) lips.back().end = std::max(lips.back().begin, begin);
      lips.push_back({Viseme::pp, begin, end});
    } else if (end > begin) {
      const double part = (end - begin) / visemes.size();
      for (std::size_t at = 0; at < visemes.size(); ++at) {
        lips.push_back({visemes[at], begin + at * part, begin + (at + 1) * part});
      }
    }
    begin = end;
  }
  return lips;
}

Speech without_outer_silence(const EspeakOutput& output, const std::vector<WordEnd>& words, double rate) {
  const auto sounds = [](std::int16_t sample) { return sample != 0; };
  const auto first = std::find_if(output.samples.begin(), output.samples.end(), sounds);
  if (first == output.samples.end()) return {};
  Speech speech;
  speech.samples.assign(first, std::find_if(output.samples.rbegin(), output.samples.rend(), sounds).base());
  const double cut = (first - output.samples.begin()) / rate;
  const auto moved = [&](double time) { return std::clamp(time - cut, 0.0, speech.samples.size() / rate); };
  for (const LipShape& shape : lip_shapes(output, rate)) {
    const LipShape kept{shape.viseme, moved(shape.begin), moved(shape.end)};
    if (kept.end > kept.begin || kept.viseme == Viseme::pp) speech.lips.push_back(kept);
  }
  for (const WordEnd& word : words) speech.words.push_back({moved(word.time), word.bytes});
  return speech;
}

// The end of each letter and digit that is spoken, in bytes.
std::vector<std::size_t> letter_ends(std::string_view text) {
  std::vector<std::size_t> ends;
  for (std::size_t offset = 0; offset < text.size();) {
    if (is_speakable(next_code_point(text, offset))) ends.push_back(offset);
  }
  return ends;
}

// eSpeak marks where words start in the phrases, which differ a little from the sentence. So the place is
// carried over as the number of letters that were read before it.
class WordFinder {
 public:
  void add_phrase(std::string_view text, const std::vector<EspeakOutput::Word>& words) {
    std::size_t offset = 0;
    std::size_t character = 0;
    const auto read_until = [&](std::size_t end) {
      for (; character < end && offset < text.size(); ++character)
        letters_ += is_speakable(next_code_point(text, offset));
    };
    for (const EspeakOutput::Word& word : words) {
      read_until(word.character);
      starts_.emplace_back(letters_, word.sample);
    }
    read_until(text.size());
  }

  std::vector<WordEnd> word_ends(std::string_view sentence, Language language, double rate) const {
    const std::vector<std::size_t> ends = letter_ends(sentence);
    const auto letters_read = [&](std::size_t written) {
      if (letters_ == ends.size()) return written;  // no number was written out
      return letter_ends(as_read_aloud(sentence.substr(0, ends[written - 1]), language)).size();
    };
    std::vector<WordEnd> words;
    std::size_t before = 0;
    for (const auto& [letters, sample] : starts_) {
      while (before < ends.size() && letters_read(before + 1) <= letters) ++before;
      if (before == 0 || before >= ends.size()) continue;
      // "1,250" is several words to eSpeak.
      const std::string_view step = sentence.substr(ends[before - 1], ends[before] - ends[before - 1]);
      if (step.find(' ') != std::string_view::npos || !is_ascii(step))
        words.push_back({sample / rate, ends[before - 1]});
    }
    return words;
  }

 private:
  std::size_t letters_ = 0;
  std::vector<std::pair<std::size_t, std::size_t>> starts_;  // the letters before a word, and its sample
};

// A fork takes its turn too, or the child would find eSpeak in mid-sentence and locked for ever.
std::mutex espeak_turn;
[[maybe_unused]] const int kForksTakeTurns =
    pthread_atfork([] { espeak_turn.lock(); }, [] { espeak_turn.unlock(); }, [] { espeak_turn.unlock(); });

void speak_in_turn(const std::string& text, const std::string& voice, const VoiceStyle& style,
                   EspeakOutput& output) {
  const std::lock_guard lock(espeak_turn);
  module_function<decltype(mien_espeak_speak)>("espeak", "mien_espeak_speak")(text, voice, style, output);
}

int start_espeak() { return module_function<decltype(mien_espeak_start)>("espeak", "mien_espeak_start")(); }

const EspeakVoices& installed_voices() {
  static const EspeakVoices voices = [] {
    start_espeak();
    EspeakVoices listed;
    const std::lock_guard lock(espeak_turn);
    module_function<decltype(mien_espeak_list)>("espeak", "mien_espeak_list")(listed);
    return listed;
  }();
  return voices;
}

// eSpeak's names for the voices of one speaker.
struct VoiceNames {
  std::string latin = "en-us";
  std::string chinese = "cmn-latn-pinyin";  // the plain "cmn" voice reads tone numbers aloud in English
  std::string variant;

  std::string of(Language language) const {
    return (language == Language::chinese ? chinese : latin) + variant;
  }

  // Takes "en-gb", "f3" or "en-gb+f3". eSpeak would take other names for files, or pass over them.
  void choose(const std::string& name) {
    const std::string lower = folded(trimmed(name));
    for (std::size_t begin = 0; begin < lower.size();) {
      const std::size_t end = std::min(lower.find('+', begin), lower.size());
      std::string part = lower.substr(begin, end - begin);
      begin = end + 1;
      std::ranges::replace(part, '_', '-');
      if (part == "en-gb") part = "en";
      if (part == "zh" || part == "zh-cn" || part == "cmn") part = VoiceNames().chinese;
      const auto is_part = [&](std::string listed) {
        std::ranges::replace(listed, '_', '-');
        return folded(listed) == part;
      };
      const auto& [languages, variants] = installed_voices();
      if (const auto found = std::ranges::find_if(variants, is_part); found != variants.end()) {
        variant = '+' + *found;
      } else if (std::ranges::any_of(languages, is_part)) {
        (part.starts_with("cmn") || part.starts_with("yue") ? chinese : latin) = part;
      } else {
        throw Error(
            "eSpeak NG has no voice \"{}\"; mien say --list-voices names them, and --tts chooses a server",
            name);
      }
    }
  }
};

class EspeakVoice final : public Voice {
 public:
  explicit EspeakVoice(const VoiceOptions& options)
      : sample_rate_(options.sample_rate > 0 ? options.sample_rate : own_rate_),
        chinese_name_(options.chinese_name) {
    speaker_.choose(options.name);
    VoiceNames().choose(chinese_name_);
    // Loading a voice takes longer than speaking a sentence, so the first one should not have to wait for it.
    speak("a", Language::english, {}, {});
  }

  // It must not speak, which would change the samples of later sentences. eSpeak queues each change of voice
  // until it next speaks, so there is only one.
  void expect(Language language) override {
    if (language == loaded_ || std::exchange(changed_early_, true)) return;
    EspeakOutput nothing;
    speak_in_turn("", speaker_.of(language), {}, nothing);
  }

  int sample_rate() const override { return sample_rate_; }
  bool skips_other_scripts() const override { return true; }
  void require(const std::string& name) override { VoiceNames().choose(name); }

  Speech speak(std::string_view sentence, Language language, const VoiceStyle& style,
               const Listener& listener) override {
    VoiceNames speaker = speaker_;
    speaker.choose(style.name);
    if (language == Language::chinese) speaker.choose(chinese_name_);
    EspeakOutput output;
    const auto finished = [&](const std::vector<WordEnd>& ends) {
      Speech speech = without_outer_silence(output, ends, own_rate_);
      speech.samples = resampled({std::move(speech.samples), own_rate_}, sample_rate_);
      return speech;
    };
    bool wants_opening = listener.opening && sentence.size() > kShortSentenceBytes;
    output.grown = [&] {
      if (!wants_opening || output.samples.size() < kOpeningSeconds * own_rate_) return;
      Speech opening = finished({});
      wants_opening = opening.samples.size() < kOpeningSeconds * sample_rate_;  // it lost its silence
      if (!wants_opening) listener.opening(std::move(opening));
    };
    WordFinder words;
    for (const Phrase& phrase : split_phrases(sentence, language)) {
      speak_in_turn(phrase.text, speaker.of(phrase.language), style, output);
      loaded_ = phrase.language;
      changed_early_ = false;
      words.add_phrase(phrase.text, std::exchange(output.words, {}));
    }
    return finished(words.word_ends(sentence, language, own_rate_));
  }

 private:
  int own_rate_ = start_espeak();
  int sample_rate_;
  VoiceNames speaker_;
  std::string chinese_name_;
  Language loaded_ = Language::english;
  bool changed_early_ = false;
};

}  // namespace

std::unique_ptr<Voice> make_espeak_voice(const VoiceOptions& options) {
  return std::make_unique<EspeakVoice>(options);
}

std::vector<std::string> espeak_voice_names() {
  std::vector<std::string> names{"en-gb"};
  for (const std::string& language : installed_voices().languages) names.push_back(folded(language));
  std::ranges::sort(names);
  for (const std::string& variant : installed_voices().variants) names.push_back('+' + variant);
  return names;
}

}  // namespace mien
