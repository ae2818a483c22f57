#include "text/simplifier.h"

#include "text/unicode.h"

namespace mien {

Simplifier::Simplifier(std::string_view pairs) {
  for (std::size_t offset = 0; offset < pairs.size();) {
    const char32_t traditional = next_code_point(pairs, offset);
    if (is_han(traditional) && offset < pairs.size()) forms_[traditional] = next_code_point(pairs, offset);
  }
}

std::string Simplifier::operator()(std::string_view text) const {
  if (is_ascii(text)) return std::string(text);
  std::string simplified;
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t code_point = next_code_point(text, offset);
    const auto form = forms_.find(code_point);
    append_code_point(form == forms_.end() ? code_point : form->second, simplified);
  }
  return simplified;
}

}  // namespace mien
