#include <SDL.h>
#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <string>
#include <thread>

#include "base/error.h"
#include "output/modules.h"

namespace mien {
namespace {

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
  int saved_ = dup(STDERR_FILENO);
};

class Speaker final : public Output {
 public:
  explicit Speaker(int sample_rate) : bytes_per_second_(2.0 * sample_rate) {
    const MutedStandardError muted;
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) != 0) throw Error("no sound device");
    // 256 samples are 12 ms, the longest that a new sentence waits for the device to ask for more.
    const SDL_AudioSpec format{.freq = sample_rate, .format = AUDIO_S16SYS, .channels = 1, .samples = 256};
    device_ = SDL_OpenAudioDevice(nullptr, 0, &format, nullptr, 0);
    if (device_ == 0) {
      const std::string cause = SDL_GetError();
      SDL_QuitSubSystem(SDL_INIT_AUDIO);
      throw Error("no sound device ({})", cause);
    }
    SDL_PauseAudioDevice(device_, 0);
  }
  Speaker(const Speaker&) = delete;
  Speaker& operator=(const Speaker&) = delete;
  ~Speaker() override {
    SDL_CloseAudioDevice(device_);
    SDL_QuitSubSystem(SDL_INIT_AUDIO);
  }

  void wait_for_turn() override { wait_until_left(0.1); }

  void write(const Clip& clip) override {
    if (SDL_QueueAudio(device_, clip.samples.data(), clip.samples.size() * sizeof(std::int16_t)) != 0) {
      throw Error("cannot play the sound: {}", SDL_GetError());
    }
  }

  void finish() override { wait_until_left(0); }

 private:
  // A device that stops taking sound loses it, and cannot hang the program.
  void wait_until_left(double seconds) const {
    constexpr auto kPoll = std::chrono::milliseconds(10);
    constexpr int kMaxStalledPolls = 300;
    Uint32 left = SDL_GetQueuedAudioSize(device_);
    for (int stalled = 0; left > seconds * bytes_per_second_;) {
      std::this_thread::sleep_for(kPoll);
      const Uint32 before = left;
      left = SDL_GetQueuedAudioSize(device_);
      stalled = left == before ? stalled + 1 : 0;
      if (stalled == kMaxStalledPolls) SDL_ClearQueuedAudio(device_);
    }
  }

  double bytes_per_second_;
  SDL_AudioDeviceID device_ = 0;
};

}  // namespace

Output* mien_open_speaker(int sample_rate) { return new Speaker(sample_rate); }

}  // namespace mien
