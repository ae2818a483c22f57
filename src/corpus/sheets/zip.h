#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

struct zip;
struct zip_file;

namespace mien {

// libzip is loaded on first use, because it brings OpenSSL's libcrypto, which would slow every start.

// One file of a zip archive, unpacked as it is read.
class ZipEntry {
 public:
  // Null when the archive has no such file. Throws when it is no archive.
  static std::unique_ptr<ZipEntry> open(const Path& archive, const std::string& name);

  // Appends some more bytes; false at the end. Throws past 64 MiB once there are over 200 for each byte of
  // the archive, which only a zip bomb has.
  bool read(std::string& out);

 private:
  std::string archive_name_;
  std::size_t limit_ = 0;
  std::size_t bytes_read_ = 0;
  std::shared_ptr<zip> archive_;
  std::shared_ptr<zip_file> file_;
};

struct ZipPart {
  std::string name;
  std::string bytes;
  std::FILE* file = nullptr;  // instead of bytes; it stays the caller's
};

// The archive is packed in memory: given a name, libzip would put a temporary file of its own beside it.
void write_zip(std::ostream& out, const std::vector<ZipPart>& parts);

}  // namespace mien
