#include "base/files.h"

#include <array>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/own_inputs.h"

namespace mien {
namespace fs = std::filesystem;

std::ifstream open_file(const Path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw Error("cannot read {}: it is a folder", path.string());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  note_input(path);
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

void write_file(const Path& path, std::string_view bytes) {
  OutputFile file(path);
  file.stream() << bytes;
  file.commit();
}

}  // namespace mien
