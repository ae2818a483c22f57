#pragma once

#include <optional>
#include <string>

#include "text/stream/markup.h"

namespace mien {

// "&amp;", "&#39;" or "&#x27;", as the character that it stands for.
std::optional<Token> entity_token(Lookahead& ahead);

// `name` is folded.
bool is_html_element(std::string_view name);
// The opening or closing tag of such an element, whose name ends at `name_end`.
std::optional<Token> element_token(Lookahead& ahead, const std::string& name, std::size_t name_end);

}  // namespace mien
