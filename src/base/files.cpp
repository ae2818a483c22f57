#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/error.h"

namespace mien {
namespace fs = std::filesystem;
namespace {

// A rename can reach the disk before the contents do, which a power cut would turn into an empty file.
bool flush_to_disk(const Path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY);
  const bool flushed = descriptor >= 0 && ::fsync(descriptor) == 0;
  if (descriptor >= 0) ::close(descriptor);
  return flushed;
}

}  // namespace

std::ifstream open_file(const Path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw Error("cannot read {}: it is a folder", path.string());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  return file;
}

std::string read_file(const Path& path, std::size_t max_bytes) {
  std::ifstream file = open_file(path);
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    bytes.append(block.data(), file.gcount());
    if (bytes.size() > max_bytes) {
      throw Error("{} is larger than the limit of {} bytes", path.string(), max_bytes);
    }
  }
  if (file.bad()) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  return bytes;
}

void refuse_to_overwrite(const Path& input, const Path& output) {
  std::error_code ignored;
  if (fs::is_regular_file(output, ignored) && fs::equivalent(input, output, ignored)) {
    throw UsageError("{} is also an input; choose another name for the output", output.string());
  }
}

OutputFile::OutputFile(const Path& path) : path_(path), working_path_(path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status)) throw Error("cannot write {}: it is a folder", path.string());
  const bool replaces = fs::is_regular_file(status);
  if (replaces) path_ = fs::canonical(path);  // writes through a link
  if (replaces || !fs::exists(status)) {
    working_path_ = path_.parent_path() / fmt::format(".{}.{}.part", path_.filename().string(), ::getpid());
  }
  stream_.open(working_path_, std::ios::binary);
  if (!stream_) throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
  if (replaces) fs::permissions(working_path_, status.permissions(), ignored);
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (working_path_ != path_) fs::remove(working_path_, ignored);
}

void OutputFile::commit() {
  stream_.close();
  const bool direct = working_path_ == path_;
  if (!stream_ ||
      !(direct || (flush_to_disk(working_path_) && std::rename(working_path_.c_str(), path_.c_str()) == 0))) {
    throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
  }
  working_path_ = path_;
}

void write_file(const Path& path, std::string_view bytes) {
  OutputFile file(path);
  file.stream() << bytes;
  file.commit();
}

}  // namespace mien
