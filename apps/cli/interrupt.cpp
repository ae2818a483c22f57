#include "cli/interrupt.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/error.h"

namespace mien::cli {
namespace {

// A signal handler may not allocate or lock.
std::array<std::atomic<const char*>, 16> unfinished_files;

void remove_files_and_end(int signal) {
  for (const auto& slot : unfinished_files) {
    if (const char* path = slot) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

InterruptibleFile::InterruptibleFile(const Path& path)
    : OutputFile(path), unfinished_(working_path().string()) {
  if (working_path() == path) return;  // a pipe or device
  auto* free_slot = std::find(unfinished_files.begin(), unfinished_files.end(), nullptr);
  if (free_slot == unfinished_files.end())
    throw Error("cannot write {}: too many open outputs", path.string());
  slot_ = free_slot;
  *slot_ = unfinished_.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    // What was ignored stays so, as under nohup.
    if (std::signal(signal, remove_files_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

InterruptibleFile::~InterruptibleFile() {
  if (slot_) *slot_ = nullptr;
}

}  // namespace mien::cli
