#pragma once

#include <optional>

#include "text/stream/markup.h"

// Markdown, but for stars and brackets, which may also hold a tag or a stage direction.
namespace mien {

// At the start of a line: a heading, quote, list item, table row, fence or link definition.
std::optional<Token> markdown_block_token(Lookahead& ahead, const MarkupContext& context);
// Code, a table's bar, an address, an image or a link's target.
std::optional<Token> markdown_inline_token(Lookahead& ahead, const MarkupContext& context);

// One that starts at `at` with "http://", "https://" or "www.".
std::optional<Token> address_token(Lookahead& ahead, std::size_t at);
// Whether "](" and a file or address are at `at`, unlike in "[joy](smiles)".
bool is_link_end(Lookahead& ahead, std::size_t at);

}  // namespace mien
