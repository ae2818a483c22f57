#include <SDL.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <string>
#include <utility>

#include "base/error.h"
#include "output/modules.h"

namespace mien {
namespace {

// Neither muting nor SDL's starting and stopping may be done by two threads at once.
std::mutex sdl_mutex;

// While SDL tries one sound system after another, ALSA and JACK print pages about devices that do not exist.
class MutedStandardError {
 public:
  MutedStandardError() {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  }
  MutedStandardError(const MutedStandardError&) = delete;
  MutedStandardError& operator=(const MutedStandardError&) = delete;
  ~MutedStandardError() {
    dup2(saved_, STDERR_FILENO);
    close(saved_);
  }

 private:
  std::lock_guard<std::mutex> lock_{sdl_mutex};
  int saved_ = dup(STDERR_FILENO);
};

class SoundSystem {
 public:
  SoundSystem() {
    const MutedStandardError muted;
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    started_ = SDL_InitSubSystem(SDL_INIT_AUDIO) == 0;
  }
  SoundSystem(const SoundSystem&) = delete;
  SoundSystem& operator=(const SoundSystem&) = delete;
  ~SoundSystem() {
    const std::lock_guard lock(sdl_mutex);
    if (started_) SDL_QuitSubSystem(SDL_INIT_AUDIO);
  }

  bool started() const { return started_; }

  std::vector<std::string> devices() const {
    std::vector<std::string> names;
    const int count = started_ ? SDL_GetNumAudioDevices(0) : 0;
    for (int index = 0; index < count; ++index) {
      if (const char* name = SDL_GetAudioDeviceName(index, 0)) names.emplace_back(name);
    }
    return names;
  }

  std::string find(const std::string& wanted) const {
    const std::vector<std::string> names = devices();
    if (std::ranges::count(names, wanted) > 0) return wanted;
    const auto holds_it = [&](const std::string& name) {
      const auto same = [](char one, char other) { return SDL_tolower(one) == SDL_tolower(other); };
      return std::search(name.begin(), name.end(), wanted.begin(), wanted.end(), same) != name.end();
    };
    const auto count = std::ranges::count_if(names, holds_it);
    if (count == 1) return *std::ranges::find_if(names, holds_it);
    if (names.empty()) throw Error("no sound device is called \"{}\"; this machine has none", wanted);
    throw Error("{} sound device is called \"{}\"; choose from \"{}\"", count == 0 ? "no" : "more than one",
                wanted, fmt::join(names, "\", \""));
  }

 private:
  bool started_ = false;
};

class SdlSpeaker final : public Speaker {
 public:
  SdlSpeaker(int sample_rate, const SpeakerOptions& options) : sample_rate_(sample_rate) {
    const std::string name = options.device.empty() ? "" : system_.find(options.device);
    if (!system_.started()) throw Error("no sound device");
    const auto buffer = static_cast<unsigned>(std::clamp(options.buffer * sample_rate, 16.0, 16384.0));
    const SDL_AudioSpec format{
        .freq = sample_rate,
        .format = AUDIO_S16SYS,
        .channels = 1,
        .samples = static_cast<Uint16>(std::bit_ceil(buffer)),
        .callback =
            [](void* speaker, Uint8* bytes, int size) {
              static_cast<SdlSpeaker*>(speaker)->fill(
                  {reinterpret_cast<std::int16_t*>(bytes), size / sizeof(std::int16_t)});
            },
        .userdata = this};
    const MutedStandardError muted;
    device_ = SDL_OpenAudioDevice(name.empty() ? nullptr : name.c_str(), 0, &format, nullptr, 0);
    if (device_ == 0) throw Error("no sound device ({})", SDL_GetError());
    SDL_PauseAudioDevice(device_, 0);
  }
  SdlSpeaker(const SdlSpeaker&) = delete;
  SdlSpeaker& operator=(const SdlSpeaker&) = delete;
  ~SdlSpeaker() override { SDL_CloseAudioDevice(device_); }

  void play(std::shared_ptr<const Samples> sound) override {
    const std::lock_guard lock(mutex_);
    replace(std::move(sound));
    timed_ = true;
  }

  void lengthen(std::shared_ptr<const Samples> sound) override {
    const std::lock_guard lock(mutex_);
    sound_ = std::move(sound);
    position_ = std::min(position_, sound_->size());
  }

  void stop() override {
    const std::lock_guard lock(mutex_);
    replace(std::make_shared<Samples>(faded_end(*sound_, position_, sample_rate_)));
    timed_ = false;
  }

  std::optional<Clock::time_point> started() const override {
    const std::lock_guard lock(mutex_);
    return started_;
  }

 private:
  void replace(std::shared_ptr<const Samples> sound) {
    sound_ = std::move(sound);
    position_ = 0;
    started_.reset();
  }

  // On SDL's thread.
  void fill(std::span<std::int16_t> buffer) {
    const std::lock_guard lock(mutex_);
    const std::size_t count = std::min(buffer.size(), sound_->size() - position_);
    if (timed_ && count > 0) {
      started_ = Clock::now() - std::chrono::nanoseconds(position_ * std::nano::den / sample_rate_);
    }
    std::fill(std::copy_n(sound_->begin() + position_, count, buffer.begin()), buffer.end(), 0);
    position_ += count;
  }

  SoundSystem system_;
  int sample_rate_;
  SDL_AudioDeviceID device_ = 0;
  mutable std::mutex mutex_;
  std::shared_ptr<const Samples> sound_ = std::make_shared<Samples>();
  std::size_t position_ = 0;
  bool timed_ = false;
  std::optional<Clock::time_point> started_;
};

}  // namespace

Speaker* mien_open_speaker(int sample_rate, const SpeakerOptions& options) {
  return new SdlSpeaker(sample_rate, options);
}

void mien_sound_devices(std::vector<std::string>& names) { names = SoundSystem().devices(); }

}  // namespace mien
