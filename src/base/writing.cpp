#include "base/writing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstring>

#include "base/error.h"

namespace mien {

void require_written(const std::ostream& out, std::string_view name) {
  if (!out) throw Error("cannot write {}: {}", name, std::strerror(errno));
}

void refuse_misleading_name(const Path& path, std::initializer_list<std::string_view> endings) {
  static constexpr auto kFormats = std::to_array<std::string_view>(
      {".aac",  ".aiff", ".bvh",  ".bz2",     ".csv",   ".docx", ".fbx",         ".flac", ".gz",
       ".html", ".jpeg", ".jpg",  ".json",    ".jsonl", ".m4a",  ".mp3",         ".mp4",  ".npy",
       ".ods",  ".ogg",  ".opus", ".parquet", ".pdf",   ".png",  ".safetensors", ".svg",  ".tsv",
       ".wav",  ".webm", ".xls",  ".xlsm",    ".xlsx",  ".xml",  ".xz",          ".zip"});
  std::string ending = path.extension().string();
  std::ranges::transform(ending, ending.begin(), [](unsigned char byte) { return std::tolower(byte); });
  if (std::ranges::count(kFormats, ending) == 0 || std::ranges::count(endings, ending) > 0) return;
  throw UsageError("cannot write {} as a {} file; name the output {}", path.string(), ending,
                   fmt::join(endings, " or "));
}

std::list<OutputFile> reserve_outputs(const std::vector<Path>& paths) {
  std::list<OutputFile> reserved;
  for (const Path& path : paths) {
    std::error_code ignored;
    // A pipe's reader would take the closing for the end.
    if (!path.empty() && !std::filesystem::is_other(path, ignored)) reserved.emplace_back(path);
  }
  return reserved;
}

}  // namespace mien
