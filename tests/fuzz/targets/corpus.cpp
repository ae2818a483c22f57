// Every corpus format but .xlsx. The named parts are files, and the text before them holds the options.
#include "fuzz/harness.h"
#include "fuzz/records.h"

void mien::fuzz::try_input(std::string_view input) {
  std::string_view options;
  std::vector<Path> files;
  for (const auto& [name, bytes] : parts_of(input)) {
    if (name.empty()) {
      options = bytes;
    } else {
      files.push_back(write_scratch(name, bytes));
    }
  }
  if (!files.empty()) try_corpus(options.starts_with("folder") ? scratch_folder() : files[0], options);
}
