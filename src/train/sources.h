#pragma once

#include <array>
#include <memory>
#include <vector>

#include "text/language.h"
#include "train/recipe.h"
#include "train/records.h"

namespace mien {

struct Source {
  SourceRecipe recipe;
  std::array<Records, 3> parts;  // by Part
  std::unique_ptr<RecordStore> store = std::make_unique<RecordStore>();
};

// Reads each source, and puts its records in the parts that the corpus or the recipe names.
std::vector<Source> read_sources(const Recipe& recipe);

// The number of records and a sum of their contents, in words.
std::string checksum(const Source& source);

// Without the sources that only exclude.
std::size_t count_records(const std::vector<Source>& sources, Part part);

// Makes a record of each turn.
void split_into_turns(std::vector<Source>& sources);

// Deals the sources that have ratios, makes sure that there is validation data, and removes from all training
// data whatever any source holds out. Sources that only exclude are gone afterwards.
void prepare_splits(std::vector<Source>& sources, std::uint64_t seed);

bool has_dialogues(const std::vector<Source>& sources);

// The languages that make up a fair share of the training texts, the commonest first.
std::vector<Language> training_languages(const std::vector<Source>& sources);

}  // namespace mien
