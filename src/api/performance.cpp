#include "api/performance.h"

#include <iterator>
#include <stdexcept>
#include <utility>

#include "api/arguments.h"

namespace mien::api {
namespace {

constexpr std::size_t kLoggedSentences = 4096;
constexpr double kLongestRecording = 30 * 60;  // seconds

std::shared_ptr<const mien::Audio> recording_of(const Audio& audio) {
  require_range("a recording's sample rate", audio.sample_rate, kLowestSampleRate, kHighestSampleRate);
  if (audio.samples.empty()) throw std::invalid_argument("the recording has no samples");
  require_range("a recording's length in seconds",
                static_cast<double>(audio.samples.size()) / audio.sample_rate, 0, kLongestRecording);
  return std::make_shared<mien::Audio>(mien::Audio{audio.samples, audio.sample_rate});
}

}  // namespace

Audio read_audio_file(const std::string& path) {
  mien::Audio audio = read_audio(path);
  return {std::move(audio.samples), audio.rate};
}

mien::PerformanceOptions for_engine(const PerformanceOptions& options,
                                    std::function<void(const Sentence&)> on_sentence) {
  require_range("intensity", options.intensity, 0, 1);
  const auto started = [first = std::move(on_sentence),
                        second = options.on_sentence](const SpokenSentence& spoken) {
    const Sentence sentence{spoken.text,      spoken.emotion,           spoken.action,
                            spoken.intensity, code_of(spoken.language), spoken.start,
                            spoken.end};
    first(sentence);
    if (second) second(sentence);
  };
  return {.emotion = options.emotion,
          .never = options.never,
          .instead = options.instead.empty() ? "neutral" : options.instead,
          .intensity = options.intensity,
          .starts_in_reasoning = options.starts_in_reasoning,
          .recording = options.recording ? recording_of(*options.recording) : nullptr,
          .started = started};
}

void SentenceLog::add(const Sentence& sentence) {
  const std::lock_guard lock(mutex_);
  if (sentences_.size() == kLoggedSentences) sentences_.pop_front();
  sentences_.push_back(sentence);
}

std::vector<Sentence> SentenceLog::take() {
  const std::lock_guard lock(mutex_);
  std::vector<Sentence> taken(std::move_iterator(sentences_.begin()), std::move_iterator(sentences_.end()));
  sentences_.clear();
  return taken;
}

Performance::Performance(std::shared_ptr<State> state) : state_(std::move(state)) {}

bool Performance::feed(std::string_view chunk) const { return state_->text->feed(chunk); }

bool Performance::full() const { return state_->text->full(); }

void Performance::end() const { state_->text->end(); }

void Performance::cancel() const { state_->text->cancel(); }

std::vector<Sentence> Performance::take_sentences() const { return state_->log->take(); }

std::optional<Heard> Performance::outcome() const {
  return state_->text->outcome() ? std::optional(wait()) : std::nullopt;
}

Heard Performance::wait() const {
  mien::Heard heard = state_->text->wait();
  return {std::move(heard.text), heard.cancelled};
}

}  // namespace mien::api
