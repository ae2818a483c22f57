// JSON and JSON Lines. An object's keys mean what a table's columns do; a list of turns is a dialogue.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "corpus/formats/format.h"
#include "corpus/input/json_values.h"
#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::size_t kLayoutsRemembered = 256;

// ECM writes a turn as [text, label, another classifier's label].
bool is_ecm_turn(const Json& value) {
  return value.is_array() && value.size() > 1 && value[0].is_string() && value[1].is_number_integer();
}

bool is_chat_part(const Json& value) {
  return value.is_object() && value.contains("type") && !value.contains("speaker");
}

// What one set of keys means.
struct Layout {
  std::unique_ptr<Columns> columns;  // null for an object that lacks the keys which the options name
  std::string turns_key;
  std::string label_key;
  Columns::Others others;
  Columns::Others others_of_turn;
};

OtherField other_field(std::string name, const Json& value) {
  return {std::move(name), value.is_string() ? value.get<std::string>() : value.dump(), !value.is_string()};
}

class JsonReader : public BatchReader {
 public:
  JsonReader(Input& input, bool one_a_line) : input_(input), stream_(input, one_a_line), joiner_(input) {}

 private:
  bool read_more() override {
    if (!stream_.next(piece_)) {
      if (Record last; joiner_.finish(last)) add(std::move(last));
      return false;
    }
    const Json value = parse_piece(piece_, input_);
    // Beside the records, an outer object may have fields such as "version".
    const bool field = !piece_.key.empty() && piece_.key.find_first_of("0123456789") == std::string::npos;
    if (field && value.is_primitive()) {
      input_.skip(piece_.line, "JSON field outside the records");
    } else if (!collect(value, piece_.key)) {
      if (field || value.empty()) {
        input_.skip(piece_.line, field ? "JSON field outside the records" : "row without text");
      } else {
        refuse(value);
      }
    }
    return true;
  }

  [[noreturn]] void refuse(const Json& value) const {
    if (value.is_object()) Columns(keys_of(value), input_, piece_.line).require_text();
    input_.fail(piece_.line, "expected a text, an object or a list of turns, but found {}",
                excerpt(value.dump()));
  }

  // The emotions of {"emotions": {"joy": 0.8}} count as keys of the object itself.
  template <class Visit>
  static void visit_fields(const Json& object, const Visit& visit) {
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
      if (value.is_object() && rank_as(Role::label, name_key(key)) == 1) {
        for (const auto& [emotion, intensity] : value.template get_ref<const Json::object_t&>())
          visit(emotion, intensity);
      } else {
        visit(key, value);
      }
    }
  }

  static std::vector<std::string> keys_of(const Json& object) {
    std::vector<std::string> keys;
    visit_fields(object, [&](const std::string& key, const Json&) { keys.push_back(key); });
    return keys;
  }

  static bool lists_turns(const std::string& key, const Json& value) {
    if (!value.is_array()) return false;
    if (key == "content") return !value.empty() && value[0].is_object() && !is_chat_part(value[0]);
    return rank_as(Role::turns, name_key(key)) > 0;
  }

  std::shared_ptr<const Layout> layout_of(const Json& object) {
    signature_.clear();
    visit_fields(object, [&](const std::string& key, const Json& value) {
      signature_.append(key) += value.is_array() ? '\1' : '\0';
    });
    if (const auto known = layouts_.find(signature_); known != layouts_.end()) return known->second;
    if (layouts_.size() == kLayoutsRemembered) layouts_.clear();

    auto layout = std::make_shared<Layout>();
    std::vector<std::string> keys = keys_of(object);
    visit_fields(object, [&](const std::string& key, const Json& value) {
      if (layout->turns_key.empty() && lists_turns(key, value)) layout->turns_key = key;
      if (value.is_array() && rank_as(Role::label, name_key(key)) == 1) layout->label_key = key;
    });
    const std::vector<std::string_view> views(keys.begin(), keys.end());
    if (layout->turns_key.empty() && names_text_column(views, input_.options())) {
      layout->columns = std::make_unique<Columns>(std::move(keys), input_, piece_.line);
      layout->others = layout->columns->others();
      layout->others_of_turn = layout->columns->others(true);
    }
    return layouts_[signature_] = layout;
  }

  // The columns of an object that is a row, whose values are then in cells_; otherwise null.
  const Columns* load_row(const Json& object, const Layout& layout) {
    if (!layout.columns || !layout.columns->has_text()) return nullptr;
    const Columns& columns = *layout.columns;
    const int text = columns[columns[Role::response] >= 0 ? Role::response : Role::text];
    int count = 0;
    values_.clear();
    visit_fields(object, [&](const std::string& key, const Json& value) {
      const bool parts = value.is_array() && (value.empty() || is_chat_part(value[0]));
      if (count == text && value.is_structured() && !parts) {
        input_.fail(piece_.line,
                    "{} holds a list or object where a text belongs; write one object for each text",
                    excerpt(key));
      }
      if (count == std::ssize(cells_)) cells_.emplace_back();
      values_.push_back(&value);
      cells_[count].clear();
      append_cell(value, cells_[count++]);
    });
    return &columns;
  }

  void read_row(const Columns& columns, const Columns::Others& others, Record& record) const {
    columns.read(cells_, piece_.line, record);
    for (const auto& [column, name] : others)
      columns.place_of_others(record).push_back(other_field(name, *values_[column]));
  }

  Record start_record(const std::string& id) const {
    return {.id = id, .split = piece_.split, .line = piece_.line};
  }

  // Finds the records in a value. False when there is none.
  bool collect(const Json& value, const std::string& id) {
    Record record = start_record(id);
    if (value.is_object()) {
      const std::shared_ptr<const Layout> layout = layout_of(value);
      if (!layout->turns_key.empty()) return collect_dialogue(value, *layout, std::move(record));
      if (const Columns* columns = load_row(value, *layout)) {
        read_row(*columns, layout->others, record);
        record.multi_label |= !layout->label_key.empty() && value[layout->label_key].size() != 1;
        if (joiner_.add(*columns, cells_, record)) add(std::move(record));
        return true;
      }
    } else if (value.is_array() && value.size() == 2 && is_ecm_turn(value[0]) && value[1].is_array() &&
               !is_ecm_turn(value[1])) {
      for (const Json& response : value[1]) {
        if (!collect(Json::array({value[0], response}), id)) refuse(response);
      }
      return true;
    } else if (value.is_string() || is_ecm_turn(value) ? add_turn(value, record) : add_turns(value, record)) {
      add(std::move(record));
      return true;
    }
    return value.is_structured() && collect_inside(value);
  }

  // Looks deeper, as from episodes to their scenes. Lists of plain values are fields, not dialogues.
  bool collect_inside(const Json& value) {
    bool found = false;
    for (const Json& inner : value) {
      const bool nested =
          inner.is_object() || (inner.is_array() && !inner.empty() && inner[0].is_structured());
      if (nested || (value.is_array() && inner.is_array())) found |= collect(inner, "");
    }
    return found;
  }

  bool collect_dialogue(const Json& object, const Layout& layout, Record record) {
    const Json& turns = object[layout.turns_key];
    for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
      if (name == layout.turns_key || name == layout.label_key) continue;
      const std::string key = value.is_structured() ? "" : name_key(name);
      std::string cell;
      if (!key.empty()) append_cell(value, cell);
      if (rank_as(Role::id, key) == 1 || rank_as(Role::dialogue, key)) {
        record.id = cell;
      } else if (rank_as(Role::topic, key)) {
        record.topic = cell;
      } else if (rank_as(Role::split, key)) {
        record.split = split_named(cell);
      } else if (input_.options().keep_others) {
        record.others.push_back(other_field(name_of_other(name), value));
      }
    }
    if (!turns.empty() && !add_turns(turns, record)) {
      if (!collect_inside(turns)) refuse(turns[0]);
      return true;
    }
    if (!layout.label_key.empty()) {
      const Json& labels = object[layout.label_key];
      if (labels.size() != record.turns.size()) {
        input_.fail(piece_.line, "there are {} turns but {} labels", record.turns.size(), labels.size());
      }
      for (std::size_t turn = 0; turn < labels.size(); ++turn) {
        std::string cell;
        append_cell(labels[turn], cell);
        record.turns[turn].labels = parse_labels(cell);
      }
    }
    add(std::move(record));
    return true;
  }

  // False when the value is not a list of turns.
  bool add_turns(const Json& list, Record& record) {
    if (!list.is_array() || list.empty() || !add_turn(list[0], record)) return false;
    for (auto turn = list.begin() + 1; turn != list.end(); ++turn) {
      if (!add_turn(*turn, record)) refuse(*turn);
    }
    return true;
  }

  bool add_turn(const Json& value, Record& record) {
    if (value.is_string() || is_ecm_turn(value)) {
      const Json& text = value.is_string() ? value : value[0];
      Turn& turn =
          record.turns.emplace_back(Turn{.text = std::string(trimmed(text.get_ref<const std::string&>()))});
      if (value.is_array()) {
        append_cell(value[1], turn.labels.emplace_back());
        if (input_.options().label_names.empty()) ecm_labels_.apply(turn.labels.back(), input_, piece_.line);
      }
      return true;
    }
    if (!value.is_object()) return false;
    const std::shared_ptr<const Layout> layout = layout_of(value);
    const Columns* columns = load_row(value, *layout);
    if (!columns) return false;
    const std::string_view speaker = columns->cell(cells_, Role::speaker);
    // CaSiNo logs commands such as Submit-Deal among the turns, and names the speaker in "id".
    const auto task = value.find("task_data");
    if (speaker == "system" || speaker == "developer" || speaker == "tool" ||
        (task != value.end() && !task->empty())) {
      input_.skip(piece_.line, "system message, tool result or command");
      return true;
    }
    Record row;
    read_row(*columns, layout->others_of_turn, row);
    if (task != value.end()) row.turns.back().speaker = row.id;
    record.multi_label |= row.multi_label;
    std::ranges::move(row.turns, std::back_inserter(record.turns));
    return true;
  }

  Input& input_;
  JsonStream stream_;
  JsonPiece piece_;
  DialogueJoiner joiner_;
  std::unordered_map<std::string, std::shared_ptr<const Layout>> layouts_;
  std::string signature_;
  std::vector<std::string> cells_;
  std::vector<const Json*> values_;  // of the cells
  LabelNames ecm_labels_{kEcmLabels};
};

template <bool kOneALine>
std::unique_ptr<Reader> open(Input& input) {
  return std::make_unique<JsonReader>(input, kOneALine);
}

}  // namespace

extern const Format kJson{"json", is_json, open<false>};
extern const Format kJsonLines{"jsonl", is_json_lines, open<true>};

}  // namespace mien
