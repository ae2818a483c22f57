// Bot Framework's .qna: "# ? question", its other wordings as a list, and the answer in a fenced block.
// Each wording makes a pair with the answer; pairs of one answer share an id.
#include "corpus/formats/format.h"
#include "text/unicode.h"

namespace mien {
namespace {

class QnaReader : public BatchReader {
 public:
  explicit QnaReader(Input& input) : input_(input) {}

 private:
  bool read_more() override {
    std::vector<std::pair<std::string, std::size_t>> questions;  // with their lines
    bool in_wordings = false;
    for (std::string_view line; input_.next_line(line);) {
      line = trimmed(line);
      const std::size_t mark = line.find_first_not_of("# ");
      if (line.starts_with('#') && mark != std::string_view::npos && line[mark] == '?') {
        if (!questions.empty()) break;
        questions.emplace_back(trimmed(line.substr(mark + 1)), input_.lines_read());
        in_wordings = true;
      } else if (line.starts_with("- ")) {
        if (in_wordings) questions.emplace_back(trimmed(line.substr(2)), input_.lines_read());
      } else if (line.starts_with("**")) {  // filters and prompts, which are lists too
        in_wordings = false;
      } else if (line.starts_with("```") && !questions.empty()) {
        const std::string answer = read_answer();
        const std::string id = std::to_string(++answers_);
        for (auto& [question, number] : questions) {
          add({.turns = {{.text = std::move(question)}, {.text = answer}},
               .id = id,
               .topic = source_,
               .line = number});
        }
        return true;
      } else if (line.starts_with("> !# @qna.pair.source")) {
        source_ = folded(line.substr(line.find_last_of("_= ") + 1));
      } else if (!line.empty() && !line.starts_with('>')) {
        input_.skip(input_.lines_read(), "line that is no question or answer");
      }
    }
    if (!questions.empty()) input_.fail(questions[0].second, "the question has no answer between ``` lines");
    return false;
  }

  std::string read_answer() {
    const std::size_t start = input_.lines_read();
    std::string answer;
    for (std::string_view line; answer.size() <= kMaxRecordBytes && input_.next_line(line);) {
      if (trimmed(line) == "```") return std::string(trimmed(answer));
      answer.append(line) += '\n';
    }
    input_.fail(start, "the answer has no closing ```");
  }

  Input& input_;
  std::string source_;
  int answers_ = 0;
};

}  // namespace

extern const Format kQna{"qna", [](Input& input) { return input.extension() == ".qna"; },
                         open_with<QnaReader>};

}  // namespace mien
