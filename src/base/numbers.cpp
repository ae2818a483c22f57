#include "base/numbers.h"

#include <fast_float/fast_float.h>  // Apple's standard library has no from_chars for doubles

namespace mien {

template <std::same_as<double> T>
std::optional<T> whole_text_as(std::string_view text) {
  T value = 0;
  const auto [end, failure] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}
template std::optional<double> whole_text_as<double>(std::string_view);

}  // namespace mien
