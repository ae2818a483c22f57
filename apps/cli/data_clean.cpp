#include <fmt/format.h>

#include <memory>

#include "base/error.h"
#include "base/json_object.h"
#include "cli/data.h"
#include "corpus/cleaning.h"
#include "corpus/record_writer.h"
#include "corpus/statistics.h"
#include "eval/text_table.h"

namespace mien::cli {
namespace {

std::string as_json(const CleaningReport& report) {
  JsonObject removed;
  for (std::size_t rule = 0; rule < report.removed.size(); ++rule)
    removed.add(kCleaningRuleNames[rule], report.removed[rule]);
  return JsonObject()
             .add("read", report.read)
             .add("kept", report.kept)
             .add("removed", removed)
             .add("profanities", JsonObject(most_common(report.profanities)))
             .add("symbols", report.symbols)
             .add("turns_with_symbols", report.turns_with_symbols)
             .text() +
         '\n';
}

std::string as_table(const CleaningReport& report) {
  constexpr std::size_t kProfanitiesShown = 5;  // enough to notice an entry that catches innocent text
  TableRows rows = {{"records read", std::to_string(report.read)}};
  for (std::size_t rule = 0; rule < report.removed.size(); ++rule) {
    rows.push_back(
        {fmt::format("  removed: {}", kCleaningRuleNames[rule]), std::to_string(report.removed[rule])});
    if (static_cast<CleaningRule>(rule) != CleaningRule::profanity) continue;
    auto entries = most_common(report.profanities);
    entries.resize(std::min(entries.size(), kProfanitiesShown));
    for (const auto& [entry, count] : entries) rows.push_back({"    " + entry, std::to_string(count)});
  }
  rows.push_back({"records kept", std::to_string(report.kept)});
  rows.push_back({"  symbols taken out", std::to_string(report.symbols)});
  rows.push_back({"  turns that had them", std::to_string(report.turns_with_symbols)});
  return format_table(rows);
}

struct CleanCommand {
  CorpusInput input;
  CleaningOptions options;
  std::string output = "-";
  std::string removed_output;
  std::vector<std::string> lists;
  bool keep_profanity = false;
  bool keep_symbols = false;

  ProfanityFilter profanity() const {
    if (keep_profanity && !lists.empty())
      throw UsageError("--profanity and --keep-profanity exclude each other");
    if (!keep_profanity && lists.empty()) return ProfanityFilter::built_in();
    ProfanityFilter filter;
    for (const std::string& list : lists) filter.add_list(list);
    return filter;
  }

  void run() {
    options.remove_symbols = !keep_symbols;
    Cleaner cleaner(options, profanity());
    if (output == "-" && removed_output == "-") throw UsageError("with --removed -, give --output a file");
    input.options.keep_others = true;
    RecordWriter kept(output);
    std::optional<RecordWriter> removed;
    if (!removed_output.empty()) removed.emplace(removed_output);
    input.read([&](Record& record) {
      if (!cleaner.clean(record)) {
        kept.write(record);
      } else if (removed) {
        removed->write(record);
      }
    });
    if (removed) removed->finish();
    kept.commit();
    if (removed) removed->commit();
    report_stream(removed_output == "-" ? removed_output : output)
        << (input.json ? as_json : as_table)(cleaner.report());
  }
};

}  // namespace

void add_data_clean(Command data) {
  Command command =
      data.subcommand("clean", "Remove long, profane and many-speaker dialogues, and stray symbols",
                      {"mien data clean dialogues/ --output clean.jsonl",
                       "mien data clean chats.csv --profanity my-list.txt --max-tokens 60 -o clean.csv "
                       "--removed removed.csv"});
  const auto state = std::make_shared<CleanCommand>();
  state->input.add_to(command).required();
  command.option("-o,--output", state->output, kRecordOutputHelp).value_name("FILE");
  command.option("--removed", state->removed_output, "Write the removed records here").value_name("FILE");
  command
      .option("--max-tokens", state->options.max_tokens,
              "The longest turn, in words, marks and Chinese characters; 0 for any")
      .range(0, 1e9);
  command.option("--max-speakers", state->options.max_speakers, "The most speakers in a dialogue; 0 for any")
      .range(0, 1e9);
  command
      .option("--profanity", state->lists,
              "A list of words and phrases, one a line, in place of the built-in one; repeatable")
      .value_name("FILE");
  command.flag("--keep-profanity", state->keep_profanity, "Use no profanity list");
  command.flag("--keep-symbols", state->keep_symbols, "Leave symbols and emoji in the text");
  command.flag("--unique", state->options.remove_duplicates, "Also remove repeats of an earlier record");
  command.action([state] { state->run(); });
}

}  // namespace mien::cli
