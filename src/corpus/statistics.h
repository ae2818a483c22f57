#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "corpus/reader.h"
#include "corpus/sentence_type.h"
#include "text/vocabulary.h"

namespace mien {

// How often each length occurs.
class Lengths {
 public:
  void add(std::size_t length);
  std::size_t count() const { return count_; }
  std::size_t sum() const { return sum_; }
  double mean() const { return count_ == 0 ? 0 : static_cast<double>(sum_) / count_; }
  // The least length that this share of all does not exceed: 0 gives the shortest, and 1 the longest.
  std::size_t quantile(double share) const;

 private:
  std::map<std::size_t, std::size_t> counts_;
  std::size_t count_ = 0;
  std::size_t sum_ = 0;
};

using Distribution = std::map<std::string, std::size_t>;

// The entries by falling count.
std::vector<std::pair<std::string, std::size_t>> most_common(const Distribution& distribution);

// A token is a word, number, mark or Chinese character.
struct CorpusStatistics {
  Lengths turns_per_record, tokens_per_record, tokens_per_turn;
  std::size_t dialogues = 0;   // records of two turns or more
  std::size_t duplicates = 0;  // records with the overlap_key() of an earlier one
  std::size_t distinct_tokens = 0;
  std::size_t unlabelled_turns = 0;
  Distribution labels, sentence_types, acts, languages;  // of turns
  Distribution topics, splits, speakers;                 // of records
};

// Keeps eight bytes of each record.
class StatisticsCollector {
 public:
  void add(const Record& record);
  CorpusStatistics finish() &&;

 private:
  std::size_t add(const Turn& turn);

  CorpusStatistics statistics_;
  WordSplitter splitter_{ChineseUnit::characters};
  SentenceTyper typer_;
  Vocabulary tokens_;
  std::vector<std::uint64_t> keys_;
};

}  // namespace mien
