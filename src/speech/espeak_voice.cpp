#include <algorithm>
#include <span>

#include "speech/espeak_module.h"
#include "speech/phrases.h"
#include "speech/voice.h"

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

Speech without_outer_silence(const EspeakOutput& output, double rate) {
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
  return speech;
}

class EspeakVoice final : public Voice {
 public:
  // Loading a voice takes longer than speaking a sentence, so the first one should not have to wait for it.
  EspeakVoice() { speak("a", Language::english, {}); }

  int sample_rate() const override { return sample_rate_; }

  Speech speak(std::string_view sentence, Language language, const VoiceStyle& style) override {
    EspeakOutput output;
    for (const Phrase& phrase : split_phrases(sentence, language)) {
      // The plain "cmn" voice reads tone numbers aloud in English.
      speak_(phrase.text, phrase.language == Language::chinese ? "cmn-latn-pinyin" : "en-us", style, output);
    }
    return without_outer_silence(output, sample_rate_);
  }

 private:
  int sample_rate_ = module_function<decltype(mien_espeak_start)>("espeak", "mien_espeak_start")();
  decltype(mien_espeak_speak)* speak_ =
      module_function<decltype(mien_espeak_speak)>("espeak", "mien_espeak_speak");
};

}  // namespace

std::unique_ptr<Voice> make_espeak_voice() { return std::make_unique<EspeakVoice>(); }

}  // namespace mien
