#include "text/unicode.h"

#include <gtest/gtest.h>

namespace mien {
namespace {

TEST(Folding, GivesALongTextWhatItGivesItsParts) {
  // Marks out of order, Hangul letters that join, a half-width kana with its mark, and four-byte characters.
  const std::string part = "E\u0301\u0323\u1112\u1161\u11AB\uFF76\uFF9E\U0001D400我 ";
  for (std::size_t shift = 0; shift < part.size(); ++shift) {
    std::string text(shift, 'x');
    std::string expected = text;
    for (int count = 0; count < 60; ++count) {
      text += part;
      expected += folded(part);
    }
    EXPECT_EQ(folded(text), expected);
  }
}

}  // namespace
}  // namespace mien
