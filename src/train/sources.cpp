#include "train/sources.h"

#include <algorithm>
#include <map>
#include <random>

#include "base/error.h"

namespace mien {
namespace {

using Use = SourceRecipe::Use;

void append(std::vector<Record>&& records, std::vector<Record>& to) {
  std::move(records.begin(), records.end(), std::back_inserter(to));
}

void deal(Splits& records, const SplitRatios& ratios, std::uint64_t seed) {
  Splits dealt = split_records(std::move(records.train), ratios, seed);
  records.train = std::move(dealt.train);
  append(std::move(dealt.validation), records.validation);
  append(std::move(dealt.test), records.test);
}

std::size_t count(const std::vector<Source>& sources, std::vector<Record> Splits::*part) {
  std::size_t total = 0;
  for (const Source& source : sources) {
    if (source.recipe.use != Use::exclude) total += (source.records.*part).size();
  }
  return total;
}

void remove_held_out(std::vector<Source>& sources) {
  OverlapIndex held_out;
  std::size_t pruned = 0;
  const auto prune = [&](std::vector<Record>& records) {
    std::vector<Record> kept;
    for (Record& record : records) {
      const Pruned outcome = held_out.prune(record);
      pruned += outcome != Pruned::nothing;
      if (outcome != Pruned::everything) kept.push_back(std::move(record));
    }
    records = std::move(kept);
  };
  for (const auto& [later, earlier] :
       {std::pair(&Splits::test, &Splits::validation), {&Splits::validation, &Splits::train}}) {
    for (const Source& source : sources) {
      for (const Record& record : source.records.*later) held_out.add(record);
    }
    for (Source& source : sources) prune(source.records.*earlier);
  }
  if (pruned > 0)
    fmt::print(stderr, "Left out or shortened {} records that recur in held-out data.\n", pruned);
}

}  // namespace

std::vector<Source> read_sources(const Recipe& recipe) {
  std::vector<Source> sources;
  for (const SourceRecipe& entry : recipe.sources) {
    const auto read = [&](const Path& path) {
      if (path.empty()) return std::vector<Record>();
      refuse_to_overwrite(path, recipe.output);
      std::vector<Record> records = read_corpus(path, entry.reading);
      if (records.empty()) throw Error("{} holds no text", path.string());
      return records;
    };
    Splits parts{.validation = read(entry.validation), .test = read(entry.test)};
    std::vector<Record> records = read(entry.path);
    const bool marks_count = entry.use == Use::splits && !entry.ratios;
    for (Record& record : records) {
      if (entry.use == Use::exclude || (marks_count && record.split == "test")) {
        parts.test.push_back(std::move(record));
      } else {
        (marks_count && record.split == "validation" ? parts.validation : parts.train)
            .push_back(std::move(record));
      }
    }
    sources.push_back({entry, std::move(parts)});
  }
  return sources;
}

void split_into_turns(std::vector<Source>& sources) {
  for (Source& source : sources) {
    for (std::vector<Record>* part :
         {&source.records.train, &source.records.validation, &source.records.test}) {
      std::vector<Record> turns;
      for (Record& record : *part) {
        for (Turn& turn : record.turns) {
          if (source.recipe.ignore_labels) turn.labels.clear();
          turns.push_back(
              {.turns = {std::move(turn)}, .line = record.line, .multi_label = record.multi_label});
        }
      }
      *part = std::move(turns);
    }
  }
}

void prepare_splits(std::vector<Source>& sources, std::uint64_t seed) {
  for (Source& source : sources) {
    if (source.recipe.ratios) deal(source.records, *source.recipe.ratios, seed);
  }
  if (count(sources, &Splits::validation) == 0) {
    const SplitRatios ratios =
        count(sources, &Splits::test) == 0 ? SplitRatios{8, 1, 1} : SplitRatios{9, 1, 0};
    for (Source& source : sources) {
      if (source.recipe.use == Use::splits) deal(source.records, ratios, seed);
    }
  }
  remove_held_out(sources);
  std::erase_if(sources, [](const Source& source) { return source.recipe.use == Use::exclude; });
  for (Source& source : sources) {
    std::vector<Record>& train = source.records.train;
    if (source.recipe.limit == 0 || source.recipe.limit >= std::ssize(train)) continue;
    std::shuffle(train.begin(), train.end(), std::mt19937_64(seed));
    train.resize(source.recipe.limit);
  }
  const std::size_t training = count(sources, &Splits::train);
  const std::size_t validation = count(sources, &Splits::validation);
  if (training == 0 || validation == 0) {
    throw Error("there is too little data: {} different records to train on and {} to validate on", training,
                validation);
  }
  fmt::print(stderr, "Records: {} to train on, {} to validate on, {} to test on.\n", training, validation,
             count(sources, &Splits::test));
}

bool has_dialogues(const std::vector<Source>& sources) {
  return std::any_of(sources.begin(), sources.end(), [](const Source& source) {
    const std::vector<Record>& train = source.records.train;
    return std::any_of(train.begin(), train.end(),
                       [](const Record& record) { return record.turns.size() > 1; });
  });
}

std::vector<Language> training_languages(const std::vector<Source>& sources) {
  // Fewer texts than this share are stray ones, and too few to learn a language from.
  constexpr double kFairShare = 0.03;
  std::map<Language, std::size_t> counts;
  std::size_t total = 0;
  for (const Source& source : sources) {
    for (const Record& record : source.records.train) {
      const std::optional<Language> language = detect_language(record.turns.front().text);
      if (!language) continue;
      ++counts[*language];
      ++total;
    }
  }
  std::vector<Language> languages;
  for (const auto& [language, texts] : counts) {
    if (texts >= kFairShare * total) languages.push_back(language);
  }
  std::stable_sort(languages.begin(), languages.end(),
                   [&](Language a, Language b) { return counts[a] > counts[b]; });
  return languages;
}

}  // namespace mien
