#include "mien/api/performer.hpp"

#include <stdexcept>
#include <utility>

#include "api/arguments.h"
#include "api/performance.h"
#include "api/playhead.h"
#include "base/error.h"
#include "engine/player.h"
#include "engine/talk/character.h"
#include "mien/api/conversation.hpp"
#include "speech/mime.h"
#include "text/unicode.h"

namespace mien::api {
namespace {

constexpr std::size_t kLongestClip = 3600 * kFramesPerSecond;
constexpr int kMostAudioChannels = 64;

// Checked, and with the character's rig and voices.
PerformerOptions completed(PerformerOptions options) {
  if (options.sample_rate != 0) {
    require_range("sample_rate", options.sample_rate, kLowestSampleRate, kHighestSampleRate);
  }
  require_range("tts_timeout", options.tts_timeout, 0.1, 600);
  require_range("intensity", options.intensity, 0, 1);
  require_range("hold", options.hold, 0, 10);
  if (!options.device.empty() && !options.play) throw std::invalid_argument("device needs play");
  if (options.silent && !options.tts_url.empty())
    throw std::invalid_argument("silent does not go with tts_url");
  if (!options.character.empty()) {
    Character::load(options.character).lend(options.rig, options.voice, options.chinese_voice);
  }
  return options;
}

Report one_at_a_time(std::function<void(const std::string&)> on_note) {
  return [on_note = std::move(on_note),
          turn = std::make_shared<std::recursive_mutex>()](const std::string& note) {
    const std::lock_guard lock(*turn);
    try {
      if (on_note) on_note(note);
    } catch (...) {  // it may be on a thread that has nobody to tell
    }
  };
}

mien::PerformerOptions engine_options(const PerformerOptions& options, std::vector<Rig> rigs, Report report) {
  return {.rigs = std::move(rigs),
          .actions = options.actions,
          .styles = options.styles,
          .emotion_map = options.emotion_map,
          .intensity = options.intensity,
          .hold = options.hold,
          .classifier = classifier_options(options.classifier, options.language),
          .voice = {options.voice, options.chinese_voice, options.tts_url,
                    options.tts_model.empty() ? VoiceOptions().model : options.tts_model, options.tts_timeout,
                    options.sample_rate},
          .report = std::move(report)};
}

}  // namespace

struct Performer::State {
  explicit State(const PerformerOptions& options)
      : silent(options.silent || (options.tts_url.empty() && !why_no_espeak().empty())),
        report(one_at_a_time(options.on_note)),
        destinations({.rig = options.rig, .urls = options.send, .report = report}),
        settings(engine_options(options, destinations.rigs(), report)),
        performer(settings, voice()),
        playhead(performer) {
    performer.load_classifier();
    for (const mien::Channel& channel : performer.rigs()[0].channels) {
      channels.push_back({channel.name, channel.min, channel.max, channel.rest});
    }
    if (silent) why_silent = options.silent ? "the option `silent` is set" : why_no_espeak();
    if (silent && !options.silent) report(why_silent);
    if (options.play) find_speaker(options.device);

    const bool real_time = options.play || destinations.live();
    const bool plays = options.play || !options.send.empty();
    if (options.keep_alive && (real_time || !plays)) performer.keep_alive();  // a file would grow for ever
    const auto show = [this](const Moment& moment) {
      destinations.send(moment.frame);
      playhead.show(moment);
    };
    if (plays) player.emplace(performer, PlayerOptions{real_time, speaker.get(), show});
  }

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    performer.cancel();
    try {
      if (player) player->finish();
      destinations.finish();
    } catch (const std::exception& error) {
      report(error.what());
    }
  }

  // Null leaves the choice to the engine.
  std::unique_ptr<Voice> voice() const { return silent ? make_mime(settings.voice.sample_rate) : nullptr; }

  // A device that the caller has named must be there.
  void find_speaker(const std::string& device) {
    try {
      speaker = open_speaker(performer.sample_rate(), {device});
    } catch (const Error& error) {
      if (!device.empty()) throw;
      if (why_silent.empty()) why_silent = error.what();
      report(fmt::format("{}; going on without sound", error.what()));
    }
  }

  Playhead& pulled() {
    if (player)
      throw std::invalid_argument("a Performer with `play` or `send` keeps its own clock; do not pull it");
    return playhead;
  }

  template <class Sample>
  bool read_audio(Sample* samples, std::size_t length, int channel_count) {
    require_range("channels", channel_count, 1, kMostAudioChannels);
    require_range("length", length, 0, 60 * kHighestSampleRate);
    if (!samples && length > 0) throw std::invalid_argument("samples is null");
    return pulled().read(std::span(samples, length * channel_count), channel_count);
  }

  PerformanceOptions showable(PerformanceOptions face) const {
    if (!performer.has_action(face.emotion)) face.emotion.clear();
    return face;
  }

  const bool silent;
  const Report report;
  Destinations destinations;
  const mien::PerformerOptions settings;
  mien::Performer performer;
  Playhead playhead;
  std::vector<Channel> channels;
  std::string why_silent;
  std::unique_ptr<Speaker> speaker;
  std::optional<Player> player;
};

Performer::Performer(const PerformerOptions& options) : state_(std::make_unique<State>(completed(options))) {}
Performer::Performer(Performer&&) noexcept = default;
Performer& Performer::operator=(Performer&&) noexcept = default;
Performer::~Performer() = default;

const std::vector<Channel>& Performer::channels() const { return state_->channels; }

int Performer::sample_rate() const { return state_->performer.sample_rate(); }

const std::string& Performer::why_silent() const { return state_->why_silent; }

Clip Performer::render(std::string_view text, const PerformanceOptions& options,
                       const std::function<void()>& meanwhile) const {
  Clip clip{.audio = {.sample_rate = sample_rate()}};
  mien::PerformerOptions settings = state_->settings;
  settings.rigs.resize(1);
  mien::Performer understudy(settings, state_->voice());
  const auto performance = understudy.begin(
      for_engine(options, [&](const Sentence& sentence) { clip.sentences.push_back(sentence); }));
  performance->end(text);
  understudy.close();
  for (Moment moment; understudy.render(moment, meanwhile);) {
    if (meanwhile) meanwhile();
    if (++clip.frame_count > kLongestClip) {
      throw Error("the text takes more than an hour; say() it and pull the frames with wait_next()");
    }
    clip.frames.insert(clip.frames.end(), moment.frame.values[0].begin(), moment.frame.values[0].end());
    clip.audio.samples.insert(clip.audio.samples.end(), moment.samples.begin(), moment.samples.end());
  }
  performance->wait();
  return clip;
}

Clip Performer::render(const Reply& reply, const std::function<void()>& meanwhile) const {
  return render(reply.text, state_->showable(reply.face), meanwhile);
}

Performance Performer::say(std::string_view text, const PerformanceOptions& options) {
  require_utf8(text);  // before any of it can sound
  Performance performance = begin(options);
  performance.feed(text);
  performance.end();
  return performance;
}

Performance Performer::say(const Reply& reply) { return say(reply.text, state_->showable(reply.face)); }

Performance Performer::begin(const PerformanceOptions& options) {
  if (state_->player) state_->player->check();
  const auto performance = std::make_shared<Performance::State>();
  const auto log = performance->log = std::make_shared<SentenceLog>();
  performance->text =
      state_->performer.begin(for_engine(options, [log](const Sentence& sentence) { log->add(sentence); }));
  return Performance(performance);
}

Performance Performer::begin_reply(PerformanceOptions face) {
  return begin(state_->showable(std::move(face)));
}

bool Performer::cancel() { return state_->performer.cancel(); }

bool Performer::busy() const { return state_->performer.queued() > 0; }

void Performer::wait() {
  say("").wait();  // it is over as soon as all before it are
  if (state_->player) state_->player->check();
}

bool Performer::next(Frame& frame) { return state_->pulled().next(frame, false); }

bool Performer::wait_next(Frame& frame) { return wait_next(frame, {}); }

bool Performer::wait_next(Frame& frame, const std::function<void()>& meanwhile) {
  return state_->pulled().next(frame, true, meanwhile);
}

bool Performer::read_audio(float* samples, std::size_t length, int channels) {
  return state_->read_audio(samples, length, channels);
}

bool Performer::read_audio(std::int16_t* samples, std::size_t length, int channels) {
  return state_->read_audio(samples, length, channels);
}

Frame Performer::current_frame() const { return state_->playhead.current(); }

}  // namespace mien::api
