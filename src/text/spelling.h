#pragma once

#include <string>
#include <string_view>

#include "text/vocabulary.h"

namespace mien {

// The id of the word that an unknown folded one stands for: a stretched word ("soooo"), a possessive, or one
// slip of the keyboard away from a common word. kUnknown when there is none. `scratch` saves allocations.
int find_misspelt(const Vocabulary& vocabulary, std::string_view word, std::string& scratch);

}  // namespace mien
