#include "fuzz/records.h"

#include <algorithm>
#include <cmath>

#include "corpus/cleaning.h"
#include "corpus/input/input.h"
#include "corpus/record_writer.h"
#include "fuzz/harness.h"

namespace mien::fuzz {
namespace {

ReadOptions options_of(std::string_view words) {
  ReadOptions options{.on_skipped = nullptr};
  for (const std::string_view word : split_at(words, " ")) {
    const auto take = [&](std::string_view key, std::string& value) {
      if (word.starts_with(key)) value = word.substr(key.size());
    };
    take("format=", options.format);
    take("column=", options.text_column);
    take("label=", options.label_column);
    take("split=", options.split);
    take("sheet=", options.sheet);
    // These two can name files, so the fuzzer does not spell them.
    for (const char* encoding : {"gb18030", "utf-16", "windows-1252"}) {
      if (word == encoding) options.encoding = encoding;
    }
    if (word == "named") options.label_names = "calm,joy,fear";
    options.texts_only |= word == "texts";
  }
  return options;
}

void check(const Record& record) {
  require(!record.turns.empty(), "a record has a turn");
  require_text(record.id + record.topic + record.split, "a record's id");
  for (const Turn& turn : record.turns) {
    require(!turn.text.empty(), "a turn has text");
    require_text(turn.text + turn.speaker + turn.act, "a turn");
    for (const std::string& label : turn.labels) require_text(label, "a label");
    require(turn.intensities.empty() || turn.intensities.size() == turn.labels.size(),
            "each label has an intensity");
    require(std::ranges::all_of(turn.intensities, [](float value) { return std::isfinite(value); }),
            "an intensity is a number");
  }
}

}  // namespace

void try_corpus(const Path& path, std::string_view options) {
  std::vector<Record> records = read_corpus(path, options_of(options));
  std::ranges::for_each(records, check);

  Cleaner cleaner({.remove_duplicates = true}, {});
  const Path copy = scratch_folder() / (options.ends_with("table") ? "copy.csv" : "copy.jsonl");
  RecordWriter writer(copy);
  for (Record& record : records) {
    if (!cleaner.clean(record)) writer.write(record);
  }
  writer.commit();
}

}  // namespace mien::fuzz
