// One dialogue a line, with tabs between its turns, as LCCC has them.
#include <algorithm>

#include "corpus/formats/format.h"
#include "text/unicode.h"

namespace mien {
namespace {

class TurnsReader : public Reader {
 public:
  explicit TurnsReader(Input& input) : input_(input) {}

  bool next(Record& record) override {
    for (std::string_view line; input_.next_line(line);) {
      if (trimmed(line).empty()) continue;
      record = {.line = input_.lines_read()};
      for (const std::string_view text : split_at(trimmed(line), "\t")) {
        record.turns.push_back({.text = std::string(trimmed(text))});
      }
      return true;
    }
    return false;
  }

 private:
  Input& input_;
};

bool recognises(Input& input) {
  const std::vector<std::string_view> lines = input.head_lines(50);
  const auto has_tab = [](std::string_view line) {
    return trimmed(line).find('\t') != std::string_view::npos;
  };
  return !lines.empty() && 2 * std::ranges::count_if(lines, has_tab) >= std::ssize(lines);
}

}  // namespace

extern const Format kTurns{"turns", recognises, open_with<TurnsReader>};

}  // namespace mien
