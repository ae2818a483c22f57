// The only code that links eSpeak NG, which is under the GPL.
#include "speech/espeak_module.h"

#include <espeak-ng/espeak_ng.h>
#include <espeak-ng/speak_lib.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstring>
#include <fstream>

#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "base/error.h"

namespace mien {
namespace {

// eSpeak tells letters by the C library's LC_CTYPE, and reads numbers by its LC_NUMERIC. This gives it the
// ones that it needs on one thread, whatever the host's locale is.
class Utf8Locale {
 public:
  Utf8Locale() : before_(uselocale(shared())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  // Null, which changes nothing, where the system has none.
  static locale_t shared() {
    static const auto locale = [] {
      const auto plain = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
      return plain ? plain : newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
    }();
    return locale;
  }

  locale_t before_;
};

struct Destination {
  EspeakOutput& output;
  std::size_t first_sample;
};

int collect(short* samples, int count, espeak_EVENT* events) {
  auto& [output, first_sample] = *static_cast<Destination*>(events->user_data);
  if (samples) output.samples.insert(output.samples.end(), samples, samples + count);
  for (const espeak_EVENT* event = events; event->type != espeakEVENT_LIST_TERMINATED; ++event) {
    if (event->type == espeakEVENT_WORD && event->text_position > 0) {
      output.words.push_back({event->text_position - std::size_t{1}, first_sample + event->sample});
    }
    if (event->type != espeakEVENT_PHONEME) continue;
    std::string ipa(event->id.string, strnlen(event->id.string, sizeof event->id.string));
    if (ipa.starts_with('(')) continue;  // a change of language, such as "(en)"
    output.phonemes.push_back({std::move(ipa), first_sample + event->sample});
  }
  if (output.grown) output.grown();
  return 0;
}

void set(espeak_PARAMETER parameter, double value, double lowest, double highest) {
  espeak_SetParameter(parameter, static_cast<int>(std::lround(std::clamp(value, lowest, highest))), 0);
}

}  // namespace

int mien_espeak_start() {
  static const int sample_rate = [] {
    const char* data_folder = nullptr;
    espeak_ng_InitializePath(nullptr);
    espeak_Info(&data_folder);
    const auto no_data = [&] {
      return Error("eSpeak NG cannot read its data in {}; install espeak-ng-data", data_folder);
    };
    // espeak_Initialize() would print this.
    if (!std::ifstream(std::string(data_folder) + "/phontab")) throw no_data();

    const Utf8Locale locale;
    const std::string hosts_locale = std::setlocale(LC_CTYPE, nullptr);
    const int options =
        espeakINITIALIZE_PHONEME_EVENTS | espeakINITIALIZE_PHONEME_IPA | espeakINITIALIZE_DONT_EXIT;
    const int rate = espeak_Initialize(AUDIO_OUTPUT_SYNCHRONOUS, 0, nullptr, options);
    std::setlocale(LC_CTYPE, hosts_locale.c_str());  // it has set the whole process's
    if (rate <= 0) throw no_data();
    espeak_SetSynthCallback(collect);
    return rate;
  }();
  return sample_rate;
}

void mien_espeak_list(EspeakVoices& voices) {
  const Utf8Locale locale;
  const auto list = [](espeak_VOICE* wanted, std::vector<std::string>& names) {
    for (const espeak_VOICE** voice = espeak_ListVoices(wanted); *voice; ++voice) {
      const std::string file = (*voice)->identifier;
      names.push_back(file.substr(file.rfind('/') + 1));
    }
  };
  list(nullptr, voices.languages);  // without MBROLA's voices, which need another program
  espeak_VOICE variants{.languages = "variant"};
  list(&variants, voices.variants);
}

void mien_espeak_speak(const std::string& text, const std::string& voice, const VoiceStyle& style,
                       EspeakOutput& output) {
  static std::string current_voice;
  const Utf8Locale locale;
  if (voice != current_voice) {
    current_voice.clear();
    if (espeak_SetVoiceByName(voice.c_str()) != EE_OK) throw Error("eSpeak NG has no voice {}", voice);
    current_voice = voice;
  }
  if (text.empty()) return;
  // From 450 words a minute eSpeak stretches the finished audio, and its phoneme times no longer fit.
  set(espeakRATE, espeakRATE_NORMAL * style.rate, espeakRATE_MINIMUM, 400);
  set(espeakPITCH, 50 + 70 * std::log2(style.pitch), 0, 99);  // some 70 steps make an octave
  set(espeakRANGE, 50 * style.range, 0, 99);
  set(espeakVOLUME, 90 * style.volume, 0, 200);
  // Without the flags espeakSSML and espeakPHONEMES, <tags> and [[codes]] are text.
  Destination destination{output, output.samples.size()};
  const espeak_ERROR status = espeak_Synth(text.c_str(), text.size() + 1, 0, POS_CHARACTER, 0,
                                           espeakCHARS_UTF8, nullptr, &destination);
  if (status != EE_OK) throw Error("eSpeak NG failed with code {}", static_cast<int>(status));
}

}  // namespace mien
