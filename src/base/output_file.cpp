// OutputFile. Where the file system allows, the bytes go to a file without a name, which vanishes however the
// process ends. Elsewhere they go to a hidden one, and the next writer removes what a killed process has
// left.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/own_inputs.h"

namespace mien {
namespace fs = std::filesystem;
namespace {

constexpr const char* kDescriptors = "/proc/self/fd";

[[noreturn]] void fail(const Path& path) {
  throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// /dev/stdout and its kin lead there. Such a file is open already, and may hold earlier output.
bool names_descriptor(const Path& path) {
  std::error_code ignored;
  return fs::equivalent(folder_of(path), kDescriptors, ignored);
}

// Also where the last link leads to nothing yet.
Path through_links(Path path) {
  constexpr int kMaxLinks = 40;
  std::error_code ignored;
  for (int count = 0; count < kMaxLinks && fs::is_symlink(path, ignored) && !names_descriptor(path);
       ++count) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

// With a hash, since the file's own name may be as long as a name can be.
std::string hidden_prefix(const Path& path) {
  return fmt::format(".mien-{:x}-", hash_value(path.filename()));
}

Path hidden_name(const Path& path) {
  static std::atomic<unsigned> count = 0;
  return folder_of(path) / fmt::format("{}{}-{}.part", hidden_prefix(path), ::getpid(), count++);
}

void remove_abandoned(const Path& path) {
  const std::string prefix = hidden_prefix(path);
  std::error_code error;
  for (fs::directory_iterator entry(folder_of(path), error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    const int writer = name.starts_with(prefix) ? std::atoi(name.c_str() + prefix.size()) : 0;
    if (writer > 0 && ::kill(writer, 0) != 0 && errno == ESRCH) ::unlink(entry->path().c_str());
  }
}

// A file without a name is reached through its descriptor, which stays open until give_up().
Path start_beside(const Path& path) {
  const bool reachable = ::access(kDescriptors, X_OK) == 0;
  const int unnamed =
      reachable ? ::open(folder_of(path).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
  if (unnamed >= 0) return Path(kDescriptors) / std::to_string(unnamed);
  remove_abandoned(path);
  return hidden_name(path);
}

void give_up(const Path& working, const Path& path) {
  const int reason = errno;
  working.parent_path() == kDescriptors ? ::close(std::stoi(working.filename())) : ::unlink(working.c_str());
  release_output(path);
  errno = reason;
}

// A rename can reach the disk before the contents do, which a power cut would turn into an empty file.
bool flush_to_disk(const Path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const bool flushed = descriptor >= 0 && ::fsync(descriptor) == 0;
  if (descriptor >= 0) ::close(descriptor);
  return flushed;
}

bool put_in_place(const Path& working, const Path& path) {
  if (working.parent_path() != kDescriptors) return std::rename(working.c_str(), path.c_str()) == 0;
  const auto link_as = [&](const Path& name) {
    return ::linkat(AT_FDCWD, working.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (link_as(path)) return true;
  // Only a rename replaces a file.
  const Path hidden = hidden_name(path);
  const bool placed = link_as(hidden) && put_in_place(hidden, path);
  const int reason = errno;
  if (!placed) ::unlink(hidden.c_str());
  errno = reason;
  return placed;
}

}  // namespace

OutputFile::OutputFile(const Path& path) : path_(through_links(path)), working_path_(path_) {
  struct stat old {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path.empty())) fail(path);
  if (exists && S_ISDIR(old.st_mode)) throw Error("cannot write {}: it is a folder", path.string());
  if ((exists && !S_ISREG(old.st_mode)) || names_descriptor(path_)) {
    stream_.open(path_, std::ios::binary | std::ios::app);
    if (!stream_) fail(path);
    return;
  }
  claim_output(path_);
  working_path_ = start_beside(path_);
  // A rename would not ask for the file's own permission.
  if (!exists || ::access(path.c_str(), W_OK) == 0) stream_.open(working_path_, std::ios::binary);
  if (!stream_.is_open()) {
    give_up(working_path_, path_);
    fail(path);
  }
  if (!exists) return;
  // Only root may give a file away, and not every file system has modes.
  [[maybe_unused]] const int given = ::chown(working_path_.c_str(), old.st_uid, old.st_gid);
  ::chmod(working_path_.c_str(), (old.st_mode & ACCESSPERMS) | S_IWUSR);
}

OutputFile::~OutputFile() {
  if (working_path_ != path_) give_up(working_path_, path_);
}

void OutputFile::commit() {
  stream_.close();
  if (!stream_) fail(path_);
  if (working_path_ == path_) return;
  if (!flush_to_disk(working_path_) || !put_in_place(working_path_, path_)) fail(path_);
  give_up(std::exchange(working_path_, path_), path_);
}

}  // namespace mien
