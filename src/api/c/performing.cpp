#include <algorithm>
#include <utility>

#include "api/c/boundary.h"

using namespace mien::api;
using namespace mien::api::c;

struct mien_performance : Performance {};

mien_performer::mien_performer(const PerformerOptions& options) : performer(options) {
  for (const Channel& channel : performer.channels()) {
    channels.push_back({channel.name.c_str(), channel.min, channel.max, channel.rest});
  }
}

namespace {

struct OwnedClip : mien_clip {
  OwnedClip(Clip clip, size_t channels) : owned(std::move(clip)) {
    views.reserve(owned.sentences.size());
    for (const Sentence& sentence : owned.sentences) list.push_back(&views.emplace_back(view_of(sentence)));
    const Audio& audio = owned.audio;
    static_cast<mien_clip&>(*this) = {audio.samples.data(), audio.samples.size(), audio.sample_rate,
                                      owned.frames.data(),  owned.frame_count,    channels,
                                      list.data(),          list.size()};
  }
  Clip owned;
  std::vector<mien_sentence> views;
  std::vector<const mien_sentence*> list;
};

struct OwnedHeard : mien_heard {
  explicit OwnedHeard(Heard heard) : mien_heard{nullptr, heard.cancelled}, owned(std::move(heard.text)) {
    text = owned.c_str();
  }
  std::string owned;
};

PerformerOptions converted(const mien_performer_options& given) {
  const PerformerOptions usual;
  return {.rig = text_of(given.rig),
          .character = text_of(given.character),
          .play = given.play != 0,
          .device = text_of(given.device),
          .send = texts_of(given.send, given.send_count, "`send` or one of its URLs"),
          .keep_alive = given.keep_alive != 0,
          .sample_rate = given.sample_rate,
          .silent = given.silent != 0,
          .voice = text_of(given.voice),
          .chinese_voice = text_of(given.chinese_voice),
          .tts_url = text_of(given.tts_url),
          .tts_model = text_of(given.tts_model),
          .tts_timeout = given.tts_timeout != 0 ? given.tts_timeout : usual.tts_timeout,
          .styles = text_of(given.styles),
          .classifier = text_of(given.classifier),
          .language = text_of(given.language),
          .actions = text_of(given.actions),
          .emotion_map = text_of(given.emotion_map),
          .intensity = optional_of(given.intensity),
          .hold = given.hold ? *given.hold : usual.hold,
          .on_note = [on_note = given.on_note, user = given.user](const std::string& note) {
            if (on_note) on_note(user, note.c_str());
          }};
}

PerformanceOptions converted(const mien_performance_options& given) {
  PerformanceOptions options{
      .emotion = text_of(given.emotion),
      .intensity = optional_of(given.intensity),
      .never = texts_of(given.never, given.never_count, "`never` or one of its emotions"),
      .instead = text_of(given.instead),
      .starts_in_reasoning = given.starts_in_reasoning != 0,
      .on_sentence = sentence_callback(given.on_sentence, given.user)};
  if (given.recording || given.recording_length > 0) {
    const int16_t* samples = required(given.recording, "recording");
    options.recording = {{samples, samples + given.recording_length}, given.recording_rate};
  }
  return options;
}

template <class Handle>
auto& performer_of(Handle* handle) {
  return required(handle, "performer")->performer;
}

mien_status pull(mien_performer* handle, bool (Performer::*next)(Frame&), const mien_frame** result) {
  return made(result, [&]() -> const mien_frame* {
    Performer& performer = performer_of(handle);
    const std::lock_guard lock(handle->pulling);
    Frame& frame = handle->frame;
    if (!(performer.*next)(frame)) return nullptr;
    handle->frame_view = {frame.time, frame.values.data(), frame.values.size(), frame.samples.data(),
                          frame.samples.size()};
    return &handle->frame_view;
  });
}

template <class Sample>
mien_status read_block(mien_performer* performer, Sample* samples, size_t length, int channels, int* active) {
  return guarded([&] {
    if (active) *active = 0;
    const bool any = performer_of(performer).read_audio(samples, length, channels);
    if (active) *active = any;
  });
}

}  // namespace

mien_status mien_performer_new(const mien_performer_options* options, mien_performer** performer) {
  return made(performer, [&] { return new mien_performer(converted(options_of(options))); });
}

void mien_performer_free(mien_performer* performer) { delete performer; }

size_t mien_performer_channel_count(const mien_performer* performer) {
  return performer ? performer->channels.size() : 0;
}

const mien_channel* mien_performer_channel(const mien_performer* performer, size_t index) {
  return index < mien_performer_channel_count(performer) ? &performer->channels[index] : nullptr;
}

int mien_performer_sample_rate(const mien_performer* performer) {
  return performer ? performer->performer.sample_rate() : 0;
}

const char* mien_performer_why_silent(const mien_performer* performer) {
  if (!performer || performer->performer.why_silent().empty()) return nullptr;
  return performer->performer.why_silent().c_str();
}

mien_status mien_performer_render(const mien_performer* performer, const char* text,
                                  const mien_performance_options* options, mien_clip** clip) {
  return made(clip, [&] {
    Clip rendered = performer_of(performer).render(required(text, "text"), converted(options_of(options)));
    return new OwnedClip(std::move(rendered), performer->channels.size());
  });
}

void mien_clip_free(mien_clip* clip) { delete static_cast<OwnedClip*>(clip); }

mien_status mien_performer_say(mien_performer* performer, const char* text,
                               const mien_performance_options* options, mien_performance** performance) {
  return made_if_wanted(performance, mien_performance_free, [&] {
    return new mien_performance{
        performer_of(performer).say(required(text, "text"), converted(options_of(options)))};
  });
}

mien_status mien_performer_begin(mien_performer* performer, const mien_performance_options* options,
                                 mien_performance** performance) {
  return made(performance, [&] {
    return new mien_performance{performer_of(performer).begin(converted(options_of(options)))};
  });
}

mien_status mien_performer_cancel(mien_performer* performer) {
  return guarded([&] { performer_of(performer).cancel(); });
}

int mien_performer_busy(const mien_performer* performer) { return performer && performer->performer.busy(); }

mien_status mien_performer_wait(mien_performer* performer) {
  return guarded([&] { performer_of(performer).wait(); });
}

mien_status mien_performer_next(mien_performer* performer, const mien_frame** frame) {
  return pull(performer, &Performer::next, frame);
}

mien_status mien_performer_wait_next(mien_performer* performer, const mien_frame** frame) {
  return pull(performer, &Performer::wait_next, frame);
}

mien_status mien_performer_read_audio(mien_performer* performer, float* samples, size_t length, int channels,
                                      int* active) {
  return read_block(performer, samples, length, channels, active);
}

mien_status mien_performer_read_audio_int16(mien_performer* performer, int16_t* samples, size_t length,
                                            int channels, int* active) {
  return read_block(performer, samples, length, channels, active);
}

mien_status mien_performer_current_frame(const mien_performer* performer, float* values, size_t capacity,
                                         double* time) {
  return guarded([&] {
    const Frame frame = performer_of(performer).current_frame();
    if (capacity < frame.values.size()) {
      throw std::invalid_argument("values needs room for " + std::to_string(frame.values.size()) +
                                  " channels");
    }
    std::ranges::copy(frame.values, required(values, "values"));
    if (time) *time = frame.time;
  });
}

mien_status mien_performance_feed(mien_performance* performance, const char* chunk, size_t length) {
  return guarded([&] {
    required(performance, "performance")->feed({length > 0 ? required(chunk, "chunk") : "", length});
  });
}

int mien_performance_full(const mien_performance* performance) { return performance && performance->full(); }

mien_status mien_performance_end(mien_performance* performance) {
  return guarded([&] { required(performance, "performance")->end(); });
}

mien_status mien_performance_cancel(mien_performance* performance) {
  return guarded([&] { required(performance, "performance")->cancel(); });
}

mien_status mien_performance_outcome(const mien_performance* performance, mien_heard** heard) {
  return made(heard, [&] {
    std::optional<Heard> outcome = required(performance, "performance")->outcome();
    return outcome ? new OwnedHeard(std::move(*outcome)) : nullptr;
  });
}

mien_status mien_performance_wait(const mien_performance* performance, mien_heard** heard) {
  return made_if_wanted(heard, mien_heard_free,
                        [&] { return new OwnedHeard(required(performance, "performance")->wait()); });
}

void mien_heard_free(mien_heard* heard) { delete static_cast<OwnedHeard*>(heard); }

void mien_performance_free(mien_performance* performance) { delete performance; }
