#include "emotion/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/resources.h"
#include "base/setting.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::string_view kFolder = "assets/labels";
constexpr int kMaxLabels = 1000;  // finding one searches them all

const std::unordered_map<std::string, std::string>& synonyms() {
  static const auto table = [] {
    std::unordered_map<std::string, std::string> usual_names;
    const Path path = resource_path("assets/synonyms.toml");
    for (const auto& [name, others] : read_toml(path)) {
      for (const std::string& other : strings_of(others, path)) usual_names[folded(other)] = name.str();
    }
    return usual_names;
  }();
  return table;
}

std::set<std::string> canonical_names(const LabelSet& labels) {
  std::set<std::string> names;
  for (const std::string& name : labels.names()) names.insert(canonical_emotion(name));
  return names;
}

// The built-in set with the same emotions as `labels`, under whatever names.
const LabelSet* built_in_twin(const LabelSet& labels) {
  static const auto sets = [] {
    std::vector<LabelSet> loaded;
    for (const std::string& name : resource_names(kFolder, ".toml")) loaded.push_back(LabelSet::load(name));
    return loaded;
  }();
  const std::set<std::string> names = canonical_names(labels);
  for (const LabelSet& set : sets) {
    if (canonical_names(set) == names) return &set;
  }
  return nullptr;
}

}  // namespace

LabelSet::LabelSet(std::vector<std::string> names) : names_(std::move(names)) {}

LabelSet LabelSet::load(const std::string& name_or_path) {
  const Path path = find_resource("label set", name_or_path, kFolder, ".toml");
  const toml::table file = read_toml(path);
  if (!file.contains("labels")) throw Error("{} is not a label set: it has no `labels` list", path.string());
  const Setting top(file, "the label set");
  top.allow_only({"labels", "includes"});
  LabelSet set(strings_of(*file.get("labels"), path));
  if (set.names_.empty()) top.at("labels").fail("the `labels` list is empty");
  if (set.size() > kMaxLabels) {
    top.at("labels").fail(fmt::format("a label set has at most {} labels, not {}", kMaxLabels, set.size()));
  }
  std::set<std::string> seen;
  for (const std::string& name : set.names_) {
    if (!seen.insert(folded(name)).second) top.at("labels").fail(fmt::format("{} is listed twice", name));
  }
  set.includes_.resize(set.size());
  if (const std::optional<Setting> includes = top.find("includes")) {
    for (const Setting& entry : includes->entries()) {
      const auto label = std::ranges::find(set.names_, entry.name());
      if (label == set.names_.end()) entry.fail(fmt::format("{} is not in `labels`", entry.name()));
      for (const std::string& other : entry.texts()) {
        set.includes_[label - set.names_.begin()].push_back(canonical_emotion(other));
      }
    }
  }
  return set;
}

std::optional<int> LabelSet::find(std::string_view name) const {
  const auto first = [&](const auto& matches) -> std::optional<int> {
    for (int label = 0; label < size(); ++label) {
      if (matches(label)) return label;
    }
    return std::nullopt;
  };
  const std::string key = folded(trimmed(name));
  if (const auto same = first([&](int label) { return folded(names_[label]) == key; })) return same;
  const std::string usual = canonical_emotion(key);
  if (const auto synonym = first([&](int label) { return canonical_emotion(names_[label]) == usual; })) {
    return synonym;
  }
  if (!includes_.empty()) {
    return first(
        [&](int label) { return std::count(includes_[label].begin(), includes_[label].end(), usual); });
  }
  const LabelSet* twin = built_in_twin(*this);
  const std::optional<int> in_twin = twin ? twin->find(usual) : std::nullopt;
  return in_twin ? find((*twin)[*in_twin]) : std::nullopt;
}

int LabelSet::require(std::string_view name) const {
  if (const std::optional<int> label = find(name)) return *label;
  throw Error("unknown emotion \"{}\"; choose from {}", name, fmt::join(names_, ", "));
}

LabelMap::LabelMap(const LabelSet& from, const LabelSet& to) : target_count_(to.size()) {
  for (const std::string& name : from.names()) targets_.push_back(to.find(name));
  if (std::count(targets_.begin(), targets_.end(), std::nullopt) == from.size()) {
    throw Error(
        "none of the labels {} counts as one of {}; give a label set file whose `includes` names them",
        fmt::join(from.names(), ", "), fmt::join(to.names(), ", "));
  }
}

void LabelMap::apply(std::span<const float> scores, bool multi_label, std::vector<float>& mapped) const {
  mapped.assign(target_count_, 0.0F);
  for (std::size_t label = 0; label < targets_.size(); ++label) {
    if (!targets_[label]) continue;
    float& total = mapped[*targets_[label]];
    total += multi_label ? scores[label] * (1 - total) : scores[label];
  }
}

std::string canonical_emotion(std::string_view name) {
  const std::string key = folded(trimmed(name));
  const auto synonym = synonyms().find(key);
  return synonym == synonyms().end() ? key : synonym->second;
}

int best_label(std::span<const float> scores) {
  // Without the unpredictable branches of std::max_element, which cost a twentieth of classifying a text.
  float best = -INFINITY;
  for (const float score : scores) best = std::max(best, score);
  const auto found = std::find(scores.begin(), scores.end(), best);
  return found == scores.end() ? 0 : static_cast<int>(found - scores.begin());
}

}  // namespace mien
