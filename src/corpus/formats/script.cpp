// Dialogues as people type them: "Name: text" on each line, and an empty line between two dialogues.
#include <set>

#include "corpus/formats/format.h"
#include "corpus/input/script_line.h"
#include "text/unicode.h"

namespace mien {
namespace {

class ScriptReader : public Reader {
 public:
  explicit ScriptReader(Input& input) : input_(input) {}

  bool next(Record& record) override {
    record = {};
    std::size_t bytes = 0;
    for (std::string_view line; input_.next_line(line);) {
      if (trimmed(line).empty()) {
        if (record.turns.empty()) continue;
        break;
      }
      Turn turn = read_script_line(line);
      if (turn.speaker.empty()) {
        input_.skip(input_.lines_read(), "line that names no speaker");
        continue;
      }
      if (record.turns.empty()) record.line = input_.lines_read();
      bytes += line.size();
      if (bytes > kMaxRecordBytes)
        input_.fail(record.line, "the dialogue is too long; put an empty line between dialogues");
      record.turns.push_back(std::move(turn));
    }
    return !record.turns.empty();
  }

 private:
  Input& input_;
};

// Four lines in five name a speaker. Headlines such as "Paris: ..." do too, but there the names do not recur.
bool recognises(Input& input) {
  const std::vector<std::string_view> lines = input.head_lines(50);
  std::set<std::string> speakers;
  std::size_t named = 0;
  for (const std::string_view line : lines) {
    Turn turn = read_script_line(line);
    if (turn.speaker.empty()) continue;
    speakers.insert(std::move(turn.speaker));
    ++named;
  }
  return speakers.size() >= 2 && 2 * speakers.size() <= named && 5 * named >= 4 * lines.size();
}

}  // namespace

extern const Format kScript{"script", recognises, open_with<ScriptReader>};

}  // namespace mien
