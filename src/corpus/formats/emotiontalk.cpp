// EmotionTalk's transcription.csv. Its rows are shuffled, so it is read whole and sorted.
#include <map>

#include "corpus/formats/format.h"
#include "corpus/input/chosen_columns.h"
#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::string_view kColumns = "name,emotion,chinese";

// Without marks such as [over/] and [laughing], some of which lack a bracket.
std::string without_marks(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[') {
      while (at + 1 < text.size() &&
             (std::isalpha(static_cast<unsigned char>(text[at + 1])) || text[at + 1] == '/'))
        ++at;
    } else if (text[at] != ']') {
      out += text[at];
    }
  }
  return std::string(trimmed(out));
}

std::string split_of(std::string_view group) {
  if (group == "G00001" || group == "G00012") return "validation";
  return group == "G00003" || group == "G00015" ? "test" : "train";
}

class EmotionTalkReader : public BatchReader {
 public:
  explicit EmotionTalkReader(Input& input) : input_(input) {}

 private:
  bool read_more() override {
    struct Dialogue {
      Record record;
      std::multimap<std::string, Turn> turns;  // by their zero-padded number
    };
    std::map<std::string, Dialogue> dialogues;
    ChosenColumns rows(input_, open_delimited(input_), kColumns);
    for (Row row; rows.next(row);) {
      const std::vector<std::string_view> parts = split_at(split_at(row.cells[0], "/").back(), "_");
      if (parts.size() != 4)
        input_.fail(row.line, "{} does not end in group_dialogue_speaker_turn", excerpt(row.cells[0]));
      const std::string id = fmt::format("{}_{}", parts[0], parts[1]);
      Dialogue& dialogue = dialogues[id];
      if (dialogue.turns.empty()) dialogue.record = {.id = id, .split = split_of(parts[0]), .line = row.line};
      dialogue.turns.emplace(parts[3], Turn{.text = without_marks(row.cells[2]),
                                            .labels = parse_labels(row.cells[1]),
                                            .speaker = std::string(parts[2])});
    }
    for (auto& [id, dialogue] : dialogues) {
      for (auto& [number, turn] : dialogue.turns) dialogue.record.turns.push_back(std::move(turn));
      add(std::move(dialogue.record));
    }
    return false;
  }

  Input& input_;
};

// Anyone's table may have such columns, so one of its groups must show too.
bool recognises(Input& input) {
  return header_has(input, kColumns) && input.head().find("G000") != std::string_view::npos;
}

}  // namespace

extern const Format kEmotionTalk{"emotiontalk", recognises, open_with<EmotionTalkReader>};

}  // namespace mien
