#include "output/modules.h"

namespace mien {

std::unique_ptr<Output> open_speaker(int sample_rate) {
  auto* open = module_function<decltype(mien_open_speaker)>("sdl", "mien_open_speaker");
  return std::unique_ptr<Output>(open(sample_rate));
}

std::unique_ptr<Output> open_wav(OutputFile& file, int sample_rate) {
  auto* open = module_function<decltype(mien_open_wav)>("sndfile", "mien_open_wav");
  return std::unique_ptr<Output>(open(file.working_path(), sample_rate));
}

}  // namespace mien
