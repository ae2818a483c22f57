#pragma once

#include <string>
#include <string_view>

namespace mien {

// Undoes a corpus's tokenising of English: "I ’ m right.But why ?" gives "I'm right. But why?".
std::string detokenized(std::string_view text);

}  // namespace mien
