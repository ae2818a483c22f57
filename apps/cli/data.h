#pragma once

#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "corpus/reader.h"
#include "emotion/labels.h"

// What the subcommands of `mien data` share.
namespace mien::cli {

void add_data_stats(Command data);
void add_data_clean(Command data);
void add_data_split(Command data);
void add_data_label(Command data);
void add_data_lexicon(Command data);
void add_data_vectors(Command data);
void add_data_distances(Command data);
void add_data_patterns(Command data);

// The files and folders that a subcommand reads as one corpus.
class CorpusInput {
 public:
  // Adds the paths, the reading options and --json. Returns the paths' option.
  Option add_to(Command command);

  // Streams every record. An Error from `visit` gets the record's place. Throws when there is no record.
  void read(const std::function<void(Record&)>& visit);
  // Lets read() be called again. What cannot be read twice, such as a pipe, is then kept in memory.
  void allow_rereading();

  std::vector<std::string> paths;
  ReadOptions options;
  bool split_from_names = false;  // a file called test.csv is then the test split
  bool json = false;

 private:
  void read_files(const std::function<void(Record&)>& visit);

  std::optional<std::vector<Record>> kept_;
};

// Numbers a corpus's labels: as they come, or in a label set that the user names.
class LabelNumbers {
 public:
  void add_to(Command command);
  // Throws on a label that has no place in the set, and on more labels than any real set has.
  int number_of(const std::string& label);
  // Empty when no set is named and no label has come.
  LabelSet labels() const;

 private:
  std::string set_name_;
  std::vector<std::string> seen_;
  std::vector<int> numbers_;  // of each that was seen
};

inline constexpr const char* kRecordOutputHelp =
    "Where to write: JSON Lines, or a table for .csv, .tsv and .xlsx";

// A name in JSON as it is shown in a table.
std::string heading(std::string name);

// Reports make way when the corpus itself goes to standard output.
inline std::ostream& report_stream(const std::string& output) {
  return output == "-" ? std::cerr : std::cout;
}

}  // namespace mien::cli
