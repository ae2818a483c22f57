#include "corpus/cleaning.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <set>

#include "corpus/overlap.h"
#include "text/unicode.h"

namespace mien {
namespace {

enum class Character : std::uint8_t { text, symbol, invisible };

Character kind_of(char32_t code_point) {
  const std::uint32_t category = U_GET_GC_MASK(code_point);
  if (category & (U_GC_S_MASK | U_GC_CO_MASK) || code_point == U'\uFFFD') return Character::symbol;
  if (category & U_GC_PO_MASK) {
    return std::u32string_view(U"@#*\\＠＃＊＼§¶•※").find(code_point) == std::u32string_view::npos
               ? Character::text
               : Character::symbol;
  }
  if (category & U_GC_CC_MASK) return u_isUWhiteSpace(code_point) ? Character::text : Character::invisible;
  const bool styles_emoji = code_point == U'\uFE0F' || code_point == U'\uFE0E' || code_point == U'\u20E3';
  return category & U_GC_CF_MASK || styles_emoji ? Character::invisible : Character::text;
}

bool needs_spaces(char32_t code_point) { return u_isalnum(code_point) && !is_han(code_point); }

}  // namespace

std::size_t remove_symbols(std::string& text) {
  std::size_t removed = 0;
  std::size_t kept = 0;
  char32_t last = ' ';  // the last that was kept
  bool after_symbol = false;
  for (std::size_t offset = 0; offset < text.size();) {
    std::size_t start = offset;
    const char32_t code_point = next_code_point(text, offset);
    const bool apostrophe = (code_point == U'´' || code_point == U'`') && needs_spaces(last) &&
                            offset < text.size() && text[offset] >= 'a' && text[offset] <= 'z';  // don´t
    const Character kind = apostrophe ? Character::text : kind_of(code_point);
    if (kind != Character::text) {
      ++removed;
      after_symbol = after_symbol || kind == Character::symbol;
      continue;
    }
    if (after_symbol && code_point == ' ' && last == ' ') continue;
    if (after_symbol && needs_spaces(last) && needs_spaces(code_point)) text[kept++] = ' ';
    while (start < offset) text[kept++] = text[start++];
    last = code_point;
    after_symbol = false;
  }
  if (removed > 0) text = std::string(trimmed(std::string_view(text).substr(0, kept)));
  return removed;
}

int count_speakers(const Record& record) {
  std::set<std::string> speakers;
  for (const Turn& turn : record.turns) {
    if (!turn.speaker.empty()) speakers.insert(folded(turn.speaker));
  }
  return static_cast<int>(speakers.size());
}

std::optional<CleaningRule> Cleaner::clean(Record& record) {
  const std::optional<CleaningRule> rule = apply_rules(record);
  ++report_.read;
  ++(rule ? report_.removed[static_cast<int>(*rule)] : report_.kept);
  return rule;
}

std::optional<CleaningRule> Cleaner::apply_rules(Record& record) {
  if (options_.max_speakers > 0 && count_speakers(record) > options_.max_speakers)
    return CleaningRule::speakers;
  texts_.resize(record.turns.size());
  std::size_t symbols = 0;
  std::size_t turns_with_symbols = 0;
  for (std::size_t turn = 0; turn < texts_.size(); ++turn) {
    std::string& text = texts_[turn] = record.turns[turn].text;
    if (is_profane(text)) return CleaningRule::profanity;
    const std::size_t removed = options_.remove_symbols ? remove_symbols(text) : 0;
    if (removed > 0 && is_profane(text)) return CleaningRule::profanity;  // a symbol may have hidden it
    symbols += removed;
    turns_with_symbols += removed > 0;
  }
  if (std::ranges::any_of(texts_, &std::string::empty)) return CleaningRule::only_symbols;
  if (std::ranges::any_of(texts_, [&](const auto& text) { return is_too_long(text); }))
    return CleaningRule::length;
  if (options_.remove_duplicates) {
    std::uint64_t key = 0;
    for (const std::string& text : texts_) key = combined_key(key, overlap_key(text));
    if (!seen_.insert(key).second) return CleaningRule::duplicate;
  }
  for (std::size_t turn = 0; turn < texts_.size(); ++turn) record.turns[turn].text.swap(texts_[turn]);
  report_.symbols += symbols;
  report_.turns_with_symbols += turns_with_symbols;
  return std::nullopt;
}

bool Cleaner::is_profane(std::string_view text) {
  const std::optional<std::string_view> entry = profanity_.find(text);
  if (entry) ++report_.profanities[std::string(*entry)];
  return entry.has_value();
}

bool Cleaner::is_too_long(std::string_view text) {
  const auto limit = static_cast<std::size_t>(options_.max_tokens);
  return limit > 0 && text.size() > limit &&
         splitter_.split(text).size() > limit;  // a token takes a byte or more
}

}  // namespace mien
