#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace mien {

// Nearly all of a Chinese text is characters and marks that are a word each, whatever follows them.
// Remembering their ids spares them folding, splitting and hashing.
class LoneCharacters {
 public:
  // Moves the remembered characters at the start of `text` to `ids`. Returns how many were Chinese.
  std::size_t take_run(std::string_view& text, std::vector<int>& ids) const;
  // Remembers `piece`, which was read as one `word`, if it is such a character.
  void learn(std::string_view piece, std::string_view word, int id);

 private:
  std::vector<std::uint16_t> ids_;  // by code point, and zero for none; empty until the first is learnt
};

}  // namespace mien
