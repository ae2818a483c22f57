// XED: a subtitle line and its label ids with a tab between them. The files of neutral lines have the id
// first.
#include "corpus/formats/format.h"
#include "corpus/input/detokenize.h"
#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

class XedReader : public Reader {
 public:
  explicit XedReader(Input& input) : input_(input) {}

  bool next(Record& record) override {
    for (std::string_view line; input_.next_line(line);) {
      if (trimmed(line).empty()) continue;
      std::vector<std::string_view> cells = split_at(trimmed(line), "\t");
      if (cells.front() == "9") std::swap(cells.front(), cells.back());
      if (cells.size() != 2 || !is_label_ids(cells[1])) {
        input_.skip(input_.lines_read(), "line that is not a text with label ids");
        continue;
      }
      record = {.turns = {{.text = detokenized(cells[0]), .labels = parse_labels(cells[1])}},
                .line = input_.lines_read()};
      return true;
    }
    return false;
  }

 private:
  Input& input_;
};

// Its rows look like anyone's, so only the published names, such as en-annotated.tsv, tell.
bool recognises(Input& input) {
  const std::string name = input.path().filename().string();
  const std::string_view after_language =
      std::string_view(name).substr(std::min<std::size_t>(2, name.size()));
  const std::vector<std::string_view> first = input.head_lines(1);
  if (first.empty()) return false;
  if (name.starts_with("neu_")) return first[0].starts_with("9\t");
  return (after_language == "-annotated.tsv" || after_language == "-projections.tsv") &&
         is_label_ids(split_at(first[0], "\t").back());
}

}  // namespace

extern const Format kXed{
    "xed",
    recognises,
    open_with<XedReader>,
    nullptr,
    "1=anger,2=anticipation,3=disgust,4=fear,5=joy,6=sadness,7=surprise,8=trust,9=neutral",
    true};

}  // namespace mien
