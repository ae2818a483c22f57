#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emotion/labels.h"

namespace mien {

// The labels in which every system is measured, and what other names count as.
class LabelSpace {
 public:
  static constexpr int kMaxLabels = 1000;

  // With `given`, its labels and any of the data's that have no place there. Otherwise the data's, with
  // finer emotions grouped as in the smallest built-in set that keeps the data's apart. `ignored` labels are
  // left out. Synonyms are one label, except those in `kept_apart`.
  LabelSpace(std::span<const std::string> data_labels, const std::optional<LabelSet>& given,
             std::span<const std::string> ignored = {}, std::span<const std::string> kept_apart = {});

  std::optional<int> find(const std::string& name) const;
  // As find(), but a name without a place becomes a label of its own. Empty only for an ignored one.
  std::optional<int> place(const std::string& name);
  // Carries a system's scores here.
  LabelMap map_from(std::span<const std::string> names) const;

  int size() const { return static_cast<int>(names_.size()); }
  const std::vector<std::string>& names() const { return names_; }

 private:
  int add(const std::string& name);
  std::optional<int> find_by_name(const std::string& name) const;

  std::optional<LabelSet> groups_;
  std::vector<std::string> ignored_;
  std::vector<std::string> names_;
  std::map<std::string, int> by_spelling_, by_emotion_;
};

// True when the name, or the label that it counts as in `groups`, is one of `ignored`.
bool is_ignored(const std::string& name, std::span<const std::string> ignored,
                const std::optional<LabelSet>& groups);

// Those of one system's labels that are synonyms of another of them.
std::vector<std::string> synonyms_among(std::span<const std::string> names);

// A list of labels, cut short enough for a message.
std::string some_of(std::span<const std::string> names);

}  // namespace mien
