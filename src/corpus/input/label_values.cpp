#include "corpus/input/label_values.h"

#include <algorithm>
#include <cmath>

#include "base/numbers.h"
#include "text/unicode.h"

namespace mien {
namespace {

bool is_id(std::string_view label) {
  return !label.empty() && label.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string_view without_marks(std::string_view label) {
  constexpr std::string_view kMarks = " \t[]'\"";
  label.remove_prefix(std::min(label.size(), label.find_first_not_of(kMarks)));
  return label.substr(0, label.find_last_not_of(kMarks) + 1);
}

}  // namespace

std::vector<std::string> parse_labels(std::string_view cell) {
  std::string list = folded(cell);
  std::ranges::replace_if(
      list, [](char mark) { return mark == ';' || mark == '|' || mark == '\n'; }, ',');
  std::vector<std::string> labels;
  for (const std::string_view part : split_at(list, ",")) {
    for (std::string_view label : split_at(part, "、")) {
      label = without_marks(label);
      if (label.ends_with('.')) label.remove_suffix(1);
      // pandas writes whole numbers so in a column that has gaps.
      if (label.ends_with(".0") && is_id(label.substr(0, label.size() - 2))) label.remove_suffix(2);
      if (!label.empty()) labels.emplace_back(label);
    }
  }
  return labels;
}

std::optional<double> parse_number(std::string_view cell) {
  std::string text(trimmed(cell));
  std::ranges::replace(text, ',', '.');
  const std::optional<double> value = whole_text_as<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

bool is_label_ids(std::string_view cell) {
  const std::vector<std::string> labels = parse_labels(cell);
  return !labels.empty() && std::ranges::all_of(labels, is_id);
}

void set_intensities(Turn& turn, std::vector<std::pair<std::string_view, float>> intensities) {
  std::erase_if(intensities, [](const auto& entry) { return entry.second <= 0; });
  if (intensities.empty()) intensities.emplace_back("neutral", 0);
  std::stable_sort(intensities.begin(), intensities.end(),
                   [](const auto& left, const auto& right) { return left.second > right.second; });
  for (const auto& [name, intensity] : intensities) {
    turn.labels.emplace_back(name);
    turn.intensities.push_back(intensity);
  }
}

LabelNames::LabelNames(std::string_view list) {
  for (const std::string_view entry : split_at(list, ",")) add(entry);
}

LabelNames LabelNames::of(const Input& input, std::string_view usual) {
  const std::string& given = input.options().label_names;
  if (given.find_first_of(",=") != std::string::npos) return LabelNames(given);
  LabelNames names;
  if (!given.empty()) {
    SkipLog unused;
    Input file(given, {}, unused);
    names.add_lines(file);
    return names;
  }
  for (const char* file : {"emotions.txt", "mapping.txt"}) {
    if (!input.exists_beside(file) || input.path().filename() == file) continue;
    names.add_lines(*input.open_beside(file));
    return names;
  }
  return LabelNames(usual);
}

void LabelNames::add(std::string_view entry) {
  entry = trimmed(entry);
  if (entry.empty()) return;
  const std::size_t gap = entry.find_first_of("=\t ,:");
  if (gap != std::string_view::npos && is_id(entry.substr(0, gap))) {
    names_[std::string(entry.substr(0, gap))] = folded(trimmed(entry.substr(gap + 1)));
  } else {
    names_.emplace(std::to_string(names_.size()), folded(entry));
  }
}

void LabelNames::add_lines(Input& file) {
  for (std::string_view line; file.next_line(line);) add(line);
}

void LabelNames::apply(std::string& label, const Input& input, std::size_t line) const {
  if (names_.empty() || !is_id(label)) return;
  const auto name = names_.find(label);
  if (name == names_.end()) {
    input.fail(line, "label {} has no name; list the names with --label-names", excerpt(label));
  }
  label = name->second;
}

}  // namespace mien
