#include <sndfile.h>

#include "base/error.h"
#include "output/modules.h"

namespace mien {
namespace {

class WavOutput final : public Output {
 public:
  WavOutput(const Path& path, int sample_rate) {
    SF_INFO format{.samplerate = sample_rate, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
    file_.reset(sf_open(path.c_str(), SFM_WRITE, &format));
    if (!file_) fail(sf_strerror(nullptr));
  }

  void write(const Clip& clip) override {
    constexpr sf_count_t kMaxSamples = (sf_count_t{1} << 31) - 1024;  // the header's sizes have 32 bits
    const auto count = static_cast<sf_count_t>(clip.samples.size());
    written_ += count;
    if (written_ > kMaxSamples) fail("the format holds at most 4 GiB");
    if (sf_write_short(file_.get(), clip.samples.data(), count) != count) fail(sf_strerror(file_.get()));
  }

  void finish() override {
    if (const int status = sf_close(file_.release())) fail(sf_error_number(status));
  }

 private:
  [[noreturn]] static void fail(const char* cause) { throw Error("cannot write the WAV file: {}", cause); }

  std::unique_ptr<SNDFILE, decltype(&sf_close)> file_{nullptr, sf_close};
  sf_count_t written_ = 0;
};

}  // namespace

Output* mien_open_wav(const Path& path, int sample_rate) { return new WavOutput(path, sample_rate); }

}  // namespace mien
