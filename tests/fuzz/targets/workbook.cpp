// .xlsx workbooks. The named parts are zipped here, since checksums would stop every mutation of an archive.
#include "corpus/sheets/zip.h"
#include "fuzz/harness.h"
#include "fuzz/records.h"

void mien::fuzz::try_input(std::string_view input) {
  std::string_view options;
  std::vector<ZipPart> parts;
  for (const auto& [name, bytes] : parts_of(input)) {
    if (name.empty()) {
      options = bytes;
    } else {
      parts.push_back({std::string(name), std::string(bytes)});
    }
  }
  const Path path = scratch_folder() / "book.xlsx";
  std::ofstream file(path, std::ios::binary);
  write_zip(file, parts);
  file.close();
  try_corpus(path, options);
}
