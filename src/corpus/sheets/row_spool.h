#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mien {

// A file without a name, which vanishes when it is closed. Failures are Errors.
class TemporaryFile {
 public:
  TemporaryFile();
  void write(std::string_view bytes);
  // Ends the writing, and returns the file at its start.
  std::FILE* rewound();
  std::string read(std::size_t bytes);

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

// Rows that wait on disk.
class RowSpool {
 public:
  void add(const std::vector<std::string>& cells);
  // Once, after the last add().
  void replay(const std::function<void(std::vector<std::string>)>& visit);

 private:
  void write_size(std::size_t size);
  std::size_t read_size();

  TemporaryFile file_;
  std::size_t rows_ = 0;
};

}  // namespace mien
