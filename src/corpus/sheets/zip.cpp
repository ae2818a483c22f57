#include "corpus/sheets/zip.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "corpus/sheets/zip_module.h"

namespace mien {
namespace {

constexpr std::size_t kBlockBytes = 64 << 10;
constexpr std::size_t kAlwaysAllowedBytes = 64 << 20;
constexpr std::size_t kMaxExpansion = 200;

const Libzip& libzip() {
  static const Libzip* const functions = module_function<decltype(mien_libzip)>("zip", "mien_libzip")();
  return *functions;
}

}  // namespace

std::unique_ptr<ZipEntry> ZipEntry::open(const Path& archive, const std::string& name) {
  auto entry = std::make_unique<ZipEntry>();
  entry->archive_name_ = archive.string();
  zip_t* opened = libzip().open(archive.c_str(), ZIP_RDONLY, nullptr);
  if (!opened) {
    throw Error(
        "{} is not an .xlsx workbook, or is cut off or locked with a password; save it as .xlsx or .csv",
        archive.string());
  }
  entry->archive_.reset(opened, libzip().discard);
  entry->limit_ = std::max(kAlwaysAllowedBytes, kMaxExpansion * std::filesystem::file_size(archive));
  zip_file_t* file = libzip().fopen(opened, name.c_str(), ZIP_FL_NOCASE);
  if (!file) return nullptr;
  entry->file_.reset(file, libzip().fclose);
  return entry;
}

bool ZipEntry::read(std::string& out) {
  const std::size_t start = out.size();
  out.resize(start + kBlockBytes);
  const zip_int64_t size = libzip().fread(file_.get(), out.data() + start, kBlockBytes);
  if (size < 0) throw Error("{} is damaged: {}", archive_name_, libzip().file_strerror(file_.get()));
  out.resize(start + size);
  bytes_read_ += size;
  if (bytes_read_ > limit_) {
    throw Error("{} unpacks to more than the limit of {} times its size", archive_name_, kMaxExpansion);
  }
  return size > 0;
}

void write_zip(std::ostream& out, const std::vector<ZipPart>& parts) {
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> packed(
      libzip().source_buffer_create(nullptr, 0, 0, nullptr), libzip().source_free);
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      packed ? libzip().open_from_source(packed.get(), ZIP_TRUNCATE, nullptr) : nullptr, libzip().discard);
  if (!archive) throw std::bad_alloc();
  libzip().source_keep(packed.get());  // the archive frees it too
  const auto check = [&](bool done) {
    if (!done) throw Error("cannot pack the workbook: {}", libzip().strerror(archive.get()));
  };
  for (const ZipPart& part : parts) {
    // libzip closes the file that it is given.
    zip_source_t* source =
        part.file ? libzip().source_filep(archive.get(), ::fdopen(::dup(::fileno(part.file)), "rb"), 0, -1)
                  : libzip().source_buffer(archive.get(), part.bytes.data(), part.bytes.size(), 0);
    check(source != nullptr);
    const zip_int64_t index = libzip().file_add(archive.get(), part.name.c_str(), source, 0);
    if (index < 0) libzip().source_free(source);
    check(index >= 0);
    // libzip's default, level 9, takes several times as long for little gain.
    check(libzip().set_file_compression(archive.get(), index, ZIP_CM_DEFLATE, 3) == 0);
  }
  check(libzip().close(archive.get()) == 0);
  [[maybe_unused]] const zip_t* freed_by_closing = archive.release();

  std::array<char, kBlockBytes> block;
  zip_int64_t size = libzip().source_open(packed.get());
  while (size >= 0 && (size = libzip().source_read(packed.get(), block.data(), block.size())) > 0)
    out.write(block.data(), size);
  if (size < 0) throw Error("cannot pack the workbook");
}

}  // namespace mien
