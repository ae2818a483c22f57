#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/files.h"

// What the fuzz targets share. Mien may refuse an input with an Error; any other exception is a finding.
namespace mien::fuzz {

// Each target defines it.
void try_input(std::string_view input);
// try_input(), and clearing up after it. Returns the message of a refusal.
std::optional<std::string> run(std::string_view input);

// Ends the run with a finding.
void require(bool holds, std::string_view what);
void require_text(std::string_view text, std::string_view what);

// Runs one part of a target, so that the others still run when it refuses the input.
template <class Work>
void or_refused(const Work& work) {
  try {
    work();
  } catch (const Error&) {  // which is a right answer to bad input
  }
}

// An input of several named parts. Each starts with a line of "=== NAME"; what comes before has no name.
struct Part {
  std::string_view name;
  std::string_view bytes;
};
std::vector<Part> parts_of(std::string_view input);

// The input in chunks whose sizes depend on its bytes, so that mutations move the cuts too.
std::vector<std::string_view> chunks_of(std::string_view input);

// A folder of this process's own, which is empty when try_input() is called.
const Path& scratch_folder();
// Whatever the name is, the file stays inside scratch_folder().
Path write_scratch(std::string_view name, std::string_view bytes);

}  // namespace mien::fuzz
