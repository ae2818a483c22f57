#pragma once

#include <optional>
#include <string_view>

namespace mien {

enum class Language { english, chinese, other };

// Decided by script: Latin letters count as English and Han characters as Chinese, unless kana or hangul
// come with them. Empty for a text without letters.
std::optional<Language> detect_language(std::string_view text);

// "en", "zh" or "und".
std::string_view language_code(Language language);

// Takes a code ("en", "zh-CN") or a name ("Chinese") in any letter case; throws on any other.
Language parse_language(std::string_view name);

}  // namespace mien
