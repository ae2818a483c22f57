#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <utility>

#include "base/http.h"
#include "base/json_object.h"
#include "speech/alignment.h"
#include "speech/mime.h"

namespace mien {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kUsualSampleRate = 24000;   // OpenAI's and Kokoro's
constexpr double kLongestSentence = 300;  // seconds
// A server that hangs would otherwise make every sentence wait for the time-out.
constexpr auto kRestAfterTimeOut = std::chrono::seconds(30);

// Silence here is 46 dB below the peak. A little stays, so that no soft consonant is clipped.
void trim_silence(Audio& audio) {
  Samples& samples = audio.samples;
  const auto [lowest, highest] = std::ranges::minmax(samples);
  const auto sounds = [floor = std::max(-lowest, +highest) / 200](int sample) {
    return std::abs(sample) > floor;
  };
  const std::ptrdiff_t margin = audio.rate / 50;
  const auto after = std::find_if(samples.rbegin(), samples.rend(), sounds) - samples.rbegin();
  samples.resize(samples.size() - std::max<std::ptrdiff_t>(after - margin, 0));
  const auto before = std::ranges::find_if(samples, sounds) - samples.begin();
  samples.erase(samples.begin(), samples.begin() + std::max<std::ptrdiff_t>(before - margin, 0));
}

// As far as it can without clipping.
void amplify(Samples& samples, double factor) {
  for (const int sample : samples) factor = std::min(factor, 32767.0 / std::max(std::abs(sample), 1));
  for (std::int16_t& sample : samples) sample = static_cast<std::int16_t>(std::lrint(sample * factor));
}

// A message may hold any part of the sentence, and may escape it as JSON does.
bool quotes(std::string_view message, std::string_view sentence) {
  constexpr std::size_t kQuoteBytes = 12;
  std::string escaped;
  append_json_string(sentence, escaped);
  const auto has_part_of = [&](std::string_view text) {
    const std::size_t length = std::min(kQuoteBytes, text.size());
    for (std::size_t at = 0; at + length <= text.size(); ++at) {
      if (message.find(text.substr(at, length)) != std::string_view::npos) return true;
    }
    return false;
  };
  return has_part_of(sentence) || has_part_of(escaped);
}

class ServerVoice final : public Voice {
 public:
  ServerVoice(const VoiceOptions& options, std::function<void(const std::string&)> report)
      : options_(options),
        report_(std::move(report)),
        client_(openai_route(options.server, "/audio/speech"), "MIEN_TTS_KEY",
                {.connect_seconds = std::min(options.timeout, 5.0),
                 .silence_seconds = options.timeout,
                 .total_seconds = 4 * options.timeout}),
        espeak_(make_espeak_or_mime(
            {.sample_rate = options.sample_rate > 0 ? options.sample_rate : kUsualSampleRate})) {}

  int sample_rate() const override { return espeak_->sample_rate(); }

  Speech speak(std::string_view sentence, Language language, const VoiceStyle& style,
               const Listener& listener) override {
    const Clock::time_point asked = Clock::now();
    if (asked >= next_try_) {
      try {
        std::optional<Audio> audio = fetch(sentence, language, style, listener.cancelled);
        last_failure_.clear();
        return audio ? fitted(std::move(*audio), sentence, language, style) : Speech{};
      } catch (const Error& error) {
        const std::chrono::duration<double> waited = Clock::now() - asked;
        if (waited.count() >= 0.9 * std::min(options_.timeout, 5.0))
          next_try_ = Clock::now() + kRestAfterTimeOut;
        // Notes end up in logs, and some servers quote the request in their error.
        const std::string failure = quotes(error.what(), sentence)
                                        ? fmt::format("{} refused a sentence", client_.name())
                                        : error.what();
        if (std::exchange(last_failure_, failure) != failure && report_) {
          report_(fmt::format("{}; {}", failure,
                              is_mime(*espeak_) ? "going on without sound" : "eSpeak NG speaks instead"));
        }
      }
    }
    return espeak_->speak(sentence, language, {style.rate, style.pitch, style.range, style.volume});
  }

 private:
  std::optional<Audio> fetch(std::string_view sentence, Language language, const VoiceStyle& style,
                             const Cancelled& cancelled) {
    std::string name = language == Language::chinese ? options_.chinese_name : "";
    for (const std::string& fallback : {style.name, options_.name, std::string("alloy")}) {
      if (name.empty()) name = fallback;
    }
    JsonObject request;
    request.add("model", options_.model)
        .add("input", sentence)
        .add("voice", name)
        .add("response_format", "wav");
    request.add("speed", std::round(style.rate * 100) / 100);
    if (!style.instructions.empty()) request.add("instructions", style.instructions);
    std::string body;
    if (!client_.post(
            request.text(), [&](std::string_view bytes) { body += bytes; }, cancelled))
      return std::nullopt;
    if (body.starts_with('{'))
      throw Error("{} sent no sound: {}", client_.name(), client_.describe_error(body));
    try {
      return decode_audio(body, kLongestSentence);
    } catch (const Error& error) {
      throw Error("cannot play the answer of {}: {}", client_.name(), error.what());
    }
  }

  Speech fitted(Audio audio, std::string_view sentence, Language language, const VoiceStyle& style) {
    trim_silence(audio);
    Speech speech{.samples = resampled(std::move(audio), sample_rate()), .estimated = true};
    amplify(speech.samples, style.volume);
    const Speech guide = espeak_->speak(sentence, language, {.rate = style.rate});
    if (!guide.samples.empty() && !speech.samples.empty()) {
      Alignment(guide.samples, speech.samples, sample_rate()).carry(guide, 0, speech);
    }
    return speech;
  }

  VoiceOptions options_;
  std::function<void(const std::string&)> report_;
  HttpClient client_;
  std::unique_ptr<Voice> espeak_;
  std::string last_failure_;  // reported once, until a request succeeds
  Clock::time_point next_try_;
};

}  // namespace

std::unique_ptr<Voice> make_server_voice(const VoiceOptions& options,
                                         std::function<void(const std::string&)> report) {
  return std::make_unique<ServerVoice>(options, std::move(report));
}

}  // namespace mien
