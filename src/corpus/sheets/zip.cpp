#include "corpus/sheets/zip.h"

#include <dlfcn.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>

#include "base/error.h"

namespace mien {
namespace {

constexpr std::size_t kAlwaysAllowedBytes = 64 << 20;
constexpr std::size_t kMaxExpansion = 200;

void* find_symbol(const char* name) {
  static void* const library = ::dlopen(MIEN_LIBZIP, RTLD_NOW);
  void* symbol = library ? ::dlsym(library, name) : nullptr;
  if (!symbol) throw Error(".xlsx files need libzip ({}), which is not installed", MIEN_LIBZIP);
  return symbol;
}

#define LIBZIP(function) reinterpret_cast<decltype(&(function))>(find_symbol(#function))

}  // namespace

std::unique_ptr<ZipEntry> ZipEntry::open(const Path& archive, const std::string& name) {
  auto entry = std::make_unique<ZipEntry>();
  entry->archive_name_ = archive.string();
  zip_t* opened = LIBZIP(zip_open)(archive.c_str(), ZIP_RDONLY, nullptr);
  if (!opened) {
    throw Error(
        "{} is not an .xlsx workbook, or is cut off or locked with a password; save it as .xlsx or .csv",
        archive.string());
  }
  entry->archive_.reset(opened, LIBZIP(zip_discard));
  entry->limit_ = std::max(kAlwaysAllowedBytes, kMaxExpansion * std::filesystem::file_size(archive));
  zip_file_t* file = LIBZIP(zip_fopen)(opened, name.c_str(), ZIP_FL_NOCASE);
  if (!file) return nullptr;
  entry->file_.reset(file, LIBZIP(zip_fclose));
  return entry;
}

bool ZipEntry::read(std::string& out) {
  constexpr std::size_t kBlockBytes = 64 << 10;
  const std::size_t start = out.size();
  out.resize(start + kBlockBytes);
  const zip_int64_t size = LIBZIP(zip_fread)(file_.get(), out.data() + start, kBlockBytes);
  if (size < 0) throw Error("{} is damaged: {}", archive_name_, LIBZIP(zip_file_strerror)(file_.get()));
  out.resize(start + size);
  bytes_read_ += size;
  if (bytes_read_ > limit_) {
    throw Error("{} unpacks to more than the limit of {} times its size", archive_name_, kMaxExpansion);
  }
  return size > 0;
}

void write_zip(const Path& path, const std::vector<ZipPart>& parts) {
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      LIBZIP(zip_open)(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), LIBZIP(zip_discard));
  if (!archive) throw Error("cannot write {}", path.string());
  const auto check = [&](bool done) {
    if (!done) throw Error("cannot write {}: {}", path.string(), LIBZIP(zip_strerror)(archive.get()));
  };
  for (const ZipPart& part : parts) {
    // libzip closes the file that it is given.
    zip_source_t* source =
        part.file ? LIBZIP(zip_source_filep)(archive.get(), ::fdopen(::dup(::fileno(part.file)), "rb"), 0, -1)
                  : LIBZIP(zip_source_buffer)(archive.get(), part.bytes.data(), part.bytes.size(), 0);
    check(source != nullptr);
    const zip_int64_t index = LIBZIP(zip_file_add)(archive.get(), part.name.c_str(), source, 0);
    if (index < 0) LIBZIP(zip_source_free)(source);
    check(index >= 0);
    // libzip's default, level 9, takes several times as long for little gain.
    check(LIBZIP(zip_set_file_compression)(archive.get(), index, ZIP_CM_DEFLATE, 3) == 0);
  }
  check(LIBZIP(zip_close)(archive.get()) == 0);
  [[maybe_unused]] const zip_t* freed_by_closing = archive.release();
}

}  // namespace mien
