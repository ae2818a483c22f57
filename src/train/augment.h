#pragma once

#include <span>
#include <string>
#include <vector>

#include "train/labelled_texts.h"

namespace mien {

// New texts for a teacher to label: pieces of the given ones, splices of two, and copies with a word swapped
// for one of `swaps`. They show the student which words a label depends on, and what rare words mean.
// A smaller `count` gives the start of the same list.
std::vector<std::string> augment(std::span<const std::string_view> texts, std::span<const std::string> swaps,
                                 std::size_t count, std::uint64_t seed);

struct Letters {
  std::vector<std::string> texts;
  LabelLists labels;
};

// Longer texts that keep a given text's labels: it stands among neutral ones and others of its first label,
// mostly between a greeting and a closing. Each line of `frames` is a greeting, "{}" and a closing.
Letters compose_letters(const LabelledTexts& given, std::optional<int> neutral, const Path& frames,
                        std::size_t count, std::uint64_t seed);

}  // namespace mien
