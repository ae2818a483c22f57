#include "corpus/input/columns.h"

#include <algorithm>
#include <numeric>

#include "corpus/input/label_values.h"
#include "corpus/input/script_line.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::size_t kIdsRemembered = 200'000;

std::string listed(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t column = 0; column < std::min<std::size_t>(names.size(), 20); ++column) {
    list += (column ? ", " : "") + excerpt(names[column]);
  }
  return list;
}

std::optional<double> parse_intensity(std::string_view cell) {
  const std::string word = folded(cell);
  if (const auto number = parse_number(word)) return *number >= 0 ? number : std::nullopt;
  for (const char* yes : {"true", "yes", "y", "x", "✓", "√", "是"}) {
    if (word == yes) return 1;
  }
  for (const char* no : {"", "false", "no", "n", "-", "否"}) {
    if (word == no) return 0;
  }
  return std::nullopt;
}

}  // namespace

Columns::Columns(std::vector<std::string> names, const Input& input, std::size_t line)
    : input_(input), line_(line), names_(std::move(names)) {
  for (const std::string& name : names_) keys_.push_back(name_key(name));
  for (int role = 0; role < static_cast<int>(Role::count); ++role) choose(static_cast<Role>(role));

  if (const std::string& text = input.options().text_column; !text.empty()) {
    const int column = require(text);
    std::ranges::replace(columns_, column, -1);
    index(Role::text) = column;
    rivals_[static_cast<int>(Role::text)] = index(Role::response) = -1;
  }
  if (!has(Role::post)) index(Role::post) = index(Role::text);
  if (!has(Role::post)) index(Role::response) = -1;
  if (!has(Role::text) && !has(Role::response)) index(Role::dialogue) = -1;
  if (!input.options().texts_only) {
    find_emotion_columns();
    const bool scenes = has(Role::dialogue) && keys_[index(Role::dialogue)] == "sceneid";
    for (const char* scope : {"episode", "season"}) {
      if (scenes && find(scope) >= 0) scopes_.push_back(find(scope));
    }
    return;
  }
  index(Role::label) = index(Role::dialogue) = rivals_[static_cast<int>(Role::label)] = -1;
  if (input.options().split.empty()) index(Role::split) = -1;
}

void Columns::choose(Role role) {
  int best = 0;
  int& rival = rivals_[static_cast<int>(role)];
  index(role) = rival = -1;
  for (int column = 0; column < std::ssize(keys_); ++column) {
    const int rank = rank_as(role, keys_[column]);
    if (rank == 0 || (best > 0 && rank > best)) continue;
    if (rank == best) {
      rival = column;
    } else {
      best = rank;
      index(role) = column;
      rival = -1;
    }
  }
}

void Columns::find_emotion_columns() {
  const std::string& given = input_.options().label_column;
  const auto add = [&](int column) { emotions_.emplace_back(column, folded(trimmed(names_[column]))); };
  if (!given.empty()) {
    rivals_[static_cast<int>(Role::label)] = -1;
    index(Role::label) = find(given);
    if (has(Role::label)) return;
    for (const std::string_view name : split_at(given, ",")) add(require(name));
  } else if (!has(Role::label) || rank_as(Role::label, keys_[index(Role::label)]) > 1) {
    for (int column = 0; column < std::ssize(names_); ++column) {
      if (!has_role(keys_[column]) && is_emotion_name(names_[column])) add(column);
    }
    if (emotions_.size() < 2) emotions_.clear();
  }
}

int Columns::find(std::string_view name) const {
  if (const auto same = std::ranges::find(names_, name); same != names_.end()) return same - names_.begin();
  if (const auto key = std::ranges::find(keys_, name_key(name)); key != keys_.end())
    return key - keys_.begin();
  const double number = parse_number(name).value_or(0);
  const bool whole = name.find_first_not_of("0123456789") == std::string_view::npos;
  return whole && number >= 1 && number <= names_.size() ? static_cast<int>(number) - 1 : -1;
}

int Columns::require(std::string_view name) const {
  const int column = find(name);
  if (column < 0) input_.fail(line_, "there is no column {}; there are {}", excerpt(name), listed(names_));
  return column;
}

int Columns::operator[](Role role) const {
  const int rival = rivals_[static_cast<int>(role)];
  if (rival >= 0 && (role == Role::text || role == Role::label)) {
    const bool text = role == Role::text;
    input_.fail(line_, "both {} (column {}) and {} (column {}) could be the {}; choose with {}",
                excerpt(names_[index(role)]), index(role) + 1, excerpt(names_[rival]), rival + 1,
                text ? "text" : "label", text ? "--column" : "--label-column");
  }
  return index(role);
}

int Columns::require_text() const {
  if (has(Role::text)) return (*this)[Role::text];
  input_.fail(line_, "cannot tell which of {} holds the text; give its name or number with --column",
              listed(names_));
}

bool Columns::has_text() const { return has(Role::text) || has(Role::response) || has(Role::turns); }

std::string_view Columns::cell(Cells cells, Role role) const {
  const int column = (*this)[role];
  return column < 0 ? std::string_view() : trimmed(cells[column]);
}

void Columns::read(Cells cells, std::size_t line, Record& record) const {
  const auto set = [&](std::string& field, Role role) {
    if (has(role)) field = cell(cells, role);
  };
  set(record.id, has(Role::dialogue) ? Role::dialogue : Role::id);
  for (const int column : scopes_) record.id = fmt::format("{}-{}", trimmed(cells[column]), record.id);
  set(record.topic, Role::topic);
  if (const std::string_view split = cell(cells, Role::split); !split.empty()) {
    record.split = split_named(split);
    if (record.split.empty()) input_.fail(line, "split {} is not train, validation or test", excerpt(split));
  }
  record.multi_label |= !emotions_.empty();
  if (holds_scripts()) return read_script(cell(cells, Role::turns), line, record);

  Turn turn;
  if (has(Role::response)) {
    set(turn.text, Role::post);
    if (has(Role::post_label)) turn.labels = parse_labels(cell(cells, Role::post_label));
    record.turns.push_back(std::exchange(turn, {}));
    set(turn.text, Role::response);
  } else {
    turn.text = trimmed(cells[require_text()]);
    set(turn.speaker, Role::speaker);
  }
  set(turn.act, Role::act);
  read_labels(cells, line, turn);
  record.turns.push_back(std::move(turn));
}

Columns::Others Columns::others(bool in_list_of_turns) const {
  if (!input_.options().keep_others) return {};
  std::vector<bool> used(names_.size());
  const auto use = [&](std::initializer_list<Role> roles) {
    for (const Role role : roles) {
      if (has(role)) used[index(role)] = true;
    }
  };
  if (!in_list_of_turns) use({has(Role::dialogue) ? Role::dialogue : Role::id, Role::topic, Role::split});
  if (holds_scripts()) {
    use({Role::turns});
  } else {
    const bool pairs = has(Role::response);
    pairs ? use({Role::post, Role::post_label, Role::response, Role::act})
          : use({Role::text, Role::speaker, Role::act});
    const Role label = pairs && has(Role::response_label) ? Role::response_label : Role::label;
    if (emotions_.empty() && has(label)) use({label, Role::intensity});
    for (const auto& [column, name] : emotions_) used[column] = true;
  }
  Others others;
  std::unordered_set<std::string> taken;
  for (int column = 0; column < std::ssize(names_); ++column) {
    if (used[column]) continue;
    std::string name =
        keys_[column].empty() ? fmt::format("column {}", column + 1) : name_of_other(names_[column]);
    while (!taken.insert(name).second) name += fmt::format(" ({})", column + 1);
    others.emplace_back(column, std::move(name));
  }
  return others;
}

std::vector<OtherField>& Columns::place_of_others(Record& record) const {
  return holds_scripts() ? record.others : record.turns.back().others;
}

std::string name_of_other(const std::string& name) {
  const bool has_meaning = has_role(name_key(name)) || is_emotion_name(name) || name == "task_data";
  return has_meaning ? "source_" + name : name;
}

void Columns::read_labels(Cells cells, std::size_t line, Turn& turn) const {
  if (emotions_.empty()) {
    const bool own = has(Role::response) && has(Role::response_label);
    const std::string_view labels = cell(cells, own ? Role::response_label : Role::label);
    if (labels.empty()) return;
    turn.labels = parse_labels(labels);
    const std::string_view numbers = cell(cells, Role::intensity);
    for (const std::string_view part :
         turn.labels.size() > 1 ? split_at(numbers, ",") : std::vector{numbers}) {
      if (const auto number = parse_number(part)) turn.intensities.push_back(*number);
    }
    if (turn.intensities.size() != turn.labels.size()) turn.intensities.clear();
    return;
  }
  std::vector<std::pair<std::string_view, float>> intensities;
  bool filled = false;
  for (const auto& [column, name] : emotions_) {
    const std::string_view value = trimmed(cells[column]);
    const std::optional<double> intensity = parse_intensity(value);
    if (!intensity) {
      input_.fail(line, "{} under {} is not an intensity of 0 or more", excerpt(value), excerpt(name));
    }
    filled |= !value.empty();
    intensities.emplace_back(name, *intensity);
  }
  if (filled) set_intensities(turn, std::move(intensities));
}

void Columns::read_script(std::string_view script, std::size_t line, Record& record) const {
  std::vector<Turn> turns;
  for (const std::string_view text : split_at(script, "\n")) {
    if (!trimmed(text).empty()) turns.push_back(read_script_line(text));
  }
  const bool names_speakers = 2 * std::ranges::count(turns, "", &Turn::speaker) < std::ssize(turns);
  for (Turn& turn : turns) {
    if (names_speakers && turn.speaker.empty()) {
      input_.skip(line, "line of a conversation that names no speaker");
    } else {
      record.turns.push_back(std::move(turn));
    }
  }
}

bool DialogueJoiner::add(const Columns& columns, Columns::Cells cells, Record& row) {
  if (columns[Role::dialogue] < 0) return true;
  // People fill in the id, or merge its cells, for a dialogue's first row only.
  const bool continues =
      open_.line > 0 && (row.id.empty() || (row.id == open_.id && row.split == open_.split));
  Record finished;
  const bool has_finished = !continues && finish(finished);
  if (!continues) {
    const std::size_t hash = std::hash<std::string>()(row.split + row.id);
    if (seen_.contains(hash)) {
      input_.fail(row.line, "dialogue {} goes on here after other dialogues; sort the rows by dialogue",
                  excerpt(row.id));
    }
    if (seen_.size() < kIdsRemembered) seen_.insert(hash);
    open_ = std::move(row);
  } else {
    std::ranges::move(row.turns, std::back_inserter(open_.turns));
  }
  const double last = positions_.empty() ? 0 : positions_.back();
  positions_.resize(open_.turns.size(), parse_number(columns.cell(cells, Role::position)).value_or(last));
  row = std::move(finished);
  return has_finished;
}

bool DialogueJoiner::finish(Record& record) {
  if (open_.line == 0) return false;
  record = std::exchange(open_, {});
  if (!std::ranges::is_sorted(positions_)) {
    std::vector<std::size_t> order(positions_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t turn) { return std::pair(positions_[turn], turn); });
    std::vector<Turn> turns = std::exchange(record.turns, {});
    for (const std::size_t turn : order) record.turns.push_back(std::move(turns[turn]));
  }
  positions_.clear();
  return true;
}

}  // namespace mien
