#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace mien {

using Path = std::filesystem::path;

// Opens a file for binary reading, or throws an Error with the system's reason.
std::ifstream open_file(const Path& path);

// The whole file. Refuses one of more than `max_bytes`.
std::string read_file(const Path& path, std::size_t max_bytes);

// Throws when both paths name one file, so that no command overwrites its own input.
void refuse_to_overwrite(const Path& input, const Path& output);

// A file that appears whole or not at all: it is written under a temporary name, and commit() renames it.
// Without commit(), whatever was at `path` stays. Pipes and devices are written directly.
class OutputFile {
 public:
  explicit OutputFile(const Path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream() { return stream_; }
  // Where the bytes go until commit(), for libraries that open a file themselves.
  const Path& working_path() const { return working_path_; }
  void commit();

 private:
  Path path_;
  Path working_path_;
  std::ofstream stream_;
};

void write_file(const Path& path, std::string_view bytes);

}  // namespace mien
