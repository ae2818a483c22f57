#include "cli/stage.h"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "base/own_inputs.h"
#include "base/writing.h"
#include "cli/interrupt.h"
#include "engine/player.h"

namespace mien::cli {
namespace {

// The files that the frames must not be written to.
std::vector<Path> check_file_names(const StageOptions& options, const Path& model) {
  if (options.wav == "-" || options.wav == "/dev/stdout") {
    throw UsageError("--wav needs a file's name, not {}", options.wav);
  }
  refuse_misleading_name(options.wav, {".wav"});
  refuse_misleading_name(options.frames, {".csv", ".json", ".jsonl"});
  note_input(model);  // which is read only when a sentence needs it
  return {options.wav};
}

std::vector<Rig> with_rig(std::vector<Rig> rigs, const std::string& name) {
  if (!name.empty()) rigs.push_back(Rig::load(name));
  return rigs;
}

// Lines for the user, from any thread.
class Notes {
 public:
  void print(const std::string& note) {
    const std::lock_guard lock(mutex_);
    std::cerr << fmt::format("mien: {}\n", note);
  }
  // These wait for the first frame, so that a refusal before it is the only line on standard error.
  void print_once_open(const std::string& note) {
    const std::lock_guard lock(mutex_);
    if (open_) return print(note);
    waiting_.push_back(note);
  }
  void open() {
    const std::lock_guard lock(mutex_);
    open_ = true;
    for (const std::string& note : std::exchange(waiting_, {})) print(note);
  }
  // Holds the notes back while standard error is muted.
  std::unique_lock<std::recursive_mutex> hold() { return std::unique_lock(mutex_); }

 private:
  std::recursive_mutex mutex_;
  std::vector<std::string> waiting_;
  bool open_ = false;
};

}  // namespace

struct Stage::State {
  State(const StageOptions& options, const ClassifierOptions& classifier)
      : recording(options.recording.empty() ? nullptr
                                            : std::make_shared<Audio>(read_audio(options.recording))),
        destinations(std::make_unique<Destinations>(DestinationOptions{
            options.rig, options.send, options.frames, check_file_names(options, classifier.model),
            [this](const std::string& note) { notes.print(note); }, [this] { return signalled.load(); }})),
        live(destinations->live() || !options.watched_rig.empty()),
        results(destinations->uses_standard_output() ? std::cerr : std::cout),
        performer_options({.rigs = with_rig(destinations->rigs(), options.watched_rig),
                           .actions = options.actions,
                           .styles = options.styles,
                           .emotion_map = options.emotion_map,
                           .intensity = options.intensity,
                           .hold = options.hold,
                           .classifier = classifier,
                           .voice = {options.voice, options.chinese_voice, options.tts, options.tts_model,
                                     options.tts_timeout, recording ? recording->rate : 0},
                           .report = [this](const std::string& note) { notes.print_once_open(note); }}),
        performer(performer_options),
        speaker(options.no_play ? nullptr : try_speaker({options.device, options.sound_buffer / 1000})),
        wav_file(options.wav.empty() ? nullptr : std::make_unique<OutputFile>(options.wav)),
        wav(wav_file ? open_wav(*wav_file, performer.sample_rate()) : nullptr),
        player(performer, {live || speaker, speaker.get(), [this](const Moment& moment) { show(moment); }}),
        watcher([this](int signal) { return handle(signal); }) {}

  // A device that the user has named must be there.
  std::unique_ptr<Speaker> try_speaker(const SpeakerOptions& options) {
    try {
      const auto held = notes.hold();
      return open_speaker(performer.sample_rate(), options);
    } catch (const Error& error) {
      if (!options.device.empty()) throw;
      notes.print_once_open(fmt::format("{}; going on without sound", error.what()));
      return nullptr;
    }
  }

  void show(const Moment& moment) {
    destinations->send(moment.frame);
    if (!shown.exchange(true)) notes.open();
    if (wav) wav->write(moment.samples);
    const std::lock_guard lock(watching);
    if (watch) watch(moment);
  }

  bool handle(int signal) {
    if (is_handled(signal)) return true;
    signalled = true;
    performer.cancel();
    performer.close();
    closing.lock();  // for good: no other thread gets past the Stage before the signal ends the program
    try {
      close(true);
    } catch (const std::exception& error) {
      notes.print(error.what());
    }
    return false;
  }

  bool is_handled(int signal) {
    const std::lock_guard lock(interrupting);
    return (signal == SIGINT && on_interrupt && on_interrupt()) || (on_signal && on_signal());
  }

  // Needs `closing`. Files that are not kept are removed.
  void close(bool keep_files) {
    if (!destinations) return;
    std::exception_ptr error;
    try {
      player.finish();
      keep_files &= shown || !signalled;  // an older file is worth more than an empty one
      if (keep_files && wav) wav->finish();
      // Sound and frames belong together, so neither is put in place before both are written.
      if (keep_files) delivered = destinations->finish();
      if (keep_files && wav) wav_file->commit();
    } catch (...) {
      error = std::current_exception();
    }
    wav.reset();
    wav_file.reset();
    destinations.reset();
    if (error) std::rethrow_exception(error);
  }

  Notes notes;
  std::mutex closing;
  std::mutex interrupting;
  std::function<bool()> on_interrupt;
  std::function<bool()> on_signal;
  std::mutex watching;
  std::function<void(const Moment&)> watch;
  std::atomic<bool> shown = false;
  std::atomic<bool> signalled = false;
  bool delivered = true;

  std::shared_ptr<const Audio> recording;
  std::unique_ptr<Destinations> destinations;
  bool live;
  std::ostream& results;
  PerformerOptions performer_options;
  Performer performer;
  std::unique_ptr<Speaker> speaker;
  std::unique_ptr<OutputFile> wav_file;
  std::unique_ptr<WavWriter> wav;
  Player player;
  SignalWatcher watcher;
};

Stage::Stage(const StageOptions& options, const ClassifierOptions& classifier)
    : state_(std::make_unique<State>(options, classifier)) {}

Stage::~Stage() {
  on_interrupt({});
  cancel();
  const std::lock_guard lock(state_->closing);
  try {
    state_->close(false);
  } catch (...) {  // another error is on its way to the user already
  }
}

void Stage::load_classifier() { state_->performer.load_classifier(); }

void Stage::require_action(const std::string& emotion) const { state_->performer.require_action(emotion); }

bool Stage::has_action(const std::string& emotion) const { return state_->performer.has_action(emotion); }

std::ostream& Stage::results() const { return state_->results; }

void Stage::keep_alive() {
  if (state_->live) state_->performer.keep_alive();
}

std::shared_ptr<Performance> Stage::begin(PerformanceOptions options) {
  const std::lock_guard lock(state_->closing);
  state_->player.check();
  if (!options.recording) options.recording = state_->recording;
  return state_->performer.begin(std::move(options));
}

Heard Stage::perform(std::string_view text, PerformanceOptions options) {
  const std::shared_ptr<Performance> performance = begin(std::move(options));
  performance->end(text);
  return performance->wait();
}

bool Stage::cancel() { return state_->performer.cancel(); }

void Stage::on_interrupt(std::function<bool()> handle) {
  const std::lock_guard lock(state_->interrupting);
  state_->on_interrupt = std::move(handle);
}

void Stage::on_signal(std::function<bool()> handle) {
  const std::lock_guard lock(state_->interrupting);
  state_->on_signal = std::move(handle);
}

Performer& Stage::performer() { return state_->performer; }

const PerformerOptions& Stage::performer_options() const { return state_->performer_options; }

bool Stage::has_speaker() const { return state_->speaker != nullptr; }

void Stage::watch(std::function<void(const Moment&)> show) {
  const std::lock_guard lock(state_->watching);
  state_->watch = std::move(show);
}

void Stage::check() const { state_->player.check(); }

bool Stage::finish() {
  const std::lock_guard lock(state_->closing);
  state_->close(true);
  return state_->delivered;
}

}  // namespace mien::cli
