#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mien {

// Named labels in a fixed order, and which other emotions count as each.
class LabelSet {
 public:
  LabelSet() = default;
  // A model's or a corpus's own labels. When they are those of a built-in set, that set's map applies.
  explicit LabelSet(std::vector<std::string> names);
  // A built-in set (goemotions, ekman, ren, desg, actions) or a TOML file in their format.
  static LabelSet load(const std::string& name_or_path);

  int size() const { return static_cast<int>(names_.size()); }
  const std::string& operator[](int index) const { return names_[index]; }
  const std::vector<std::string>& names() const { return names_; }

  // The label that a name stands for: its own in any letter case, then a synonym's, then the one that
  // includes it.
  std::optional<int> find(std::string_view name) const;
  // As find(), but throws an Error that lists the labels.
  int require(std::string_view name) const;
  std::optional<int> neutral() const { return find("neutral"); }

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<std::string>> includes_;  // empty unless loaded from a file
};

// Carries scores from one label set to another.
class LabelMap {
 public:
  // Throws when no label of `from` has a place in `to`.
  LabelMap(const LabelSet& from, const LabelSet& to);

  std::optional<int> operator()(int from_label) const { return targets_[from_label]; }
  // Scores of exclusive labels add up. Those of independent labels (`multi_label`) give the chance that at
  // least one holds.
  void apply(std::span<const float> scores, bool multi_label, std::vector<float>& mapped) const;

 private:
  std::vector<std::optional<int>> targets_;
  int target_count_;
};

// The usual name of an emotion ("Happy" and "高兴" give "joy"); any other name comes back folded.
std::string canonical_emotion(std::string_view name);

// The index of the highest score.
int best_label(std::span<const float> scores);

}  // namespace mien
