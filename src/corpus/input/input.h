#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "corpus/reader.h"

namespace mien {

// The most that one line, row or JSON record may hold.
constexpr std::size_t kMaxRecordBytes = 16 << 20;

// Counts what a corpus's readers leave out.
class SkipLog {
 public:
  // `line` is 0 for a whole file.
  void add(std::string_view reason, const std::string& file, std::size_t line);
  const std::vector<Skipped>& entries() const { return entries_; }
  void report(const ReadOptions& options) const;

 private:
  std::vector<Skipped> entries_;
};

// One file, or standard input ("-"), as UTF-8 text without a byte order mark. It never waits for more of a
// pipe than it needs.
class Input {
 public:
  Input(const Path& path, ReadOptions options, SkipLog& log);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();
  // Another file, read in the same way.
  std::unique_ptr<Input> open_beside(const std::string& file_name) const;
  bool exists_beside(const std::string& file_name) const;

  const Path& path() const { return path_; }
  const std::string& name() const { return name_; }
  // In lower case, with the dot.
  const std::string& extension() const { return extension_; }
  const ReadOptions& options() const { return options_; }
  bool is_regular_file() const { return regular_; }

  // The start of the text, to tell its format from: 64 KiB of a file, or at least one line of a pipe.
  std::string_view head();
  // The first lines of head() that are not blank.
  std::vector<std::string_view> head_lines(std::size_t most);

  // The next line without its end, valid until the next call. Throws on invalid UTF-8.
  bool next_line(std::string_view& line);
  // Unread text, empty only at the end; consume() moves past some of it.
  std::string_view peek();
  void consume(std::size_t bytes);
  std::string read_all(std::size_t max_bytes);
  // The number of lines wholly read.
  std::size_t lines_read() const { return lines_read_; }
  // False when reading another line would wait for a pipe or terminal.
  bool ready();

  template <class... Args>
  [[noreturn]] void fail(std::size_t line, fmt::format_string<Args...> format, Args&&... args) const {
    throw Error("{}:{}: {}", name_, line, fmt::format(format, std::forward<Args>(args)...));
  }
  void require_valid(std::string_view text, std::size_t first_line) const;
  void skip(std::size_t line, std::string_view reason) const { log_.add(reason, name_, line); }

 private:
  class Decoder;
  void start();
  bool fill();

  Path path_;
  std::string name_;
  std::string extension_;
  ReadOptions options_;
  SkipLog& log_;
  std::unique_ptr<Decoder> decoder_;
  int descriptor_ = 0;
  bool regular_ = false;
  bool started_ = false;
  bool ended_ = false;
  char line_end_ = '\n';
  std::string head_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t lines_read_ = 0;
};

// The pieces between separators; an empty text has one.
std::vector<std::string_view> split_at(std::string_view text, std::string_view separator);

// Users' text made fit for a message: in quotes, and cut short.
std::string excerpt(std::string_view text);

}  // namespace mien
