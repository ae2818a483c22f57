#include "corpus/record_writer.h"

#include <fmt/format.h>

#include <iostream>
#include <utility>

#include "base/error.h"
#include "base/writing.h"
#include "corpus/sheets/row_spool.h"
#include "corpus/sheets/sheet_writer.h"
#include "text/unicode.h"

namespace mien {

namespace {

void add_if_set(JsonObject& json, std::string_view key, const std::string& value) {
  if (!value.empty()) json.add(key, value);
}

void add_other(JsonObject& json, const std::string& name, const OtherField& field) {
  field.is_json ? json.add_json(name, field.value) : json.add(name, field.value);
}

// The names of a dialogue's other fields. They may share a row or an object with those of its turns.
std::vector<std::string> names_of_others(const Record& record) {
  if (record.others.empty()) return {};
  std::unordered_set<std::string> taken;
  for (const Turn& turn : record.turns) {
    for (const OtherField& field : turn.others) taken.insert(field.name);
  }
  std::vector<std::string> names;
  for (const OtherField& field : record.others) {
    std::string& name = names.emplace_back(field.name);
    while (!taken.insert(name).second) name.insert(0, "dialogue_");
  }
  return names;
}

void add_turn(JsonObject& json, const Turn& turn, bool multi_label) {
  json.add("text", turn.text);
  if (turn.labels.size() == 1 && !multi_label) {
    json.add("label", turn.labels[0]);
    if (!turn.intensities.empty()) json.add("intensity", turn.intensities[0]);
  } else if (!turn.labels.empty()) {
    json.add("labels", turn.labels);
    if (!turn.intensities.empty()) json.add("intensities", turn.intensities);
  }
  add_if_set(json, "speaker", turn.speaker);
  add_if_set(json, "act", turn.act);
  for (const OtherField& field : turn.others) add_other(json, field.name, field);
}

JsonObject as_json(const Record& record) {
  JsonObject json;
  add_if_set(json, "id", record.id);
  if (record.turns.size() == 1) {
    add_turn(json, record.turns[0], record.multi_label);
  } else {
    std::vector<JsonObject> turns;
    turns.reserve(record.turns.size());
    for (const Turn& turn : record.turns) add_turn(turns.emplace_back(), turn, record.multi_label);
    json.add("turns", turns);
  }
  add_if_set(json, "topic", record.topic);
  add_if_set(json, "split", record.split);
  const std::vector<std::string> names = names_of_others(record);
  for (std::size_t field = 0; field < names.size(); ++field)
    add_other(json, names[field], record.others[field]);
  return json;
}

}  // namespace

RowOutput::RowOutput(const Path& path) : name_(path == "-" ? "standard output" : path.string()) {
  if (path == "-") return;
  check_name(path);
  file_.emplace(path);
  const std::string extension = folded(path.extension().string());
  if (extension == ".xlsx") {
    table_ = write_workbook(*file_, false);
  } else if (extension == ".csv" || extension == ".tsv") {
    table_ = write_delimited(stream(), extension == ".csv" ? ',' : '\t', extension == ".csv");
  }
}

RowOutput::RowOutput(const Path& path, std::vector<std::string> columns) : RowOutput(path) {
  if (table_) write_cells(std::move(columns));
}

RowOutput::~RowOutput() = default;

void RowOutput::check_name(const Path& path) {
  refuse_misleading_name(path, {".csv", ".tsv", ".xlsx", ".jsonl", ".json"});
}

std::ostream& RowOutput::stream() { return file_ ? file_->stream() : std::cout; }

void RowOutput::write_cells(std::vector<std::string> cells) {
  table_->write({.cells = std::move(cells)});
  require_written(stream(), name_);
}

void RowOutput::write_line(const JsonObject& object) {
  require_written(stream() << object.text() << '\n', name_);
}

void RowOutput::finish() {
  if (table_) std::exchange(table_, nullptr)->finish();
  require_written(stream().flush(), name_);
}

void RowOutput::commit() {
  finish();
  if (file_) file_->commit();
}

RecordWriter::RecordWriter(const Path& path)
    : output_(path),
      rows_(output_.is_table() ? std::make_unique<RowSpool>() : nullptr),
      header_{"dialogue_id", "text", "label", "intensity", "speaker", "act", "topic", "split"} {}

RecordWriter::~RecordWriter() = default;

void RecordWriter::write(const Record& record) {
  rows_ ? hold_rows(record) : output_.write_line(as_json(record));
}

void RecordWriter::hold_rows(const Record& record) {
  const std::size_t number = used_ids_.size() + 1;
  std::string id = record.id.empty() ? std::to_string(number) : record.id;
  while (!used_ids_.insert(std::hash<std::string>()(id)).second) id += fmt::format("#{}", number);
  for (const Turn& turn : record.turns) {
    std::vector<std::string> cells{id,
                                   turn.text,
                                   fmt::format("{}", fmt::join(turn.labels, ", ")),
                                   fmt::format("{}", fmt::join(turn.intensities, ", ")),
                                   turn.speaker,
                                   turn.act,
                                   record.topic,
                                   record.split};
    for (const OtherField& field : turn.others) place(field.name, field, cells);
    if (&turn == record.turns.data()) {
      const std::vector<std::string> names = names_of_others(record);
      for (std::size_t field = 0; field < names.size(); ++field)
        place(names[field], record.others[field], cells);
    }
    rows_->add(cells);
  }
}

void RecordWriter::place(const std::string& name, const OtherField& field, std::vector<std::string>& cells) {
  const auto [entry, is_new] = other_columns_.try_emplace(name, header_.size());
  if (is_new) header_.push_back(name);
  if (header_.size() > kMaxColumns) {
    throw Error("a table holds at most {} columns; write a .jsonl file instead", kMaxColumns);
  }
  cells.resize(std::max(cells.size(), entry->second + 1));
  if (!field.is_json || field.value != "null") cells[entry->second] = field.value;
}

void RecordWriter::finish() {
  if (const std::unique_ptr<RowSpool> rows = std::move(rows_)) {
    output_.write_cells(header_);
    rows->replay([&](std::vector<std::string> cells) {
      cells.resize(header_.size());
      output_.write_cells(std::move(cells));
    });
  }
  output_.finish();
}

void RecordWriter::commit() {
  finish();
  output_.commit();
}

}  // namespace mien
