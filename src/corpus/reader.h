#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/files.h"

namespace mien {

struct Turn {
  std::string text;                 // valid UTF-8
  std::vector<std::string> labels;  // folded names, the strongest first; empty when it has none
  std::vector<float> intensities;   // one for each label, or empty when the file gives none
  std::string speaker;              // empty when the file names none: two speakers then take turns
  std::string act;                  // a dialogue act or sentence type
};

// A dialogue, or one labelled text as a dialogue of one turn.
struct Record {
  std::vector<Turn> turns;
  std::string id;
  std::string topic;
  std::string split;     // "train", "validation" or "test" where the corpus says so, otherwise empty
  std::size_t line = 0;  // where it starts in its file, for messages
};

struct ReadOptions {
  std::string format;        // empty to tell it from the file
  std::string encoding;      // empty for UTF-8
  std::string text_column;   // empty to find it
  std::string label_column;  // empty to find it
  std::string split;         // keeps only this split of a corpus that has several
};

// Streams the records of a file or folder.
class Reader {
 public:
  virtual ~Reader() = default;
  // False at the end. Throws an Error with file, line and cause.
  virtual bool next(Record& record) = 0;
};

// "-" is standard input.
std::unique_ptr<Reader> open_corpus(const Path& path, const ReadOptions& options = {});
std::vector<Record> read_corpus(const Path& path, const ReadOptions& options = {});

}  // namespace mien
