#include "corpus/sentence_type.h"

#include <algorithm>

#include "base/resources.h"
#include "base/toml_file.h"

namespace mien {
namespace {

using Words = std::span<const std::string_view>;
using Phrases = std::vector<std::vector<std::string>>;

// The length of the longest phrase that the words start with, or zero.
std::size_t opening(Words words, const Phrases& phrases) {
  std::size_t longest = 0;
  for (const auto& phrase : phrases) {
    if (phrase.size() <= words.size() && std::equal(phrase.begin(), phrase.end(), words.begin())) {
      longest = std::max(longest, phrase.size());
    }
  }
  return longest;
}

bool ends_with_any(Words words, const Phrases& phrases) {
  return std::any_of(phrases.begin(), phrases.end(), [&](const auto& phrase) {
    return phrase.size() <= words.size() && std::equal(phrase.rbegin(), phrase.rend(), words.rbegin());
  });
}

bool holds_any(Words words, const Phrases& phrases) {
  return std::any_of(phrases.begin(), phrases.end(), [&](const auto& phrase) {
    return std::search(words.begin(), words.end(), phrase.begin(), phrase.end()) != words.end();
  });
}

bool ends_clause(std::string_view token) {
  return token == "。" ||
         (token.size() == 1 && std::string_view(".,;:!?\"").find(token[0]) != std::string_view::npos);
}

}  // namespace

SentenceTyper::SentenceTyper() {
  const Path path = resource_path("assets/sentence-types.toml");
  const toml::table file = read_toml(path);
  const auto phrases = [&](const std::string& key) {
    Phrases list;
    const toml::node* node = file.at_path(key).node();
    for (const std::string& phrase : node ? strings_of(*node, path) : std::vector<std::string>()) {
      const Words words = splitter_.split(phrase);
      if (!words.empty()) list.emplace_back(words.begin(), words.end());
    }
    return list;
  };
  const auto cues = [&](const std::string& type) {
    return Cues{phrases(type + ".starts"), phrases(type + ".ends"), phrases(type + ".holds"),
                phrases(type + ".unless")};
  };
  fillers_ = phrases("fillers");
  interrogative_ = cues("interrogative");
  imperative_ = cues("imperative");
  exclamatory_ = cues("exclamatory");
}

bool SentenceTyper::shows(const Cues& cues, Words clause) const {
  while (const std::size_t filler = opening(clause, fillers_)) clause = clause.subspan(filler);
  return (opening(clause, cues.starts) > 0 || ends_with_any(clause, cues.ends) ||
          holds_any(clause, cues.holds)) &&
         !holds_any(clause, cues.unless);
}

std::string_view SentenceTyper::type_of(std::string_view text) {
  const Words words = splitter_.split(text);  // folding turns ？ and ！ into ? and !
  const auto has = [&](std::string_view mark) {
    return std::find(words.begin(), words.end(), mark) != words.end();
  };
  if (has("?")) return "interrogative";
  bool order = false;
  bool exclamation = has("!");
  for (auto start = words.begin(); start != words.end();) {
    const auto end = std::find_if(start, words.end(), ends_clause);
    const Words clause(start, end);
    const bool exclaims = shows(exclamatory_, clause);
    if (end == words.end() && !exclaims && shows(interrogative_, clause)) return "interrogative";
    exclamation = exclamation || exclaims;
    order = order || shows(imperative_, clause);
    start = end + (end != words.end());
  }
  if (order) return "imperative";
  return exclamation ? "exclamatory" : "declarative";
}

bool is_sentence_type(std::string_view name) {
  return name == "interrogative" || name == "imperative" || name == "exclamatory" || name == "declarative";
}

}  // namespace mien
