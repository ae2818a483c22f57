#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/files.h"

namespace mien {

// A column or JSON key that means nothing to Mien, kept so that it can be written again.
struct OtherField {
  std::string name;
  std::string value;
  bool is_json = false;  // the value is JSON's own spelling of a number, a list or the like
};

struct Turn {
  std::string text;                 // valid UTF-8
  std::vector<std::string> labels;  // folded names, the strongest first; empty when it has none
  std::vector<float> intensities;   // one for each label, or empty when the file gives none
  std::string speaker;              // empty when the file names none: two speakers then take turns
  std::string act;                  // a dialogue act or sentence type
  std::vector<OtherField> others;   // only with ReadOptions::keep_others
};

// A dialogue, or one labelled text as a dialogue of one turn.
struct Record {
  std::vector<Turn> turns;
  std::string id;
  std::string topic;
  std::string split;     // "train", "validation" or "test" where the corpus says so, otherwise empty
  std::size_t line = 0;  // where it starts in its file, for messages
  // True where a text may have several labels: the layout says so, or a turn of this record has several.
  // A corpus is multi-label when any of its records is.
  bool multi_label = false;
  std::vector<OtherField> others;  // of the dialogue as a whole
};

// Rows, turns or files that were left out, or read only in part, for one reason.
struct Skipped {
  std::string reason;
  std::size_t count = 0;
  std::string first;  // "file:line"
};

// Writes one line on standard error.
void print_skipped(const Skipped& skipped);

struct ReadOptions {
  std::string format;        // empty to tell it from the file
  std::string encoding;      // empty for UTF-8
  std::string text_column;   // empty to find it
  std::string label_column;  // empty to find it
  std::string split;         // keeps only this split of a corpus that has several
  std::string label_names;   // for numbered labels: "calm,joy" (from 0), "1=calm,2=joy", or a file of names
  std::string sheet;         // of a workbook; empty for the only one with texts
  bool texts_only = false;   // ignores columns of labels and dialogue ids, so that rows stay as they come
  bool keep_others = false;  // of tables and JSON, the fields that have no other place in a Record
  // Called for each reason when reading ends. Empty turns it off.
  std::function<void(const Skipped&)> on_skipped = print_skipped;
};

// Streams the records of a file or folder.
class Reader {
 public:
  virtual ~Reader() = default;
  // False at the end. Throws an Error with file, line and cause.
  virtual bool next(Record& record) = 0;
  // What was left out so far.
  virtual std::vector<Skipped> skipped() const { return {}; }
};

// "-" is standard input.
std::unique_ptr<Reader> open_corpus(const Path& path, const ReadOptions& options = {});
std::vector<Record> read_corpus(const Path& path, const ReadOptions& options = {});

// The values of ReadOptions::format.
std::vector<std::string> format_names();

}  // namespace mien
