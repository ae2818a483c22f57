#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/vocabulary.h"

namespace mien {

// New texts for a teacher to label: pieces of the given ones, splices of two, and copies with a word swapped
// for any word of the vocabulary. They show the student which words a label depends on, and what rare words
// mean. A smaller `count` gives the start of the same list.
std::vector<std::string> augment(std::span<const std::string_view> texts, const Vocabulary& vocabulary,
                                 std::size_t count, std::uint64_t seed);

}  // namespace mien
