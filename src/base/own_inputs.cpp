#include "base/own_inputs.h"

#include <atomic>
#include <mutex>
#include <set>

#include "base/error.h"

namespace mien {
namespace fs = std::filesystem;
namespace {

std::atomic<bool> protecting = false;
std::mutex noting;
std::set<Path> inputs;
std::set<Path> outputs;  // resolved, since they need not exist yet

Path resolved(const Path& path) {
  std::error_code error;
  const Path whole = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : whole;
}

}  // namespace

void protect_inputs() {
  protecting = true;
  note_input("/dev/stdin");
}

void note_input(const Path& path) {
  std::error_code ignored;
  if (!protecting || !fs::is_regular_file(path, ignored)) return;
  // With `>>`, it would read its own results until the disk is full.
  if (fs::equivalent(path, "/dev/stdout", ignored)) {
    throw UsageError("{} is standard output and also an input; redirect to another file",
                     resolved(path).string());
  }
  const std::lock_guard lock(noting);
  for (const Path& output : outputs) refuse_to_overwrite(path, output);
  inputs.insert(path);
}

void forget_input(const Path& path) {
  std::error_code ignored;
  const std::lock_guard lock(noting);
  std::erase_if(inputs, [&](const Path& input) { return fs::equivalent(input, path, ignored); });
}

void claim_output(const Path& path) {
  if (!protecting) return;
  const std::lock_guard lock(noting);
  for (const Path& input : inputs) refuse_to_overwrite(input, path);
  if (!outputs.insert(resolved(path)).second) {
    throw UsageError("{} is used twice; give each output a file of its own", path.string());
  }
}

void release_output(const Path& path) {
  if (!protecting) return;
  const std::lock_guard lock(noting);
  outputs.erase(resolved(path));
}

}  // namespace mien
