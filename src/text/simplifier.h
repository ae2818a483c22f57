#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace mien {

// Writes traditional Chinese in simplified characters, one for one. Threads may share one.
class Simplifier {
 public:
  // `pairs` has each traditional character, followed by its simplified form.
  explicit Simplifier(std::string_view pairs = {});

  std::string operator()(std::string_view text) const;

 private:
  std::unordered_map<char32_t, char32_t> forms_;
};

}  // namespace mien
