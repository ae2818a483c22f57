#include "corpus/input/column_guess.h"

#include <algorithm>
#include <set>

#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

// What the sampled cells of one column are like.
struct Profile {
  std::size_t cells = 0;
  std::size_t prose = 0;  // with a space or beyond ASCII, and no label
  std::size_t emotions = 0;
  std::size_t ids = 0;
  std::set<std::string> values;
  bool latest_is_like_others = false;

  void add(std::string_view cell) {
    if (cell.empty()) return;
    const bool emotion = is_label_cell(cell);
    const bool id = is_label_ids(cell.substr(0, kLongestName));
    const bool recurs = !values.emplace(cell).second;
    const auto wordy = [](unsigned char byte) { return byte == ' ' || byte >= 0x80; };
    ++cells;
    emotions += emotion;
    ids += id;
    prose += !emotion && !id && std::ranges::any_of(cell, wordy);
    latest_is_like_others = emotion || id || recurs;
  }
  bool holds_prose() const { return 2 * prose > cells; }
  bool holds_emotions() const { return 2 * emotions > cells; }
  bool holds_ids() const { return 2 * ids > cells; }
  bool repeats() const { return cells > 0 && 2 * values.size() <= cells; }
};

// The one column that fits, or -1.
int only(const std::vector<Profile>& profiles, const auto& fits) {
  if (std::ranges::count_if(profiles, fits) != 1) return -1;
  return static_cast<int>(std::ranges::find_if(profiles, fits) - profiles.begin());
}

}  // namespace

ColumnGuess guess_columns(const std::deque<Row>& rows) {
  ColumnGuess guess;
  std::size_t widest = 0;
  for (const Row& row : rows) {
    widest = std::max(widest, filled_cells(row));
    guess.width = std::max(guess.width, row.cells.size());
  }
  if (widest == 0) return {.width = guess.width, .first = rows.size(), .text = 0};
  while (filled_cells(rows[guess.first]) < std::min<std::size_t>(widest, 2)) ++guess.first;

  // From the bottom up, so that the first row is compared with all the others.
  std::vector<Profile> profiles(guess.width);
  for (std::size_t index = rows.size(); index-- > guess.first;) {
    const std::vector<std::string>& cells = rows[index].cells;
    for (std::size_t column = 0; column < cells.size(); ++column)
      profiles[column].add(trimmed(cells[column]));
  }
  guess.first_has_names = known_names(rows[guess.first]) > 0;
  if (widest > 1) {
    guess.label = only(profiles, &Profile::holds_emotions);
    guess.label_holds_emotions = guess.label >= 0;
    if (guess.label < 0)
      guess.label =
          only(profiles, [](const Profile& column) { return column.repeats() && !column.holds_prose(); });
    if (guess.label < 0 && widest == 2) guess.label = only(profiles, &Profile::holds_ids);
    guess.first_is_data = std::ranges::any_of(profiles, [](const Profile& column) {
      return column.latest_is_like_others &&
             (column.holds_emotions() || column.repeats() || column.holds_ids());
    });
  }
  if (guess.label >= 0) profiles[guess.label] = {};
  guess.text = only(profiles, [](const Profile& column) { return column.cells > 0 && !column.holds_ids(); });
  if (guess.text < 0) guess.text = only(profiles, &Profile::holds_prose);
  return guess;
}

}  // namespace mien
