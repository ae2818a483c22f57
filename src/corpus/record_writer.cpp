#include "corpus/record_writer.h"

#include <fmt/format.h>

#include <iostream>

#include "corpus/sheets/sheet_writer.h"
#include "text/unicode.h"

namespace mien {
namespace {

void add_if_set(JsonObject& json, std::string_view key, const std::string& value) {
  if (!value.empty()) json.add(key, value);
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
  return json;
}

}  // namespace

RowOutput::RowOutput(const Path& path, std::vector<std::string> columns) {
  if (path == "-") return;
  file_.emplace(path);
  const std::string extension = folded(path.extension().string());
  if (extension == ".xlsx") {
    table_ = write_workbook(*file_, false);
  } else if (extension == ".csv" || extension == ".tsv") {
    table_ = write_delimited(stream(), extension == ".csv" ? ',' : '\t', extension == ".csv");
  }
  if (table_) write_cells(std::move(columns));
}

RowOutput::~RowOutput() = default;

std::ostream& RowOutput::stream() { return file_ ? file_->stream() : std::cout; }

void RowOutput::write_cells(std::vector<std::string> cells) { table_->write({.cells = std::move(cells)}); }

void RowOutput::write_line(const JsonObject& object) { stream() << object.text() << '\n'; }

void RowOutput::commit() {
  if (table_) table_->finish();
  if (file_) file_->commit();
}

RecordWriter::RecordWriter(const Path& path)
    : output_(path, {"dialogue_id", "text", "label", "intensity", "speaker", "act", "topic", "split"}) {}

void RecordWriter::write(const Record& record) {
  output_.is_table() ? write_rows(record) : output_.write_line(as_json(record));
}

void RecordWriter::write_rows(const Record& record) {
  const std::size_t number = used_ids_.size() + 1;
  std::string id = record.id.empty() ? std::to_string(number) : record.id;
  while (!used_ids_.insert(std::hash<std::string>()(id)).second) id += fmt::format("#{}", number);
  for (const Turn& turn : record.turns) {
    output_.write_cells({id, turn.text, fmt::format("{}", fmt::join(turn.labels, ", ")),
                         fmt::format("{}", fmt::join(turn.intensities, ", ")), turn.speaker, turn.act,
                         record.topic, record.split});
  }
}

}  // namespace mien
