#include "engine/rehearser.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "engine/voice_styles.h"
#include "speech/alignment.h"
#include "speech/mime.h"
#include "speech/phrases.h"

namespace mien {
namespace {

constexpr double kPauseSeconds = 0.3;  // after a sentence, at the normal rate of speech

std::size_t frames_for(double seconds) {
  return static_cast<std::size_t>(std::ceil(seconds * kFramesPerSecond));
}

std::vector<Action> styled_actions(const PerformerOptions& options, std::span<const Rig> rigs, Voice& voice) {
  std::vector<Action> actions = load_actions(rigs, options.actions);
  if (!options.styles.empty()) apply_voice_styles(options.styles, actions);
  for (const Action& action : actions) voice.require(action.voice.name);
  return actions;
}

// Fitted phonemes give the mouth its shape, but the sound has the last word: a vowel opens it only as far as
// it is loud, and where there is no phoneme the sound alone moves it.
std::vector<LipFrame> lips_of(const Speech& speech, int rate) {
  std::vector<LipFrame> frames = lip_frames(speech.lips);
  if (!speech.estimated) return frames;
  const std::vector<LipFrame> heard = lip_frames(speech.samples, rate);
  frames.resize(heard.size());
  constexpr auto kFirstVowel = static_cast<std::size_t>(Viseme::aa);
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    Visemes& visemes = frames[frame].visemes;
    const Visemes& sound = heard[frame].visemes;
    const double gap = std::max(1 - std::accumulate(visemes.begin(), visemes.end(), 0.0), 0.0);
    const double loudness = std::sqrt(std::accumulate(sound.begin() + kFirstVowel, sound.end(), 0.0));
    for (std::size_t viseme = 0; viseme < visemes.size(); ++viseme) {
      visemes[viseme] = visemes[viseme] * (viseme >= kFirstVowel ? loudness : 1) + gap * sound[viseme];
    }
  }
  return frames;
}

}  // namespace

Rehearser::Rehearser(const PerformerOptions& options, std::span<const Rig> rigs, std::unique_ptr<Voice> voice)
    : report_(options.report),
      reported_silence_(voice != nullptr),
      voice_(voice                          ? std::move(voice)
             : options.voice.server.empty() ? make_espeak_or_mime(options.voice)
                                            : make_server_voice(options.voice, options.report)),
      chooser_(styled_actions(options, rigs, *voice_), options.emotion_map, options.classifier),
      intensity_(options.intensity),
      forced_language_(options.classifier.language) {}

void Rehearser::load_classifier() {
  const std::vector<std::string> unmapped = chooser_.load_classifier();
  if (unmapped.empty() || !report_) return;
  report_(fmt::format("these labels have no action and count as neutral (see --emotion-map): {}",
                      fmt::join(unmapped, ", ")));
}

void Rehearser::report_once(bool& reported, const std::string& note) const {
  if (!std::exchange(reported, true) && report_) report_(note);
}

ActionChoice Rehearser::choose(const ScriptLine& line, const PerformanceOptions& options) {
  if (options.action) return {options.action.get(), options.action->name, 1};
  if (!options.emotion.empty()) return chooser_.for_emotion(options.emotion);
  if (!line.emotion.empty()) return chooser_.for_emotion(line.emotion);
  if (!line.direction.empty()) {
    if (auto shown = chooser_.for_direction(line.direction)) return std::move(*shown);
  }
  return chooser_.for_sentence(line.text);
}

Take Rehearser::cast(const ScriptLine& line, const PerformanceOptions& options) {
  language_ = forced_language_.value_or(detect_language(line.text).value_or(language_));
  ActionChoice choice = choose(line, options);
  const auto forbids = [&](const std::string& name) {
    return chooser_.for_emotion(name).action == choice.action;
  };
  if (std::ranges::any_of(options.never, forbids)) choice = chooser_.for_emotion(options.instead);
  if (!choice.supported) {
    report_once(reported_language_,
                "the classifier does not know this language, so the face stays neutral; --emotion sets it");
  }
  const double intensity = options.intensity.value_or(intensity_.value_or(choice.intensity));
  return {{line.text, choice.emotion, choice.action->name, intensity, language_, choice.supported},
          choice.action};
}

std::vector<Take> Rehearser::rehearse(const ScriptLine& line, const PerformanceOptions& options,
                                      const Cancelled& cancelled, const std::function<void(Take)>& opening) {
  std::vector<Take> takes;
  Take take = cast(line, options);
  if (line.text.empty()) {
    take.sentence.end = options.gesture_seconds;
    take.frames = frames_for(options.gesture_seconds);
    takes.push_back(std::move(take));
    return takes;
  }
  if (!reported_silence_ && is_mime(*voice_)) report_once(reported_silence_, why_no_espeak());
  if (voice_->skips_other_scripts() && has_foreign_letters(line.text)) {
    report_once(reported_script_, "the voice knows only English and Chinese, and skips other scripts");
  }
  const VoiceStyle style = take.action->voice.scaled(take.sentence.intensity);
  const auto voiced = [&](Speech speech, bool is_opening) {
    Take result = take;
    result.opening = is_opening;
    result.sentence.end = static_cast<double>(speech.samples.size()) / sample_rate();
    result.frames = frames_for(result.sentence.end + kPauseSeconds / style.rate);
    result.lips = lips_of(speech, sample_rate());
    result.words = std::move(speech.words);
    result.sound = std::make_shared<Samples>(std::move(speech.samples));
    return result;
  };
  Speech speech = voice_->speak(line.text, language_, style,
                                {cancelled, [&](Speech part) { opening(voiced(std::move(part), true)); }});
  if (!speech.samples.empty()) takes.push_back(voiced(std::move(speech), false));
  return takes;
}

std::vector<Take> Rehearser::fit_recording(std::span<const ScriptLine> lines,
                                           const PerformanceOptions& options, const Cancelled& cancelled) {
  const int rate = sample_rate();
  Speech speech{.samples = resampled(*options.recording, rate), .estimated = true};
  const double seconds = static_cast<double>(speech.samples.size()) / rate;

  // The guide is the whole text in eSpeak's voice, with a pause around each sentence. A mime's has only its
  // length.
  const std::unique_ptr<Voice> reader =
      is_mime(*voice_) ? make_mime(rate) : make_espeak_or_mime({.sample_rate = rate});
  const auto pause = static_cast<std::size_t>(is_mime(*reader) ? 0 : kPauseSeconds * rate);
  Samples guide(pause);
  std::vector<Take> takes;
  std::vector<Speech> spoken;
  for (const ScriptLine& line : lines) {
    if (cancelled()) return {};
    if (line.text.empty()) continue;
    Take& take = takes.emplace_back(cast(line, options));
    const Samples samples = std::move(spoken.emplace_back(reader->speak(line.text, language_, {})).samples);
    take.sentence.start = static_cast<double>(guide.size()) / rate;
    guide.insert(guide.end(), samples.begin(), samples.end());
    take.sentence.end = static_cast<double>(guide.size()) / rate;
    guide.resize(guide.size() + pause);
    if (take.sentence.end > 4 * seconds + 30) {
      throw Error("the text is far too long for a recording of {:.1f} seconds", seconds);
    }
  }
  if (takes.empty() || speech.samples.empty()) return {};

  const Alignment alignment(guide, speech.samples, rate);
  std::size_t first_frame = 0;
  for (std::size_t index = 0; index < takes.size(); ++index) {
    Take& take = takes[index];
    const double first_time = static_cast<double>(first_frame) / kFramesPerSecond;
    alignment.carry(spoken[index], take.sentence.start, speech);
    take.words = std::exchange(speech.words, {});
    for (WordEnd& word : take.words) word.time -= first_time;
    take.sentence.start = std::max(alignment(take.sentence.start) - first_time, 0.0);
    take.sentence.end = std::max(alignment(take.sentence.end) - first_time, take.sentence.start);
    const double until =
        index + 1 < takes.size() ? alignment(takes[index + 1].sentence.start) : seconds + kPauseSeconds;
    const auto end_frame = std::max(static_cast<std::size_t>(until * kFramesPerSecond), first_frame + 1);
    take.frames = end_frame - first_frame;
    first_frame = end_frame;
    take.continues = index > 0;
  }
  takes[0].lips = lips_of(speech, rate);
  takes[0].sound = std::make_shared<Samples>(std::move(speech.samples));
  return takes;
}

}  // namespace mien
