#include "text/subwords.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <unordered_set>

#include "base/error.h"
#include "text/subwords/tokenizers.h"
#include "text/unicode.h"

namespace mien {
namespace {

// Tokenizers try every length up to the longest piece's, so this bounds their time.
constexpr std::size_t kMaxPieceBytes = 1024;

void require(bool sound) {
  if (!sound) throw Error("its tokenizer is damaged");
}

// The packed form is a row of arrays, each after its 32-bit count, and little-endian like the file around it.
template <class Array>
void append_array(const Array& values, std::string& packed) {
  const std::uint32_t count = values.size();
  packed.append(reinterpret_cast<const char*>(&count), sizeof count);
  packed.append(reinterpret_cast<const char*>(values.data()), count * sizeof values[0]);
}

template <class Array>
Array take_array(std::string_view& packed) {
  constexpr std::size_t kValueBytes = sizeof(typename Array::value_type);
  std::uint32_t count = 0;
  require(packed.size() >= sizeof count);
  std::memcpy(&count, packed.data(), sizeof count);
  packed.remove_prefix(sizeof count);
  require(count <= packed.size() / kValueBytes);
  Array values(count, typename Array::value_type{});
  packed.copy(reinterpret_cast<char*>(values.data()), count * kValueBytes);
  packed.remove_prefix(count * kValueBytes);
  return values;
}

SubwordSpec unpack(std::string_view packed) {
  const auto header = take_array<std::vector<int>>(packed);
  require(header.size() == 7 && header[0] >= 0 && header[0] <= static_cast<int>(SubwordKind::unigram));
  SubwordSpec spec{.kind = static_cast<SubwordKind>(header[0]),
                   .start = header[1],
                   .end = header[2],
                   .unknown = header[3],
                   .lowercase = header[4] != 0,
                   .strip_accents = header[5] != 0,
                   .split_chinese = header[6] != 0};
  spec.merges = take_array<decltype(spec.merges)>(packed);
  spec.scores = take_array<decltype(spec.scores)>(packed);
  while (!packed.empty()) spec.pieces.push_back(take_array<std::string>(packed));
  return spec;
}

void check(const SubwordSpec& spec) {
  const auto is_id = [&](int id) { return id >= 0 && id < std::ssize(spec.pieces); };
  require(is_id(spec.start) && is_id(spec.end) && is_id(spec.unknown));
  for (const auto& [left, right, joined] : spec.merges) require(is_id(left) && is_id(right) && is_id(joined));
  require(spec.scores.size() == (spec.kind == SubwordKind::unigram ? spec.pieces.size() : 0));
  for (const double score : spec.scores) require(std::isfinite(score));
  for (const std::string& piece : spec.pieces) require(piece.size() <= kMaxPieceBytes);
}

std::uint64_t pair_key(int left, int right) { return (static_cast<std::uint64_t>(left) << 32) | right; }

bool is_lone_symbol(std::string_view text) {
  std::size_t offset = 0;
  const char32_t first = next_code_point(text, offset);
  return offset == text.size() && (is_han(first) || u_hasBinaryProperty(first, UCHAR_EXTENDED_PICTOGRAPHIC));
}

bool is_spelt_word(std::string_view text) {
  for (std::size_t offset = 0; offset < text.size();) {
    const std::uint32_t allowed = offset == 0 ? U_GC_L_MASK : U_GC_L_MASK | U_GC_M_MASK;
    const char32_t code_point = next_code_point(text, offset);
    if ((U_GET_GC_MASK(code_point) & allowed) == 0 || is_han(code_point)) return false;
  }
  return true;
}

}  // namespace

std::string SubwordSpec::pack() const {
  std::string packed;
  append_array(
      std::vector<int>{static_cast<int>(kind), start, end, unknown, lowercase, strip_accents, split_chinese},
      packed);
  append_array(merges, packed);
  append_array(scores, packed);
  for (const std::string& piece : pieces) append_array(piece, packed);
  return packed;
}

Subwords::Subwords(std::string_view packed) : spec_(unpack(packed)) {
  check(spec_);
  ids_.reserve(spec_.pieces.size());
  for (int id = 0; id < size(); ++id) {
    if (!spec_.pieces[id].empty()) ids_[spec_.pieces[id]] = id;
    longest_piece_ = std::max(longest_piece_, spec_.pieces[id].size());
  }
  merge_ranks_.reserve(spec_.merges.size());
  for (int rank = 0; rank < std::ssize(spec_.merges); ++rank) {
    merge_ranks_[pair_key(spec_.merges[rank][0], spec_.merges[rank][1])] = rank;
  }
}

std::optional<int> Subwords::find(std::string_view piece) const {
  const auto found = ids_.find(piece);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int> Subwords::find_merge(int left, int right) const {
  const auto found = merge_ranks_.find(pair_key(left, right));
  return found == merge_ranks_.end() ? std::nullopt : std::optional(found->second);
}

std::unique_ptr<Tokenizer> Subwords::make_tokenizer() const {
  if (spec_.kind == SubwordKind::byte_pairs) return make_byte_pair_tokenizer(*this);
  if (spec_.kind == SubwordKind::word_pieces) return make_word_piece_tokenizer(*this);
  return make_unigram_tokenizer(*this);
}

std::vector<std::string> whole_words(const std::string& subwords) {
  const SubwordSpec spec = unpack(subwords);
  // Word pieces mark the rest of a word instead, with signs that no word holds.
  const std::string_view marker = spec.kind == SubwordKind::byte_pairs ? " "
                                  : spec.kind == SubwordKind::unigram  ? kWordStart
                                                                       : "";
  std::vector<std::string> words;
  std::unordered_set<std::string_view> seen;
  for (std::string_view piece : spec.pieces) {
    const bool starts_word = piece.starts_with(marker);
    if (starts_word) piece.remove_prefix(marker.size());
    if (piece.empty()) continue;
    const bool stands_alone = is_lone_symbol(piece) || (starts_word && is_spelt_word(piece));
    if (stands_alone && seen.insert(piece).second) words.emplace_back(piece);
  }
  return words;
}

}  // namespace mien
