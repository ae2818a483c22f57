#include "text/vocabulary.h"

#include <algorithm>

#include "base/error.h"
#include "text/unicode.h"

namespace mien {

Vocabulary::Vocabulary() : slots_(64, kUnknown) {
  // The splitter never yields these, since it cuts at "<".
  add("<unknown>");
  add("<boundary>");
}

Vocabulary Vocabulary::from_lines(std::string_view lines) {
  require_utf8(lines);
  Vocabulary vocabulary;
  while (!lines.empty()) {
    const std::string_view word = lines.substr(0, lines.find('\n'));
    const int expected = vocabulary.size();
    if (word.empty() || vocabulary.add(word) != expected) {
      throw Error("word {} of the vocabulary is empty or a repeat", expected);
    }
    lines.remove_prefix(std::min(lines.size(), word.size() + 1));
  }
  return vocabulary;
}

int Vocabulary::add(std::string_view spelling) {
  append_folded(spelling, keys_);
  const std::size_t slot = slot_of(std::string_view(keys_).substr(key_ends_.back()));
  if (slots_[slot] != kUnknown) {
    keys_.resize(key_ends_.back());
    return slots_[slot];
  }
  const int id = slots_[slot] = size();
  spellings_ += spelling;
  spelling_ends_.push_back(spellings_.size());
  key_ends_.push_back(keys_.size());
  if (key_ends_.size() * 2 > slots_.size()) {
    slots_.assign(slots_.size() * 4, kUnknown);
    for (int word = kBoundary; word <= id; ++word) slots_[slot_of(folded_word(word))] = word;
  }
  return id;
}

int Vocabulary::find(std::string_view folded_word) const { return slots_[slot_of(folded_word)]; }

std::string Vocabulary::lines() const {
  std::string lines;
  for (int id = kFirstWord; id < size(); ++id) lines.append(spelling(id)) += '\n';
  return lines;
}

std::size_t Vocabulary::slot_of(std::string_view key) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>{}(key)&mask;
  while (slots_[slot] != kUnknown && folded_word(slots_[slot]) != key) slot = (slot + 1) & mask;
  return slot;
}

}  // namespace mien
