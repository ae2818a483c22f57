#include "corpus/word_vectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/numbers.h"
#include "corpus/input/input.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::size_t kMaxDimension = 1 << 20;

void split_fields(std::string_view line, std::vector<std::string_view>& fields) {
  const auto is_gap = [](char byte) { return byte == ' ' || byte == '\t'; };
  fields.clear();
  for (auto end = line.begin();;) {
    const auto start = std::find_if_not(end, line.end(), is_gap);
    if (start == line.end()) return;
    end = std::find_if(start, line.end(), is_gap);
    fields.emplace_back(start, end);
  }
}

// Takes a file's lines in turn. Its errors lack the file and line.
class VectorParser {
 public:
  explicit VectorParser(const Vocabulary* only) : only_(only) {}

  void parse(std::string_view line) {
    split_fields(line, fields_);
    if (fields_.empty()) return;
    if (vectors_.dimension == 0 && begin_file()) return;
    ++seen_;
    // Some published files have words with spaces, such as ". . .". A surplus number is no such word.
    const std::ptrdiff_t word_fields = std::ssize(fields_) - vectors_.dimension;
    if (word_fields < 1 || (word_fields > 1 && is_decimal(fields_[word_fields - 1]))) {
      throw Error("expected a word and {} numbers, but found {}", vectors_.dimension, fields_.size() - 1);
    }
    const std::string_view word(fields_[0].begin(), fields_[word_fields - 1].end());
    if (only_ && only_->find(folded(word)) < Vocabulary::kFirstWord) return;
    const int new_id = vectors_.vocabulary.size();
    if (vectors_.vocabulary.add(word) != new_id) return;
    for (const std::string_view field : std::span(fields_).subspan(word_fields)) {
      const auto value = static_cast<float>(whole_text_as<double>(field).value_or(NAN));
      if (!std::isfinite(value)) throw Error("{} is not a finite number", excerpt(field));
      vectors_.values.push_back(value);
    }
  }

  WordVectors finish(const Path& path) && {
    if (seen_ == 0) throw Error("{} holds no word vectors", path.string());
    if (promised_ && promised_ != seen_) {
      throw Error("{}: the first line promises {} words, but the file has {}", path.string(), *promised_,
                  seen_);
    }
    return std::move(vectors_);
  }

 private:
  static bool is_decimal(std::string_view field) { return whole_text_as<double>(field).has_value(); }

  // Learns the dimension from the first line, and tells whether that was only a header.
  bool begin_file() {
    std::optional<std::size_t> dimension =
        fields_.size() == 2 ? whole_text_as<std::size_t>(fields_[1]) : std::nullopt;
    if (dimension) promised_ = whole_text_as<std::size_t>(fields_[0]);
    if (!promised_) dimension = fields_.size() - 1;
    const std::size_t size = dimension.value_or(0);
    if (size == 0 || size > kMaxDimension)
      throw Error("expected a word and its numbers, separated by spaces");
    vectors_.dimension = static_cast<int>(size);
    vectors_.values.resize(Vocabulary::kFirstWord * size);
    return promised_.has_value();
  }

  const Vocabulary* only_;
  WordVectors vectors_;
  std::vector<std::string_view> fields_;
  std::optional<std::size_t> promised_;
  std::size_t seen_ = 0;
};

}  // namespace

WordVectors read_word_vectors(const Path& path, const Vocabulary* only) {
  SkipLog unused;
  Input input(path, {.encoding = "utf-8"}, unused);
  VectorParser parser(only);
  for (std::string_view line; input.next_line(line);) {
    try {
      parser.parse(line);
    } catch (const Error& error) {
      input.fail(input.lines_read(), "{}", error.what());
    }
  }
  return std::move(parser).finish(path);
}

void write_word_vectors(const WordVectors& vectors, std::ostream& out, bool word2vec_header) {
  const int size = vectors.vocabulary.size();
  if (word2vec_header) out << size - Vocabulary::kFirstWord << ' ' << vectors.dimension << '\n';
  for (int word = Vocabulary::kFirstWord; word < size; ++word) {
    out << fmt::format("{} {}\n", vectors.vocabulary.spelling(word), fmt::join(vectors[word], " "));
  }
}

}  // namespace mien
