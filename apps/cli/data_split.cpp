#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/json_object.h"
#include "cli/data.h"
#include "corpus/record_writer.h"
#include "corpus/splits.h"
#include "eval/text_table.h"

namespace mien::cli {
namespace {

struct PartReport {
  std::size_t records = 0;
  std::size_t turns = 0;
  OverlapCounts leaks;
};

// Reads the corpus three times (to deal, to index the held-out parts, to write), so as to hold only keys.
struct SplitCommand {
  CorpusInput input;
  std::string folder;
  std::string extension = "jsonl";
  std::optional<std::string> ratios;
  int seed = 1;
  bool keep_splits = false;
  bool keep_leaks = false;
  bool each_label = false;

  std::vector<Part> parts;  // of each record

  Path path_of(int part) const { return Path(folder) / fmt::format("{}.{}", kPartNames[part], extension); }

  void deal() {
    const SplitRatios sizes = parse_ratios(ratios.value_or("8:1:1"));
    SplitPlanner planner(seed);
    bool has_splits = false;
    input.allow_rereading();
    input.read([&](const Record& record) {
      planner.add(record);
      has_splits = has_splits || !record.split.empty();
    });
    parts = std::move(planner).deal(sizes);
    if (has_splits && !ratios && input.options.split.empty()) {
      std::cerr << "mien: the corpus's own splits were dealt anew; --keep-splits keeps them\n";
    }
  }

  void follow_own_splits() {
    if (ratios) throw UsageError("--ratios and --keep-splits exclude each other");
    std::size_t without = 0;
    input.split_from_names = true;
    input.allow_rereading();
    input.read([&](const Record& record) {
      without += record.split.empty();
      parts.push_back(record.split.empty() ? kTrain
                                           : static_cast<Part>(std::ranges::find(kPartNames, record.split) -
                                                               kPartNames.begin()));
    });
    if (without == parts.size()) throw Error("the corpus has no splits of its own; leave out --keep-splits");
    if (without > 0)
      std::cerr << fmt::format("mien: {} records that belong to no split go to train\n", without);
  }

  void read_parts(const std::function<void(Record&, Part)>& visit) {
    constexpr const char* kChanged = "the corpus changed while it was being split";
    std::size_t index = 0;
    input.read([&](Record& record) {
      if (index == parts.size()) throw Error(kChanged);
      visit(record, parts[index++]);
    });
    if (index != parts.size()) throw Error(kChanged);
  }

  // For each part, what it must not hold.
  std::array<OverlapIndex, 3> index_later_parts() {
    std::array<OverlapIndex, 3> forbidden;
    if (keep_leaks) return forbidden;
    read_parts([&](const Record& record, Part part) {
      for (int earlier = kTrain; earlier < part; ++earlier) forbidden[earlier].add(record);
    });
    return forbidden;
  }

  void write(const Record& record, RecordWriter& writer, PartReport& report) const {
    const Turn& first = record.turns[0];
    if (each_label && record.turns.size() == 1 && (record.multi_label || first.labels.size() > 1) &&
        !first.labels.empty()) {
      Record copy = record;
      copy.multi_label = false;
      for (std::size_t label = 0; label < first.labels.size(); ++label) {
        copy.turns[0].labels = {first.labels[label]};
        if (!first.intensities.empty()) copy.turns[0].intensities = {first.intensities[label]};
        write(copy, writer, report);
      }
      return;
    }
    writer.write(record);
    ++report.records;
    report.turns += record.turns.size();
  }

  // A part left by an earlier run would be read along with the new ones, and leak into them.
  void refuse_stale_parts() const {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      const auto part = std::ranges::find(kPartNames, entry.path().stem().string()) - kPartNames.begin();
      if (part == std::ssize(kPartNames)) continue;
      for (const std::string& path : input.paths) refuse_to_overwrite(path, entry.path());
      if (entry.path() != path_of(part) || std::ranges::count(parts, part) == 0) {
        throw Error("{} would not belong with the new parts; remove it, or choose another folder",
                    entry.path().string());
      }
    }
  }

  void print(const std::array<PartReport, 3>& reports) const {
    TableRows table = {{"file", "records", "turns", "removed as leaks", "shortened"}};
    for (const Part part : {kTrain, kValidation, kTest}) {
      const auto& [records, turns, leaks] = reports[part];
      if (records + leaks.removed == 0) continue;
      const std::string file = path_of(part).string();
      table.push_back({file});
      for (const std::size_t count : {records, turns, leaks.removed, leaks.shortened})
        table.back().push_back(std::to_string(count));
      if (!input.json) continue;
      JsonObject json;
      json.add("split", kPartNames[part]).add("file", file).add("records", records).add("turns", turns);
      std::cout << json.add("removed", leaks.removed).add("shortened", leaks.shortened).text() << '\n';
    }
    if (!input.json) std::cout << format_table(table);
  }

  void run() {
    input.options.keep_others = true;
    keep_splits ? follow_own_splits() : deal();
    refuse_stale_parts();
    const std::array<OverlapIndex, 3> forbidden = index_later_parts();
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw Error("cannot make the folder {}: {}", folder, error.message());
    std::array<std::optional<RecordWriter>, 3> writers;
    std::array<PartReport, 3> reports;
    read_parts([&](Record& record, Part part) {
      std::optional<RecordWriter>& writer = writers[part];
      if (!writer) writer.emplace(path_of(part));
      const Pruned pruned = forbidden[part].prune(record);
      reports[part].leaks.removed += pruned == Pruned::everything;
      reports[part].leaks.shortened += pruned == Pruned::some_turns;
      record.split = kPartNames[part];
      if (pruned != Pruned::everything) write(record, *writer, reports[part]);
    });
    // All are written before any is put in place: a new part beside an old one would leak into it.
    for (std::optional<RecordWriter>& writer : writers) {
      if (writer) writer->finish();
    }
    for (std::optional<RecordWriter>& writer : writers) {
      if (writer) writer->commit();
    }
    print(reports);
  }
};

}  // namespace

void add_data_split(Command data) {
  Command command =
      data.subcommand("split", "Deal a corpus into train, validation and test files that share no text",
                      {"mien data split feelings.csv --output parts/",
                       "mien data split weibo.xml --ratios 4v1 --each-label -o parts/",
                       "mien data split dailydialog/ --keep-splits -o leak-free/"});
  const auto state = std::make_shared<SplitCommand>();
  state->input.add_to(command).required();
  command.option("-o,--output", state->folder, "The folder for the parts").value_name("FOLDER").required();
  command.option("--to", state->extension, "Their format").choices({"jsonl", "csv", "tsv", "xlsx"});
  command
      .option("--ratios", state->ratios,
              "train:validation:test or train:test, such as 8:1:1 (the default), 9:0.5:0.5, 1v1 or 4v1")
      .value_name("RATIOS");
  command.option("--seed", state->seed, "The same seed gives the same parts");
  command.flag("--keep-splits", state->keep_splits, "Keep the corpus's own splits, and only remove leaks");
  command.flag("--keep-leaks", state->keep_leaks, "Do not remove what recurs in a later part");
  command.flag("--each-label", state->each_label, "Write a text that has several labels once under each");
  command.action([state] { state->run(); });
}

}  // namespace mien::cli
