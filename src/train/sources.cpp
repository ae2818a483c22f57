#include "train/sources.h"

#include <algorithm>
#include <map>
#include <random>

#include "base/error.h"
#include "train/blocks.h"
#include "train/progress.h"

namespace mien {
namespace {

using Use = SourceRecipe::Use;

void find_keys(Records& records) {
  for_blocks(records.size(), [&](const Block& block) {
    for (std::size_t index = block.begin; index < block.end; ++index) {
      for (StoredTurn& turn : records[index].turns) turn.key = overlap_key(turn.text);
    }
  });
}

// A record that the corpus itself puts in a part goes there if `marks_count`, and any other to `home`.
void read_into(Source& source, const Path& path, Part home, bool marks_count) {
  const std::unique_ptr<Reader> reader = open_corpus(path, source.recipe.reading);
  bool found = false;
  for (Record record; reader->next(record); record = {}, found = true) {
    Part part = home;
    for (const Part marked : {kValidation, kTest}) {
      if (marks_count && record.split == kPartNames[marked]) part = marked;
    }
    source.parts[part].push_back(source.store->keep(record, !source.recipe.ignore_labels));
  }
  if (!found) throw Error("{} holds no text", path.string());
}

void deal(Source& source, const SplitRatios& ratios, std::uint64_t seed) {
  const Records records = std::exchange(source.parts[kTrain], {});
  SplitPlanner planner(seed);
  for (const StoredRecord& record : records) {
    std::uint64_t key = 0;
    for (const StoredTurn& turn : record.turns) key = combined_key(key, turn.key);
    planner.add(key, record.turns.size() == 1 ? record.turns[0].labels : std::span<const std::string>());
  }
  const std::vector<Part> parts = std::move(planner).deal(ratios);
  for (std::size_t index = 0; index < records.size(); ++index)
    source.parts[parts[index]].push_back(records[index]);
}

std::vector<TurnKey> keys_of(const StoredRecord& record) {
  std::vector<TurnKey> keys;
  keys.reserve(record.turns.size());
  for (const StoredTurn& turn : record.turns) keys.push_back({turn.key, turn.speaker == 0});
  return keys;
}

void remove_held_out(std::vector<Source>& sources) {
  OverlapIndex held_out;
  std::size_t pruned = 0;
  for (const auto& [later, earlier] : {std::pair(kTest, kValidation), {kValidation, kTrain}}) {
    for (const Source& source : sources) {
      for (const StoredRecord& record : source.parts[later]) held_out.add(keys_of(record));
    }
    for (Source& source : sources) {
      for (StoredRecord& record : source.parts[earlier]) {
        const TurnRange kept = held_out.turns_to_keep(keys_of(record));
        pruned += kept.count < record.turns.size();
        record.turns = record.turns.subspan(kept.first, kept.count);
      }
      std::erase_if(source.parts[earlier], [](const StoredRecord& record) { return record.turns.empty(); });
    }
  }
  if (pruned > 0) note("Left out or shortened {} records that recur in held-out data.", pruned);
}

}  // namespace

std::vector<Source> read_sources(const Recipe& recipe) {
  std::vector<Source> sources;
  for (const SourceRecipe& entry : recipe.sources) {
    Source& source = sources.emplace_back(Source{entry});
    source.recipe.reading.on_skipped = [](const Skipped& skipped) {
      if (shows_progress()) print_skipped(skipped);
    };
    const auto read = [&](const Path& path, Part home, bool marks_count) {
      if (!path.empty()) read_into(source, path, home, marks_count);
    };
    read(entry.validation, kValidation, false);
    read(entry.test, kTest, false);
    read(entry.path, entry.use == Use::exclude ? kTest : kTrain, entry.use == Use::splits && !entry.ratios);
    for (Records& part : source.parts) find_keys(part);
  }
  return sources;
}

std::string checksum(const Source& source) {
  std::size_t records = 0;
  std::uint64_t sum = 0;
  const auto add = [&](std::string_view text) {
    sum = combined_key(sum, std::hash<std::string_view>{}(text));
  };
  for (const Records& part : source.parts) {
    records += part.size();
    sum = combined_key(sum, part.size());
    for (const StoredRecord& record : part) {
      for (const StoredTurn& turn : record.turns) {
        sum = combined_key(sum, turn.speaker);
        add(turn.text);
        std::ranges::for_each(turn.labels, add);
      }
    }
  }
  return fmt::format("{} records with the checksum {:016x}", records, sum);
}

std::size_t count_records(const std::vector<Source>& sources, Part part) {
  std::size_t total = 0;
  for (const Source& source : sources) {
    if (source.recipe.use != Use::exclude) total += source.parts[part].size();
  }
  return total;
}

void split_into_turns(std::vector<Source>& sources) {
  for (Source& source : sources) {
    for (Records& part : source.parts) {
      Records turns;
      for (const StoredRecord& record : part) {
        for (StoredTurn& turn : record.turns) turns.push_back({{&turn, 1}, record.line, record.multi_label});
      }
      part = std::move(turns);
    }
  }
}

void prepare_splits(std::vector<Source>& sources, std::uint64_t seed) {
  for (Source& source : sources) {
    if (source.recipe.ratios) deal(source, *source.recipe.ratios, seed);
  }
  if (count_records(sources, kValidation) == 0) {
    const SplitRatios ratios =
        count_records(sources, kTest) == 0 ? SplitRatios{8, 1, 1} : SplitRatios{9, 1, 0};
    for (Source& source : sources) {
      if (source.recipe.use == Use::splits) deal(source, ratios, seed);
    }
  }
  remove_held_out(sources);
  std::erase_if(sources, [](const Source& source) { return source.recipe.use == Use::exclude; });
  for (Source& source : sources) {
    Records& train = source.parts[kTrain];
    if (source.recipe.limit == 0 || source.recipe.limit >= std::ssize(train)) continue;
    std::shuffle(train.begin(), train.end(), std::mt19937_64(seed));
    train.resize(source.recipe.limit);
  }
  const std::size_t training = count_records(sources, kTrain);
  const std::size_t validation = count_records(sources, kValidation);
  if (training == 0 || validation == 0) {
    throw Error("there is too little data: {} different records to train on and {} to validate on", training,
                validation);
  }
  note("Records: {} to train on, {} to validate on, {} to test on.", training, validation,
       count_records(sources, kTest));
}

bool has_dialogues(const std::vector<Source>& sources) {
  return std::ranges::any_of(sources, [](const Source& source) {
    return std::ranges::any_of(source.parts[kTrain],
                               [](const StoredRecord& record) { return record.turns.size() > 1; });
  });
}

std::vector<Language> training_languages(const std::vector<Source>& sources) {
  // Fewer texts than this share are stray ones, and too few to learn a language from.
  constexpr double kFairShare = 0.03;
  std::map<Language, std::size_t> counts;
  std::size_t total = 0;
  for (const Source& source : sources) {
    for (const StoredRecord& record : source.parts[kTrain]) {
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
