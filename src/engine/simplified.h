#pragma once

#include <string>
#include <string_view>

namespace mien {

// The text with traditional Chinese characters in their simplified forms. Any thread may call it.
std::string simplified(std::string_view text);

}  // namespace mien
