// Stands in for libFuzzer in the builds that lack it: tries each file of a folder once.
#include <span>

#include "fuzz/harness.h"

int main(int count, char** arguments) {
  constexpr std::size_t kMaxSeedBytes = 1 << 20;
  for (const char* folder : std::span(arguments, count).subspan(1)) {
    for (const auto& seed : std::filesystem::directory_iterator(folder)) {
      fmt::print(stderr, "{}\n", seed.path().string());
      const auto refusal = mien::fuzz::run(mien::read_file(seed.path(), kMaxSeedBytes));
      // A seed that a change of format has made invalid would lead the fuzzer nowhere.
      mien::fuzz::require(refusal.has_value() == seed.path().filename().string().starts_with("refused"),
                          "just the seeds named refused-* are refused: " + refusal.value_or(""));
    }
  }
}
