#pragma once

#include <set>
#include <span>
#include <vector>

#include "emotion/labels.h"
#include "eval/classification.h"
#include "train/sources.h"

namespace mien {

// The label sets that the sources use, each a grouping of the model's labels. The model's own is the first.
class LabelSchemes {
 public:
  struct Scheme {
    LabelSet labels;
    LabelMap map;     // from the model's labels
    int first_group;  // its place among the groups of all schemes
  };

  explicit LabelSchemes(const LabelSet& model_labels);
  // Takes a label set's name or file, or nothing for the model's own labels.
  int add(const std::string& name);

  const Scheme& operator[](int scheme) const { return schemes_[scheme]; }
  int groups() const { return schemes_.back().first_group + schemes_.back().labels.size(); }
  // [model's labels, groups()]
  std::vector<float> membership() const;

 private:
  std::vector<Scheme> schemes_;
  std::vector<std::string> names_;
};

// The texts of one part of one source. They point into its records.
struct LabelledTexts {
  std::vector<std::string_view> texts;
  LabelLists labels;  // empty for a text without labels
};

// With `one_label_each`, a text with several labels comes once under each. Throws on a label that `labels`
// has no place for.
LabelledTexts labelled_texts(const Records& records, const Path& path, const LabelSet& labels,
                             bool one_label_each);

// Every label that the sources use.
std::set<std::string> label_names_in(const std::vector<Source>& sources);
// The same as a model's labels. Throws when they are too few or too many.
LabelSet labels_in(const std::vector<Source>& sources);
bool is_multi_label(const Source& source);

}  // namespace mien
