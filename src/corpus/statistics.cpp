#include "corpus/statistics.h"

#include <algorithm>

#include "corpus/cleaning.h"
#include "corpus/overlap.h"
#include "text/language.h"

namespace mien {

void Lengths::add(std::size_t length) {
  ++counts_[length];
  ++count_;
  sum_ += length;
}

std::size_t Lengths::quantile(double share) const {
  std::size_t seen = 0;
  for (const auto& [length, count] : counts_) {
    seen += count;
    if (seen >= share * count_) return length;
  }
  return 0;
}

std::vector<std::pair<std::string, std::size_t>> most_common(const Distribution& distribution) {
  std::vector<std::pair<std::string, std::size_t>> entries(distribution.begin(), distribution.end());
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  return entries;
}

void StatisticsCollector::add(const Record& record) {
  std::size_t tokens = 0;
  for (const Turn& turn : record.turns) tokens += add(turn);
  statistics_.tokens_per_record.add(tokens);
  statistics_.turns_per_record.add(record.turns.size());
  statistics_.dialogues += record.turns.size() > 1;
  if (!record.topic.empty()) ++statistics_.topics[record.topic];
  if (!record.split.empty()) ++statistics_.splits[record.split];
  if (const int speakers = count_speakers(record)) ++statistics_.speakers[std::to_string(speakers)];
  keys_.push_back(overlap_key(record));
}

std::size_t StatisticsCollector::add(const Turn& turn) {
  const std::span<const std::string_view> tokens = splitter_.split(turn.text);
  for (const std::string_view token : tokens) {
    if (tokens_.find(token) == Vocabulary::kUnknown) tokens_.add(token);
  }
  statistics_.tokens_per_turn.add(tokens.size());
  statistics_.unlabelled_turns += turn.labels.empty();
  for (const std::string& label : turn.labels) ++statistics_.labels[label];
  const bool typed = is_sentence_type(turn.act);
  ++statistics_.sentence_types[typed ? turn.act : std::string(typer_.type_of(turn.text))];
  if (!typed && !turn.act.empty()) ++statistics_.acts[turn.act];
  ++statistics_.languages[std::string(language_code(detect_language(turn.text).value_or(Language::other)))];
  return tokens.size();
}

CorpusStatistics StatisticsCollector::finish() && {
  std::sort(keys_.begin(), keys_.end());
  statistics_.duplicates = keys_.end() - std::unique(keys_.begin(), keys_.end());
  statistics_.distinct_tokens = tokens_.size() - Vocabulary::kFirstWord;
  return std::move(statistics_);
}

}  // namespace mien
