// What every format's records go through.
#include <algorithm>
#include <set>

#include "corpus/formats/format.h"
#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

void drop_repeated_labels(Turn& turn) {
  std::set<std::string> seen;
  Turn all{.labels = std::exchange(turn.labels, {}), .intensities = std::exchange(turn.intensities, {})};
  for (std::size_t index = 0; index < all.labels.size(); ++index) {
    if (!seen.insert(all.labels[index]).second) continue;
    turn.labels.push_back(std::move(all.labels[index]));
    if (!all.intensities.empty()) turn.intensities.push_back(all.intensities[index]);
  }
}

class TidyReader : public Reader {
 public:
  TidyReader(Input& input, const Format& format)
      : input_(input),
        format_(format),
        names_(LabelNames::of(
            input, folded(input.path().stem().string()) == "ecm" ? kEcmLabels : format.label_names)),
        reader_(format.open(input)) {}

  bool next(Record& record) override {
    while (reader_->next(record)) {
      const std::size_t empty =
          std::erase_if(record.turns, [](const Turn& turn) { return turn.text.empty(); });
      if (record.turns.empty()) {
        input_.skip(record.line, "row without text");
        continue;
      }
      for (std::size_t count = 0; count < empty; ++count) input_.skip(record.line, "turn without text");
      for (Turn& turn : record.turns) {
        for (std::string& label : turn.labels) names_.apply(label, input_, record.line);
        if (turn.labels.size() > 1) drop_repeated_labels(turn);
        record.multi_label |= format_.multi_label || turn.labels.size() > 1;
      }
      return true;
    }
    return false;
  }

 private:
  Input& input_;
  const Format& format_;
  LabelNames names_;
  std::unique_ptr<Reader> reader_;
};

}  // namespace

std::unique_ptr<Reader> open_records(Input& input, const Format& format) {
  return std::make_unique<TidyReader>(input, format);
}

}  // namespace mien
