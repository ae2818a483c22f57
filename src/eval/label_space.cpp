#include "eval/label_space.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/resources.h"
#include "text/unicode.h"

namespace mien {
namespace {

bool keeps_apart(const LabelSet& set, std::span<const std::string> names) {
  std::map<int, std::string> taken;
  return std::ranges::all_of(names, [&](const std::string& name) {
    const std::optional<int> label = set.find(name);
    const std::string emotion = canonical_emotion(name);
    return !label || taken.try_emplace(*label, emotion).first->second == emotion;
  });
}

std::optional<LabelSet> built_in_groups(std::span<const std::string> names) {
  std::vector<LabelSet> sets;
  for (const std::string& name : resource_names("assets/labels", ".toml"))
    sets.push_back(LabelSet::load(name));
  std::ranges::stable_sort(sets, {}, &LabelSet::size);
  // Before the smaller desg, which would count fear and surprise as neutral.
  sets.insert(sets.begin(), LabelSet::load("ekman"));
  const auto found = std::ranges::find_if(sets, [&](const LabelSet& set) { return keeps_apart(set, names); });
  return found == sets.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

LabelSpace::LabelSpace(std::span<const std::string> data_labels, const std::optional<LabelSet>& given,
                       std::span<const std::string> ignored, std::span<const std::string> kept_apart)
    : ignored_(ignored.begin(), ignored.end()) {
  for (const std::string& name : given ? std::span(given->names()) : data_labels) {
    const bool own = given || std::ranges::count(kept_apart, folded(name)) > 0 || !find_by_name(name);
    if (own && !is_ignored(name, ignored_, given)) add(name);
  }
  groups_ = given ? given : built_in_groups(data_labels);
  for (const std::string& name : data_labels) place(name);
}

int LabelSpace::add(const std::string& name) {
  if (size() == kMaxLabels) {
    throw Error("there are more than {} different labels; is the right column read as the label?",
                kMaxLabels);
  }
  by_spelling_.try_emplace(folded(name), size());
  by_emotion_.try_emplace(canonical_emotion(name), size());
  names_.push_back(name);
  return size() - 1;
}

std::optional<int> LabelSpace::find_by_name(const std::string& name) const {
  if (const auto same = by_spelling_.find(folded(name)); same != by_spelling_.end()) return same->second;
  const auto synonym = by_emotion_.find(canonical_emotion(name));
  return synonym == by_emotion_.end() ? std::nullopt : std::optional(synonym->second);
}

std::optional<int> LabelSpace::find(const std::string& name) const {
  if (const std::optional<int> label = find_by_name(name)) return label;
  if (!groups_ || is_ignored(name, ignored_, groups_)) return std::nullopt;
  const std::optional<int> group = groups_->find(name);
  return group ? find_by_name((*groups_)[*group]) : std::nullopt;
}

std::optional<int> LabelSpace::place(const std::string& name) {
  if (const std::optional<int> label = find(name)) {
    by_spelling_.try_emplace(folded(name), *label);
    return label;
  }
  return is_ignored(name, ignored_, groups_) ? std::nullopt : std::optional(add(name));
}

LabelMap LabelSpace::map_from(std::span<const std::string> names) const {
  std::vector<std::string> renamed;
  for (const std::string& name : names) {
    const std::optional<int> label = find(name);
    renamed.push_back(label ? names_[*label] : "");
  }
  if (std::ranges::count(renamed, "") == std::ssize(renamed)) {
    throw Error(
        "none of the labels {} counts as one of {}; name numbered labels with --label-names, or give "
        "--labels a file whose `includes` lists them",
        some_of(names), some_of(names_));
  }
  return {LabelSet(renamed), LabelSet(names_)};
}

bool is_ignored(const std::string& name, std::span<const std::string> ignored,
                const std::optional<LabelSet>& groups) {
  const auto listed = [&](const std::string& label) {
    return std::ranges::find(ignored, canonical_emotion(label), canonical_emotion) != ignored.end();
  };
  if (ignored.empty() || !groups) return listed(name);
  const std::optional<int> group = groups->find(name);
  return listed(name) || (group && listed((*groups)[*group]));
}

std::vector<std::string> synonyms_among(std::span<const std::string> names) {
  std::map<std::string, std::set<std::string>> spellings;
  for (const std::string& name : names) spellings[canonical_emotion(name)].insert(folded(name));
  std::vector<std::string> synonyms;
  for (const auto& [emotion, some] : spellings) {
    if (some.size() > 1) synonyms.insert(synonyms.end(), some.begin(), some.end());
  }
  return synonyms;
}

std::string some_of(std::span<const std::string> names) {
  constexpr std::size_t kMostListed = 12;
  if (names.size() <= kMostListed) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.first(kMostListed), ", "), names.size() - kMostListed);
}

}  // namespace mien
