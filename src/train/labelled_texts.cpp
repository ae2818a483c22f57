#include "train/labelled_texts.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"

namespace mien {

LabelSchemes::LabelSchemes(const LabelSet& model_labels)
    : schemes_{{model_labels, LabelMap(model_labels, model_labels), 0}}, names_{""} {}

int LabelSchemes::add(const std::string& name) {
  const auto known = std::find(names_.begin(), names_.end(), name);
  if (known != names_.end()) return static_cast<int>(known - names_.begin());
  const LabelSet labels = LabelSet::load(name);
  schemes_.push_back({labels, LabelMap(schemes_.front().labels, labels), groups()});
  names_.push_back(name);
  return static_cast<int>(names_.size()) - 1;
}

std::vector<float> LabelSchemes::membership() const {
  const int labels = schemes_.front().labels.size();
  std::vector<float> members(static_cast<std::size_t>(labels) * groups());
  for (const Scheme& scheme : schemes_) {
    for (int label = 0; label < labels; ++label) {
      if (const auto group = scheme.map(label)) members[label * groups() + scheme.first_group + *group] = 1;
    }
  }
  return members;
}

LabelledTexts labelled_texts(const Records& records, const Path& path, const LabelSet& labels,
                             bool one_label_each) {
  LabelledTexts result;
  std::map<std::string, int> found;
  for (const StoredRecord& record : records) {
    const StoredTurn& turn = record.turns.front();
    std::vector<int> own;
    for (const std::string& name : turn.labels) {
      try {
        if (!found.contains(name)) found[name] = labels.require(name);
      } catch (const Error& error) {
        throw Error("{}:{}: {}", path.string(), record.line, error.what());
      }
      if (std::find(own.begin(), own.end(), found[name]) == own.end()) own.push_back(found[name]);
    }
    if (one_label_each && own.size() > 1) {
      result.texts.insert(result.texts.end(), own.size(), turn.text);
      for (const int label : own) result.labels.push_back({label});
    } else {
      result.texts.push_back(turn.text);
      result.labels.push_back(std::move(own));
    }
  }
  return result;
}

std::set<std::string> label_names_in(const std::vector<Source>& sources) {
  std::set<std::string> names;
  for (const Source& source : sources) {
    for (const Records& part : source.parts) {
      for (const StoredRecord& record : part) {
        for (const StoredTurn& turn : record.turns) names.insert(turn.labels.begin(), turn.labels.end());
      }
    }
  }
  return names;
}

LabelSet labels_in(const std::vector<Source>& sources) {
  // More than this, and the column holds ids or free text.
  constexpr std::size_t kMaxLabels = 1000;
  const std::set<std::string> names = label_names_in(sources);
  if (names.empty()) {
    throw Error(
        "found neither labels nor dialogues in {}; name the labels' column with --label-column, or see "
        "docs/data-formats.md",
        sources.front().recipe.path.string());
  }
  if (names.size() < 2 || names.size() > kMaxLabels) {
    throw Error(
        "training needs from 2 to {} different labels, and {} has {}; --label-column names their column",
        kMaxLabels, sources.front().recipe.path.string(), names.size());
  }
  return LabelSet({names.begin(), names.end()});
}

bool is_multi_label(const Source& source) {
  const auto has_several = [](const Records& records) {
    return std::any_of(records.begin(), records.end(),
                       [](const StoredRecord& record) { return record.multi_label; });
  };
  return has_several(source.parts[kTrain]) || has_several(source.parts[kValidation]);
}

}  // namespace mien
