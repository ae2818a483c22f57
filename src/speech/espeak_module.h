#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/module.h"
#include "speech/voice.h"

namespace mien {

// What eSpeak NG gives, untouched.
struct EspeakOutput {
  struct Phoneme {
    std::string ipa;  // empty for a pause
    std::size_t sample = 0;
  };
  struct Word {
    std::size_t character = 0;  // the number of code points before it in its text
    std::size_t sample = 0;
  };
  std::vector<std::int16_t> samples;
  std::vector<Phoneme> phonemes;
  std::vector<Word> words;
  std::function<void()> grown;  // is called whenever there is more, unless it is empty
};

struct EspeakVoices {
  std::vector<std::string> languages;  // "en-gb"
  std::vector<std::string> variants;   // "f3"
};

// Starts eSpeak NG if need be, and returns its sample rate.
MIEN_MODULE_ENTRY int mien_espeak_start();
// eSpeak's state is global, so calls of these two must take turns.
MIEN_MODULE_ENTRY void mien_espeak_list(EspeakVoices& voices);
// Appends to `output`; an empty text only loads the voice.
MIEN_MODULE_ENTRY void mien_espeak_speak(const std::string& text, const std::string& voice,
                                         const VoiceStyle& style, EspeakOutput& output);

}  // namespace mien
