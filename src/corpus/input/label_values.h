#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/input/input.h"

namespace mien {

// The folded labels of a cell such as "Joy", "joy; love", "4,27" or "['joy', 'love']".
std::vector<std::string> parse_labels(std::string_view cell);

// A finite number, with a decimal point or comma.
std::optional<double> parse_number(std::string_view cell);

// True for a number, or a list of them, such as "4, 27".
bool is_label_ids(std::string_view cell);

// Gives a turn the emotions whose intensity is above zero, the strongest first and ties in the order given;
// "neutral" when there is none.
void set_intensities(Turn& turn, std::vector<std::pair<std::string_view, float>> intensities);

// The names of numbered labels.
class LabelNames {
 public:
  LabelNames() = default;
  // As ReadOptions::label_names, without the file.
  explicit LabelNames(std::string_view list);
  // From ReadOptions::label_names, or a list of names beside the file, or else `usual`.
  static LabelNames of(const Input& input, std::string_view usual);

  // Replaces a number with its name. Without names, numbers stay.
  void apply(std::string& label, const Input& input, std::size_t line) const;

 private:
  void add(std::string_view entry);
  void add_lines(Input& file);

  std::map<std::string, std::string> names_;
};

// The six classes of ECM and DESG.
constexpr std::string_view kEcmLabels = "other,like,sadness,disgust,anger,happiness";

}  // namespace mien
