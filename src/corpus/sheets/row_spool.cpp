#include "corpus/sheets/row_spool.h"

#include <cerrno>
#include <cstdint>
#include <cstring>

#include "base/error.h"

namespace mien {
namespace {

void check(bool done) {
  if (!done) throw Error("cannot write a temporary file in /tmp: {}", std::strerror(errno));
}

}  // namespace

TemporaryFile::TemporaryFile() : file_(std::tmpfile(), std::fclose) { check(file_ != nullptr); }

void TemporaryFile::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

std::FILE* TemporaryFile::rewound() {
  check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  return file_.get();
}

std::string TemporaryFile::read(std::size_t bytes) {
  std::string text(bytes, '\0');
  check(std::fread(text.data(), 1, bytes, file_.get()) == bytes);
  return text;
}

void RowSpool::add(const std::vector<std::string>& cells) {
  write_size(cells.size());
  for (const std::string& cell : cells) {
    write_size(cell.size());
    file_.write(cell);
  }
  ++rows_;
}

void RowSpool::replay(const std::function<void(std::vector<std::string>)>& visit) {
  file_.rewound();
  for (std::size_t row = 0; row < rows_; ++row) {
    std::vector<std::string> cells(read_size());
    for (std::string& cell : cells) cell = file_.read(read_size());
    visit(std::move(cells));
  }
}

// No cell comes near 4 GiB.
void RowSpool::write_size(std::size_t size) {
  const auto narrow = static_cast<std::uint32_t>(size);
  file_.write({reinterpret_cast<const char*>(&narrow), sizeof(narrow)});
}

std::size_t RowSpool::read_size() {
  std::uint32_t size = 0;
  std::memcpy(&size, file_.read(sizeof(size)).data(), sizeof(size));
  return size;
}

}  // namespace mien
