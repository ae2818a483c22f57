#pragma once

#include <string>
#include <vector>

#include "corpus/input/input.h"

namespace mien {

struct CorpusFile {
  Path path;
  std::string split;  // named by the file or a folder above it, within the corpus
  std::string topic;  // the subfolder's name
};

// The data files in a folder and its subfolders, sorted, without licences, label lists and their like.
std::vector<CorpusFile> list_corpus_files(const Path& folder, SkipLog& log);

// The split that a path names: "dev.tsv", "casino_valid.json" or "test/eng.csv". Empty for none or several.
std::string split_in_path(const Path& path);

}  // namespace mien
