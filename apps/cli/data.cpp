#include "cli/data.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/read_options.h"
#include "corpus/folder.h"

namespace mien::cli {
namespace fs = std::filesystem;

void add_data(Command program) {
  const Command data =
      program.subcommand("data", "Describe, clean, split and label a corpus, or learn words from it",
                         {"mien data stats feelings.csv", "mien data clean dialogues/ --output clean.jsonl",
                          "mien data split clean.jsonl --ratios 8:1:1 --output parts/"});
  for (const auto add : {add_data_stats, add_data_clean, add_data_split, add_data_label, add_data_lexicon,
                         add_data_vectors, add_data_distances, add_data_patterns}) {
    add(data);
  }
}

Option CorpusInput::add_to(Command command) {
  const Option option =
      command.option("corpus,-i,--input", paths, "Files or folders, or - for standard input")
          .value_name("PATH");
  add_read_options(command, options);
  command.flag("--json", json, "Print JSON, one object a line");
  return option;
}

void CorpusInput::read(const std::function<void(Record&)>& visit) {
  if (!kept_) return read_files(visit);
  for (Record record : *kept_) visit(record);
}

void CorpusInput::read_files(const std::function<void(Record&)>& visit) {
  bool found = false;
  for (const std::string& path : paths) {
    const std::unique_ptr<Reader> reader = open_corpus(path, options);
    const std::string split = split_from_names ? split_in_path(Path(path).filename()) : "";
    for (Record record; reader->next(record); found = true) {
      if (record.split.empty()) record.split = split;
      const std::size_t line = record.line;
      try {
        visit(record);
      } catch (const UsageError&) {
        throw;
      } catch (const Error& error) {
        if (fs::is_directory(path)) throw;  // a record does not know which file it is from
        throw Error("{}:{}: {}", path, line, error.what());
      }
    }
  }
  if (!found) throw Error("there is no text in {}", fmt::join(paths, ", "));
  options.on_skipped = nullptr;  // once is enough
}

void CorpusInput::allow_rereading() {
  const auto is_stream = [](const std::string& path) {
    std::error_code ignored;
    return path == "-" || fs::is_other(path, ignored);
  };
  if (std::ranges::none_of(paths, is_stream)) return;
  std::vector<Record> records;
  read_files([&](Record& record) { records.push_back(std::move(record)); });
  kept_ = std::move(records);
}

void LabelNumbers::add_to(Command command) {
  command.option("--labels", set_name_, "Group the labels into a set: ekman, desg, ren, ..., or a TOML file")
      .value_name("SET");
}

int LabelNumbers::number_of(const std::string& label) {
  constexpr std::size_t kMaxLabels = 256;
  if (const auto seen = std::ranges::find(seen_, label); seen != seen_.end())
    return numbers_[seen - seen_.begin()];
  if (seen_.size() == kMaxLabels) {
    throw Error("there are more than {} different labels; is --label-column right?", kMaxLabels);
  }
  numbers_.push_back(set_name_.empty() ? static_cast<int>(seen_.size()) : labels().require(label));
  seen_.push_back(label);
  return numbers_.back();
}

LabelSet LabelNumbers::labels() const {
  return set_name_.empty() ? LabelSet(seen_) : LabelSet::load(set_name_);
}

std::string heading(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

}  // namespace mien::cli
