#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "corpus/input/json_stream.h"

namespace mien {

using Json = nlohmann::json;

// Throws an Error with the line and the cause.
Json parse_piece(const JsonPiece& piece, const Input& input);

// Appends a value as a table's cell would hold it.
void append_cell(const Json& value, std::string& cell);

}  // namespace mien
