#include "eval/ratings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "corpus/input/label_values.h"
#include "corpus/overlap.h"
#include "eval/measures/mean.h"
#include "eval/named_rows.h"
#include "text/unicode.h"

namespace mien {
namespace {

struct Criterion {
  const char* key;
  const char* title;
  const char* column;
};
constexpr std::array kCriteria{Criterion{"coherence", "Coherence", "coherence (1 to 5)"},
                               Criterion{"emotional_fit", "Emotional fit", "emotional fit (1 to 5)"}};

// std::shuffle would give another sheet with another standard library.
template <class Item>
void shuffle_items(std::vector<Item>& items, std::mt19937_64& random) {
  for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[random() % left]);
}

struct RatedItem {
  std::array<std::vector<double>, kCriteria.size()> ratings;  // one from each person who gave one
};

struct Key {
  std::vector<std::string> systems;
  std::map<std::string, RatedItem> items;
  std::map<std::string, std::map<int, const RatedItem*>> posts;  // each with its item by system
};

NamedRows read_items(const Path& path, const std::string& encoding) {
  return {path, encoding,
          [](const NamedRows::Names& cells) { return find_name(cells, {"item"}).has_value(); }};
}

Key read_key(const Path& path) {
  const NamedRows file = read_items(path, "");
  const int item = file.require({"item"}), row = file.require({"row"}), system = file.require({"system"});
  Key key;
  for (const Row& entry : file.rows()) {
    if (is_blank(entry)) continue;
    const int index = std::ranges::find(key.systems, entry.cells[system]) - key.systems.begin();
    if (index == std::ssize(key.systems)) key.systems.push_back(entry.cells[system]);
    key.posts[entry.cells[row]][index] = &key.items[folded(entry.cells[item])];
  }
  return key;
}

// Returns the number of empty cells.
std::size_t read_sheet(const Path& path, const std::string& encoding, Key& key) {
  const NamedRows file = read_items(path, encoding);
  const int item_column = file.require({"item"});
  std::array<int, kCriteria.size()> columns{};
  std::ranges::transform(kCriteria, columns.begin(), [&](const Criterion& criterion) {
    return file.require({criterion.column, criterion.key});
  });
  std::set<std::string> seen;
  std::size_t given = 0;
  for (const Row& row : file.rows()) {
    if (is_blank(row)) continue;
    const std::string& name = row.cells[item_column];
    const auto item = key.items.find(folded(name));
    if (item == key.items.end()) {
      throw Error("{}:{}: item {} is not in the key; is it the key of this sheet?", file.file(), row.line,
                  excerpt(name));
    }
    if (!seen.insert(item->first).second) {
      throw Error("{}:{}: item {} is there twice; give each person's sheet as a file of its own", file.file(),
                  row.line, excerpt(name));
    }
    for (std::size_t criterion = 0; criterion < kCriteria.size(); ++criterion) {
      const std::string& cell = row.cells[columns[criterion]];
      if (cell.empty()) continue;
      const double rating = parse_number(folded(cell)).value_or(0);
      if (rating < 1 || rating > 5) {
        throw Error("{}:{}: {} under {} is not a rating from 1 to 5", file.file(), row.line, excerpt(cell),
                    excerpt(file.names()[columns[criterion]]));
      }
      item->second.ratings[criterion].push_back(rating);
      ++given;
    }
  }
  if (given == 0) throw Error("{} has no ratings", file.file());
  return key.items.size() * kCriteria.size() - given;
}

double mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / values.size();
}

// The sum of squared differences over all ordered pairs, divided by the number of partners that each value
// has.
double disagreement(const std::vector<double>& values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return 2 * values.size() * squares / (values.size() - 1);
}

// Krippendorff's alpha for interval data. NaN when no item has two ratings, or all ratings are equal.
double agreement(const Key& key, std::size_t criterion) {
  double within_items = 0;
  std::vector<double> all;
  for (const auto& [name, item] : key.items) {
    const std::vector<double>& ratings = item.ratings[criterion];
    if (ratings.size() < 2) continue;
    within_items += disagreement(ratings);
    all.insert(all.end(), ratings.begin(), ratings.end());
  }
  return all.empty() ? std::nan("") : 1 - within_items / disagreement(all);
}

Scorer rating_scorer(const Key& key, int system, std::size_t criterion) {
  std::vector<std::optional<double>> means;
  for (const auto& [post, items] : key.posts) {
    const auto item = items.find(system);
    const bool rated = item != items.end() && !item->second->ratings[criterion].empty();
    means.push_back(rated ? std::optional(mean(item->second->ratings[criterion])) : std::nullopt);
  }
  return mean_scorer({.key = kCriteria[criterion].key, .title = kCriteria[criterion].title, .decimals = 2},
                     means);
}

}  // namespace

RatingSheet make_rating_sheet(const Evaluation& replies, int posts, int seed) {
  enum { kPost, kEmotion };
  struct Item {
    std::size_t row;
    std::string reply;
    std::vector<std::size_t> systems;
  };
  const TableRows& outputs = replies.outputs;
  std::mt19937_64 random(seed);
  std::vector<std::size_t> rows(replies.rows);
  std::iota(rows.begin(), rows.end(), 1);
  shuffle_items(rows, random);
  rows.resize(std::min<std::size_t>(rows.size(), posts));

  std::vector<Item> items;
  std::uint64_t content = seed;
  for (const std::size_t row : rows) {
    const auto texts = std::span(outputs[row]).last(replies.systems.size());
    std::map<std::string, std::vector<std::size_t>> writers;
    for (std::size_t system = 0; system < texts.size(); ++system) {
      writers[texts[system]].push_back(system);
      content = combined_key(content, overlap_key(replies.systems[system].name + texts[system]));
    }
    for (const auto& [reply, systems] : writers) items.push_back({row, reply, systems});
  }
  shuffle_items(items, random);

  RatingSheet result{
      .sheet = {{"item", "post", "emotion", "reply", kCriteria[0].column, kCriteria[1].column}},
      .key = {{"item", "row", "system"}}};
  std::vector<TableRows> key_by_system(replies.systems.size());
  for (const Item& item : items) {
    // The tag exposes a key of another sheet, and the letter keeps Excel from reading a date or number.
    const std::string name = fmt::format("r{:05x}-{:04}", content % 0x100000, result.sheet.size());
    result.sheet.push_back({name, outputs[item.row][kPost], outputs[item.row][kEmotion], item.reply, "", ""});
    for (const std::size_t system : item.systems) {
      key_by_system[system].push_back({name, std::to_string(item.row), replies.systems[system].name});
    }
  }
  for (const TableRows& own : key_by_system) result.key.insert(result.key.end(), own.begin(), own.end());
  return result;
}

Evaluation total_ratings(std::span<const std::string> sheets, const Path& key_path,
                         const std::string& encoding, const BootstrapOptions& bootstrap) {
  Key key = read_key(key_path);
  Evaluation evaluation;
  evaluation.task = "ratings";
  evaluation.data = key_path.string();
  evaluation.rows = key.posts.size();
  evaluation.figures["sheets"] = sheets.size();
  evaluation.remark("Ratings", "are averaged over the sheets for each reply, then over the posts");
  std::set<Path> seen;
  for (const std::string& sheet : sheets) {
    const std::size_t missing = read_sheet(sheet, encoding, key);
    if (!seen.insert(std::filesystem::weakly_canonical(sheet)).second)
      throw UsageError("{} is given twice", sheet);
    if (missing > 0) {
      evaluation.remark(sheet,
                        fmt::format("lacks {} of {} ratings", missing, key.items.size() * kCriteria.size()));
    }
  }

  std::vector<std::vector<Scorer>> scorers(key.systems.size());
  for (const std::string& name : key.systems) evaluation.systems.push_back({.name = name});
  for (std::size_t criterion = 0; criterion < kCriteria.size(); ++criterion) {
    for (int system = 0; system < std::ssize(scorers); ++system) {
      scorers[system].push_back(rating_scorer(key, system, criterion));
    }
    const double alpha = agreement(key, criterion);
    if (std::isnan(alpha)) continue;
    evaluation.figures[std::string(kCriteria[criterion].key) + "_alpha"] = alpha;
    evaluation.remark(
        kCriteria[criterion].title,
        fmt::format("has an agreement between the sheets of {:.2f} (Krippendorff's alpha)", alpha));
  }
  std::vector<int> groups(key.posts.size());
  std::iota(groups.begin(), groups.end(), 0);
  evaluation.estimate_all(scorers, groups, bootstrap);
  return evaluation;
}

}  // namespace mien
