#include "fuzz/harness.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "support/temp_folder.h"
#include "text/unicode.h"

namespace mien::fuzz {

void require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "finding: it is not true that {}\n", what);
  std::abort();
}

void require_text(std::string_view text, std::string_view what) {
  require(find_invalid_utf8(text) == std::string_view::npos, std::string(what) + " is valid UTF-8");
}

std::vector<Part> parts_of(std::string_view input) {
  constexpr std::string_view kMark = "=== ";
  constexpr std::size_t kMaxParts = 12;
  std::vector<Part> parts;
  while (!input.empty() && parts.size() < kMaxParts) {
    Part& part = parts.emplace_back();
    if (input.starts_with(kMark)) {
      part.name = input.substr(kMark.size(), input.find('\n') - kMark.size());
      input.remove_prefix(std::min(input.size(), kMark.size() + part.name.size() + 1));
    }
    part.bytes = input.substr(0, input.find("\n=== "));
    input.remove_prefix(std::min(input.size(), part.bytes.size() + 1));
  }
  return parts;
}

std::vector<std::string_view> chunks_of(std::string_view input) {
  std::minstd_rand random(std::hash<std::string_view>()(input));
  const std::size_t longest = 1 + random() % 40;
  std::vector<std::string_view> chunks;
  for (; !input.empty(); input.remove_prefix(chunks.back().size())) {
    chunks.push_back(input.substr(0, 1 + random() % longest));
  }
  return chunks;
}

const Path& scratch_folder() {
  static const TempFolder folder;
  return folder.path();
}

Path write_scratch(std::string_view name, std::string_view bytes) {
  std::string safe(name.substr(0, 60));
  std::ranges::replace_if(
      safe, [](char byte) { return byte == '/' || byte < '-' || byte > 'z'; }, '_');
  Path path = scratch_folder() / (safe.empty() || safe[0] == '.' ? "_" + safe : safe);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::optional<std::string> run(std::string_view input) {
  std::optional<std::string> refusal;
  try {
    try_input(input);
  } catch (const Error& error) {
    refusal = error.what();
  }
  for (const auto& entry : std::filesystem::directory_iterator(scratch_folder())) remove_all(entry.path());
  return refusal;
}

}  // namespace mien::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  mien::fuzz::run({reinterpret_cast<const char*>(data), size});
  return 0;
}
