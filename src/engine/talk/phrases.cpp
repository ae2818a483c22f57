#include "engine/talk/phrases.h"

#include <algorithm>

#include "engine/simplified.h"

namespace mien {
namespace {

constexpr std::string_view kStop = ".";

void append_word(std::string_view word, std::string& key) {
  if (!is_word(word)) word = kStop;
  std::remove_copy(word.begin(), word.end(), std::back_inserter(key), '\'');
  key += ' ';
}

}  // namespace

Phrases::Phrases(const std::vector<std::string>& patterns, const std::vector<std::string>& exceptions) {
  WordSplitter splitter(ChineseUnit::characters);
  for (const std::string& pattern : patterns) add(simplified(pattern), &Beginning::is_phrase, splitter);
  for (const std::string& pattern : exceptions) add(simplified(pattern), &Beginning::is_exception, splitter);
}

void Phrases::add(const std::string& pattern, bool Beginning::*kind, WordSplitter& splitter) {
  const std::size_t close = pattern.find(')');
  const std::size_t open = pattern.rfind('(', close);
  if (close == std::string::npos || open == std::string::npos) {
    std::string key;
    for (const std::string_view word : splitter.split(pattern)) {
      append_word(word, key);
      beginnings_.try_emplace(key);
    }
    beginnings_[key].*kind = true;
    return;
  }
  for (std::size_t start = open + 1; start <= close;) {
    const std::size_t end = std::min(pattern.find('|', start), close);
    add(std::string(pattern).replace(open, close + 1 - open, pattern, start, end - start), kind, splitter);
    start = end + 1;
  }
}

bool Phrases::found_in(std::string_view text) const {
  WordSplitter splitter(ChineseUnit::characters);
  const std::span<const std::string_view> inner = splitter.split(simplified(text));
  const std::size_t count = inner.size() + 2;  // with a stop at either end
  std::vector<bool> excepted(count);
  std::vector<std::pair<std::size_t, std::size_t>> found;
  std::string key;
  for (std::size_t start = 0; start < count; ++start) {
    key.clear();
    for (std::size_t last = start; last < count; ++last) {
      append_word(last == 0 || last + 1 == count ? kStop : inner[last - 1], key);
      const auto beginning = beginnings_.find(key);
      if (beginning == beginnings_.end()) break;
      if (beginning->second.is_phrase) found.emplace_back(start, last + 1 - start);
      if (beginning->second.is_exception) std::fill_n(excepted.begin() + start, last + 1 - start, true);
    }
  }
  return std::ranges::any_of(found, [&](const auto& place) {
    const auto first = excepted.begin() + place.first;
    return std::count(first, first + place.second, true) == 0;
  });
}

}  // namespace mien
