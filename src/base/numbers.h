#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>

namespace mien {

// Empty unless all of the text is one number that fits. The locale makes no difference.
template <std::integral T>
std::optional<T> whole_text_as(std::string_view text, int base = 10) {
  T value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// It also takes "inf" and "nan".
template <std::same_as<double> T>
std::optional<T> whole_text_as(std::string_view text);

}  // namespace mien
