#include "corpus/reader.h"

#include <cstdio>

#include "corpus/folder.h"
#include "corpus/formats/format.h"

namespace mien {
namespace {

// The records of one file, or of each file of a folder in turn.
class CorpusReader : public Reader {
 public:
  CorpusReader(const Path& path, const ReadOptions& options)
      : path_(path), options_(options), split_(split_named(options.split)) {
    if (split_.empty() && !options.split.empty()) {
      throw UsageError("unknown split \"{}\"; choose from train, validation, test", options.split);
    }
    std::error_code ignored;
    if (path != "-" && std::filesystem::is_directory(path, ignored)) {
      files_ = list_corpus_files(path, log_);
    } else {
      // A lone file called test.csv is simply the data, unless a split is asked for.
      files_ = {{path, split_.empty() ? "" : split_in_path(path.parent_path().filename() / path.filename())}};
    }
    open_next_file();
  }

  bool next(Record& record) override {
    while (reader_) {
      if (!reader_->next(record)) {
        open_next_file();
        continue;
      }
      const CorpusFile& file = files_[opened_ - 1];
      if (record.split.empty()) record.split = file.split;
      if (record.topic.empty()) record.topic = file.topic;
      if (split_.empty() || record.split == split_) return found_ = true;
      if (record.split.empty()) input_->skip(record.line, "record that belongs to no split");
    }
    if (!found_ && !split_.empty()) throw Error("{} has no {} split", path_.string(), split_);
    if (!std::exchange(reported_, true)) log_.report(options_);
    return false;
  }

  std::vector<Skipped> skipped() const override { return log_.entries(); }

 private:
  void open_next_file() {
    reader_.reset();
    while (!reader_ && opened_ < files_.size()) {
      const CorpusFile& file = files_[opened_++];
      if (files_.size() > 1 && !split_.empty() && !file.split.empty() && file.split != split_) continue;
      input_ = std::make_unique<Input>(file.path, options_, log_);
      reader_ = open_records(*input_, find_format(*input_));
    }
  }

  Path path_;
  ReadOptions options_;
  std::string_view split_;
  SkipLog log_;
  std::vector<CorpusFile> files_;
  std::size_t opened_ = 0;
  std::unique_ptr<Input> input_;
  std::unique_ptr<Reader> reader_;
  bool found_ = false;
  bool reported_ = false;
};

}  // namespace

void print_skipped(const Skipped& skipped) {
  const std::string others = skipped.count > 1 ? fmt::format(" (and {} more)", skipped.count - 1) : "";
  fmt::print(stderr, "mien: {}: left out: {}{}\n", skipped.first, skipped.reason, others);
}

std::unique_ptr<Reader> open_corpus(const Path& path, const ReadOptions& options) {
  return std::make_unique<CorpusReader>(path, options);
}

std::vector<Record> read_corpus(const Path& path, const ReadOptions& options) {
  const std::unique_ptr<Reader> reader = open_corpus(path, options);
  std::vector<Record> records;
  for (Record record; reader->next(record);) records.push_back(std::move(record));
  return records;
}

}  // namespace mien
