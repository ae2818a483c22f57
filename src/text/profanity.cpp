#include "text/profanity.h"

#include <algorithm>

#include "base/error.h"
#include "base/resources.h"
#include "text/characters.h"

namespace mien {
namespace {

// The dictionary leaves a character on its own in any word that it lacks (性价比, 鲜奶), so that is no sign
// of a word.
bool is_character_among_others(std::span<const std::string_view> tokens, std::size_t index) {
  std::size_t length = 0;
  if (!is_han(next_code_point(tokens[index], length)) || length < tokens[index].size()) return false;
  return (index > 0 && starts_with_han(tokens[index - 1])) ||
         (index + 1 < tokens.size() && starts_with_han(tokens[index + 1]));
}

// Chinese is joined without spaces, so that a phrase is the same however it was cut into words.
void extend(std::string& phrase, std::string_view token) {
  if (!phrase.empty() && !starts_with_han(token)) phrase += ' ';
  if (token.ends_with("'s")) token.remove_suffix(2);
  phrase += token;
}

}  // namespace

ProfanityFilter ProfanityFilter::built_in() {
  ProfanityFilter filter;
  filter.add_list(resource_path("assets/profanity/default.txt"));
  return filter;
}

void ProfanityFilter::add(std::string_view entry) {
  constexpr std::size_t kMaxEntryBytes = 256;
  require_utf8(entry);
  if (entry.size() > kMaxEntryBytes)
    throw Error("an entry may have {} bytes; put one on each line", kMaxEntryBytes);
  std::string phrase;
  for (const std::string_view token : characters_.split(entry)) {
    extend(phrase, token);
    beginnings_.try_emplace(phrase);
  }
  if (!phrase.empty()) beginnings_[phrase] = entry;
}

void ProfanityFilter::add_list(const Path& path) {
  const std::string list = read_file(path, 16 << 20);
  if (trimmed(list).empty()) throw Error("the profanity list {} is empty", path.string());
  std::size_t number = 1;
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find_first_of("\r\n", start), list.size());
    const std::string_view entry = trimmed(std::string_view(list).substr(start, end - start));
    try {
      if (!entry.starts_with('#')) add(entry);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", path.string(), number, error.what());
    }
    number += list[end] == '\n';
  }
}

std::optional<std::string_view> ProfanityFilter::find(std::string_view text) {
  // Only a text that holds an entry's characters pays for the Chinese dictionary.
  if (beginnings_.empty() || !find_in(characters_.split(text))) return std::nullopt;
  return find_in(words_.split(text));
}

std::optional<std::string_view> ProfanityFilter::find_in(std::span<const std::string_view> tokens) {
  for (std::size_t first = 0; first < tokens.size(); ++first) {
    phrase_.clear();
    for (std::size_t last = first; last < tokens.size(); ++last) {
      extend(phrase_, tokens[last]);
      const auto beginning = beginnings_.find(phrase_);
      if (beginning == beginnings_.end()) break;
      if (first == last && is_character_among_others(tokens, first)) continue;
      if (!beginning->second.empty()) return beginning->second;
    }
  }
  return std::nullopt;
}

}  // namespace mien
