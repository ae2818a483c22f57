#pragma once

#include <array>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "corpus/input/input.h"
#include "corpus/input/names.h"

namespace mien {

// What the columns of a table, or the keys of a JSON object, hold.
class Columns {
 public:
  using Cells = std::span<const std::string>;

  // Throws when the options name a column that is not there. `line` is that of the names.
  Columns(std::vector<std::string> names, const Input& input, std::size_t line);

  // The column with this name in any spelling, or with this number, from 1; otherwise -1.
  int find(std::string_view name) const;
  // The column with this role, or -1. Throws when several are equally likely to be the text or the label.
  int operator[](Role role) const;
  // Throws unless one column is the text.
  int require_text() const;
  bool has_text() const;
  std::string_view cell(Cells cells, Role role) const;

  // Adds the row's turns to the record, and sets whichever of its id, topic and split the row has.
  void read(Cells cells, std::size_t line, Record& record) const;

  // Column and name. Empty without ReadOptions::keep_others.
  using Others = std::vector<std::pair<int, std::string>>;
  // The columns that read() makes no use of. In a dialogue's list of turns, id, topic and split are such too.
  Others others(bool in_list_of_turns = false) const;
  // Where those of a row go after read(): to its last turn, or to a dialogue that the row holds whole.
  std::vector<OtherField>& place_of_others(Record& record) const;

 private:
  bool holds_scripts() const { return has(Role::turns) && !has(Role::text) && !has(Role::response); }
  void choose(Role role);
  int require(std::string_view name) const;
  void find_emotion_columns();
  void read_labels(Cells cells, std::size_t line, Turn& turn) const;
  void read_script(std::string_view script, std::size_t line, Record& record) const;
  bool has(Role role) const { return index(role) >= 0; }
  int index(Role role) const { return columns_[static_cast<int>(role)]; }
  int& index(Role role) { return columns_[static_cast<int>(role)]; }

  const Input& input_;
  std::size_t line_;
  std::vector<std::string> names_;
  std::vector<std::string> keys_;
  std::array<int, static_cast<int>(Role::count)> columns_{};
  std::array<int, static_cast<int>(Role::count)> rivals_{};  // a second column that fits as well, or -1
  std::vector<std::pair<int, std::string>> emotions_;        // column and folded name
  std::vector<int> scopes_;  // columns within whose values the ids start again
};

// The name under which another field is written: its own, unless reading that would give it a meaning.
std::string name_of_other(const std::string& name);

// Joins consecutive rows that share a dialogue id.
class DialogueJoiner {
 public:
  explicit DialogueJoiner(const Input& input) : input_(input) {}
  // Takes a row that Columns::read() made. True when `row` now holds a finished record.
  bool add(const Columns& columns, Columns::Cells cells, Record& row);
  // Gives the last dialogue.
  bool finish(Record& record);

 private:
  const Input& input_;
  Record open_;
  std::vector<double> positions_;
  std::unordered_set<std::size_t> seen_;  // hashes of the first ids, to notice shuffled rows
};

}  // namespace mien
