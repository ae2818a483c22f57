#include <fmt/format.h>

#include <memory>

#include "base/json_object.h"
#include "base/parallel.h"
#include "cli/data.h"
#include "corpus/record_writer.h"
#include "corpus/sentence_type.h"
#include "engine/classifier.h"
#include "eval/text_table.h"

namespace mien::cli {
namespace {

struct Tally {
  std::size_t added = 0;
  std::size_t kept = 0;  // the corpus's own
};

// What one thread labels with, and what it has done.
struct Labeller {
  std::optional<Classifier> classifier;
  std::optional<SentenceTyper> typer;
  bool overwrite = false;
  Tally emotions, types;
  std::size_t unsupported = 0;

  void label(Turn& turn) {
    if (typer) {
      const bool adds = overwrite || turn.act.empty();
      if (adds) turn.act = typer->type_of(turn.text);
      ++(adds ? types.added : types.kept);
    }
    if (!classifier) return;
    if (!overwrite && !turn.labels.empty()) {
      ++emotions.kept;
      return;
    }
    const Classification& result = classifier->classify(turn.text);
    turn.labels.clear();
    turn.intensities.clear();
    if (result.supported) turn.labels.push_back(classifier->labels()[result.label]);
    ++(result.supported ? emotions.added : unsupported);
  }
};

std::size_t size_of(const std::vector<OtherField>& fields) {
  std::size_t bytes = 0;
  for (const OtherField& field : fields) bytes += sizeof(field) + field.name.size() + field.value.size();
  return bytes;
}

struct LabelCommand {
  CorpusInput input;
  ClassifierOptions classifier;
  std::string output = "-";
  std::string only;
  bool overwrite = false;

  void report(const std::vector<Labeller>& labellers) const {
    std::vector<std::pair<std::string, std::size_t>> counts = {{"emotions_added", 0},
                                                               {"emotions_kept", 0},
                                                               {"unsupported_language", 0},
                                                               {"types_added", 0},
                                                               {"types_kept", 0}};
    std::size_t kept = 0;
    for (const Labeller& one : labellers) {
      auto total = counts.begin();
      for (const std::size_t count :
           {one.emotions.added, one.emotions.kept, one.unsupported, one.types.added, one.types.kept}) {
        (total++)->second += count;
      }
      kept += one.emotions.kept + one.types.kept;
    }
    TableRows rows;
    for (const auto& [name, count] : counts) rows.push_back({heading(name), std::to_string(count)});
    report_stream(output) << (input.json ? JsonObject(counts).text() + '\n' : format_table(rows));
    if (kept > 0 && !input.json)
      std::cerr << "mien: the corpus's own labels were kept; --overwrite replaces them\n";
  }

  void run() {
    constexpr std::size_t kBatchRecords = 4096;
    constexpr std::size_t kBatchBytes = 4 << 20;
    std::vector<Labeller> labellers(core_count());
    for (Labeller& labeller : labellers) {
      if (only != "types") labeller.classifier.emplace(classifier);
      if (only != "emotions") labeller.typer.emplace();
      labeller.overwrite = overwrite;
    }
    input.options.keep_others = true;
    RecordWriter writer(output);
    std::vector<Record> batch;
    std::size_t bytes = 0;
    const auto flush = [&] {
      parallel_for(batch.size(), [&](std::size_t record, int worker) {
        for (Turn& turn : batch[record].turns) labellers[worker].label(turn);
      });
      for (const Record& record : batch) writer.write(record);
      batch.clear();
      bytes = 0;
    };
    input.read([&](Record& record) {
      for (const Turn& turn : record.turns) bytes += turn.text.size() + size_of(turn.others);
      bytes += size_of(record.others);
      if (overwrite && only != "types") record.multi_label = false;
      batch.push_back(std::move(record));
      if (batch.size() == kBatchRecords || bytes >= kBatchBytes) flush();
    });
    flush();
    writer.commit();
    report(labellers);
  }
};

}  // namespace

void add_data_label(Command data) {
  Command command = data.subcommand("label", "Give each turn an emotion and a sentence type",
                                    {"mien data label chats.jsonl --labels ekman --output labelled.jsonl",
                                     "mien data label dailydialog/ --only types --overwrite -o typed.csv"});
  const auto state = std::make_shared<LabelCommand>();
  state->input.add_to(command).required();
  command.option("-o,--output", state->output, kRecordOutputHelp).value_name("FILE");
  command.option("--model", state->classifier.model, "A shipped classifier's name, or a file")
      .value_name("MODEL");
  command
      .option("--labels", state->classifier.labels,
              "The label set to answer in: ekman, desg, ren, ..., or a TOML file")
      .value_name("SET");
  command.option("--only", state->only, "Add only one of the two").choices({"emotions", "types"});
  command.flag("--overwrite", state->overwrite, "Also replace the labels and acts that the corpus has");
  command.action([state] { state->run(); });
}

}  // namespace mien::cli
