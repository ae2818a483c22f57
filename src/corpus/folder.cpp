#include "corpus/folder.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/own_inputs.h"
#include "corpus/formats/format.h"
#include "corpus/input/names.h"
#include "text/unicode.h"

namespace mien {
namespace fs = std::filesystem;
namespace {

// Files that describe a corpus, or that a reader opens beside another.
constexpr std::array kCompanions = {"licen[cs]e",
                                    "licen[cs]e.*",
                                    "readme",
                                    "readme.*",
                                    "~$*",
                                    "metadata.json",
                                    "*mapping.json",
                                    "mapping.txt",
                                    "*_labels.txt",
                                    "dialogues_act*.txt",
                                    "dialogues_emotion*.txt",
                                    "dialogues_topic*.txt",
                                    "splits.tsv",
                                    "blocked_workers.txt"};

// These are companions in the corpora that we know, but could be a user's data.
constexpr std::array kLikelyCompanions = {"emotions.txt", "speakers.txt", "mm.csv"};

bool matches(const std::string& name, const auto& patterns) {
  return std::ranges::any_of(patterns,
                             [&](const char* pattern) { return ::fnmatch(pattern, name.c_str(), 0) == 0; });
}

}  // namespace

std::string split_in_path(const Path& path) {
  std::string stem = path.stem().string();
  std::ranges::replace_if(
      stem, [](unsigned char byte) { return byte < 0x80 && !std::isalpha(byte); }, ' ');
  std::set<std::string_view> named;
  for (const std::string_view word : split_at(stem, " ")) named.insert(split_named(word));
  named.erase("");
  for (const Path& folder : path.parent_path()) {
    if (named.empty() && !split_named(folder.string()).empty()) named.insert(split_named(folder.string()));
  }
  return std::string(named.size() == 1 ? *named.begin() : "");
}

std::vector<CorpusFile> list_corpus_files(const Path& folder, SkipLog& log) {
  std::set<Path> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with('.') || name == "__MACOSX") {
      entry.disable_recursion_pending();
    } else if (std::error_code ignored; !fs::is_directory(entry->symlink_status(ignored))) {
      paths.insert(entry->path());
    }
  }
  if (error) throw Error("cannot read {}: {}", folder.string(), error.message());

  std::vector<CorpusFile> files;
  for (const Path& path : paths) {
    const std::string name = folded(path.filename().string());
    if (matches(name, kCompanions)) continue;
    if (matches(name, kLikelyCompanions)) {
      log.add("file taken to list labels or speakers, not texts", path.string(), 0);
    } else if (!is_corpus_extension(Path(name).extension().string()) || !fs::is_regular_file(path, error)) {
      log.add("file of an unknown kind", path.string(), 0);
    } else {
      note_input(path);  // even if it is of a split that is not read
      const Path relative = path.lexically_relative(folder);
      const std::string top = relative.has_parent_path() ? relative.begin()->string() : "";
      files.push_back({path, split_in_path(relative), split_named(top).empty() ? top : ""});
    }
  }
  if (files.empty())
    throw Error("{} holds no data files, such as .csv, .xlsx, .json or .txt", folder.string());
  return files;
}

}  // namespace mien
