// Stands in for libFuzzer in the builds that lack it: tries each file of a folder once.
#include <span>

#include "fuzz/harness.h"

int main(int count, char** arguments) {
  constexpr std::size_t kMaxSeedBytes = 1 << 20;
  for (const char* folder : std::span(arguments, count).subspan(1)) {
    for (const auto& seed : std::filesystem::directory_iterator(folder)) {
      fmt::print(stderr, "{}\n", seed.path().string());
      mien::fuzz::run(mien::read_file(seed.path(), kMaxSeedBytes));
    }
  }
}
