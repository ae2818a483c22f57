#pragma once

#include <deque>
#include <memory>
#include <string_view>

#include "corpus/input/input.h"
#include "corpus/input/table.h"

namespace mien {

// A file format or a corpus's layout. Each is defined in a file of its own and listed in registry.cpp.
struct Format {
  std::string_view name;
  // Null for one that is read only when asked for by name.
  bool (*recognises)(Input& input);
  // The reader may keep `input`. Its caller names numbered labels, drops empty turns and selects the split.
  std::unique_ptr<Reader> (*open)(Input& input);
  // For formats whose rows can be written back.
  std::unique_ptr<Table> (*open_table)(Input& input) = nullptr;
  // The names of its numbered labels, as for LabelNames.
  std::string_view label_names;
  bool multi_label = false;
};

// The format that the options name, or else the first that recognises the file.
const Format& find_format(Input& input);

// Whether a folder's files with this ending, in lower case and with the dot, are read.
bool is_corpus_extension(std::string_view extension);

// Reads a file that find_format() has seen, with names for its labels and without empty turns.
std::unique_ptr<Reader> open_records(Input& input, const Format& format);

template <class FormatReader>
std::unique_ptr<Reader> open_with(Input& input) {
  return std::make_unique<FormatReader>(input);
}

template <std::unique_ptr<Table> (*open_table)(Input&)>
std::unique_ptr<Reader> open_rows_of(Input& input) {
  return read_table(input, open_table(input));
}

// For readers that find several records at a time.
class BatchReader : public Reader {
 public:
  bool next(Record& record) final {
    while (found_.empty() && !ended_) ended_ = !read_more();
    if (found_.empty()) return false;
    record = std::move(found_.front());
    found_.pop_front();
    return true;
  }

 protected:
  // Calls add() any number of times. False when there is no more to read.
  virtual bool read_more() = 0;
  void add(Record record) { found_.push_back(std::move(record)); }

 private:
  std::deque<Record> found_;
  bool ended_ = false;
};

}  // namespace mien
