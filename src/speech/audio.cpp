#include "speech/audio.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/error.h"
#include "speech/decoder_module.h"

namespace mien {

Audio decode_audio(std::string_view bytes, double max_seconds) {
  // A server that streams may write 0 for the length that it does not know yet. libsndfile believes that, but
  // reads to the end for the largest length.
  std::string mended;
  const std::size_t data =
      bytes.starts_with("RIFF") ? bytes.substr(0, 256).find("data") : std::string_view::npos;
  if (data != std::string_view::npos && bytes.substr(data + 4, 4) == std::string(4, '\0')) {
    bytes = mended.assign(bytes).replace(data + 4, 4, 4, '\xFF');
  }
  Audio audio;
  module_function<decltype(mien_decode_audio)>("decoder", "mien_decode_audio")(bytes, max_seconds, audio);
  if (std::ranges::all_of(audio.samples, [](int sample) { return sample == 0; }))
    throw Error("it holds no sound");
  return audio;
}

Audio read_audio(const Path& path) {
  const std::string bytes = read_file(path, 1 << 30);
  try {
    return decode_audio(bytes, 30 * 60);
  } catch (const Error& error) {
    throw Error("cannot play {}: {}", path.string(), error.what());
  }
}

Samples resampled(Audio audio, int rate) {
  if (audio.rate == rate || audio.samples.empty()) return std::move(audio.samples);
  Samples result;
  static auto* const resample = module_function<decltype(mien_resample)>("decoder", "mien_resample");
  resample(audio, rate, result);
  return result;
}

}  // namespace mien
