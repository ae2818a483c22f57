#pragma once

#include <memory>
#include <string>

#include "speech/voice.h"

namespace mien {

// A voice without sound. It guesses lip shapes and their times from the spelling, and its samples are zero.
std::unique_ptr<Voice> make_mime(int sample_rate = 0);
bool is_mime(const Voice& voice);

// Empty when eSpeak NG can speak.
const std::string& why_no_espeak();
std::unique_ptr<Voice> make_espeak_or_mime(const VoiceOptions& options);

}  // namespace mien
