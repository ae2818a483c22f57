#include <fmt/format.h>

#include <memory>

#include "base/json_object.h"
#include "cli/data.h"
#include "corpus/statistics.h"
#include "eval/text_table.h"

namespace mien::cli {
namespace {

template <class Value>
using Named = std::vector<std::pair<std::string, Value>>;

// The statistics under their names in JSON.
struct Sections {
  explicit Sections(const CorpusStatistics& all)
      : counts{{"records", all.turns_per_record.count()},
               {"dialogues", all.dialogues},
               {"turns", all.turns_per_record.sum()},
               {"pairs", all.turns_per_record.sum() - all.turns_per_record.count()},
               {"tokens", all.tokens_per_turn.sum()},
               {"distinct_tokens", all.distinct_tokens},
               {"duplicate_records", all.duplicates},
               {"unlabelled_turns", all.unlabelled_turns}},
        lengths{{"tokens_per_turn", &all.tokens_per_turn},
                {"tokens_per_record", &all.tokens_per_record},
                {"turns_per_record", &all.turns_per_record}},
        distributions{{"labels", &all.labels}, {"sentence_types", &all.sentence_types},
                      {"acts", &all.acts},     {"languages", &all.languages},
                      {"topics", &all.topics}, {"speakers_per_record", &all.speakers},
                      {"splits", &all.splits}} {}

  Named<std::size_t> counts;
  Named<const Lengths*> lengths;
  Named<const Distribution*> distributions;
};

const Named<double> kQuantiles = {{"min", 0}, {"median", 0.5}, {"p95", 0.95}, {"max", 1}};

void print_json(const Sections& sections) {
  JsonObject json;
  for (const auto& [name, count] : sections.counts) json.add(name, count);
  for (const auto& [name, lengths] : sections.lengths) {
    JsonObject summary;
    summary.add("mean", lengths->mean());
    for (const auto& [quantile, share] : kQuantiles) summary.add(quantile, lengths->quantile(share));
    json.add(name, summary);
  }
  for (const auto& [name, distribution] : sections.distributions)
    json.add(name, JsonObject(most_common(*distribution)));
  std::cout << json.text() << '\n';
}

void print_distribution(const std::string& name, const Distribution& distribution) {
  constexpr std::size_t kMostRows = 40;
  double total = 0;
  for (const auto& entry : distribution) total += entry.second;
  TableRows rows = {{heading(name), "count", "share"}};
  for (const auto& [value, count] : most_common(distribution)) {
    if (rows.size() > kMostRows) break;
    rows.push_back({"  " + value, std::to_string(count), fmt::format("{:.1f}%", 100 * count / total)});
  }
  std::cout << '\n' << format_table(rows);
  if (distribution.size() > kMostRows) {
    std::cout << fmt::format("  and {} more, which --json lists\n", distribution.size() - kMostRows);
  }
}

void print_tables(const Sections& sections) {
  TableRows counts;
  for (const auto& [name, count] : sections.counts) counts.push_back({heading(name), std::to_string(count)});
  TableRows table = {{"lengths", "mean"}};
  for (const auto& quantile : kQuantiles) table[0].push_back(quantile.first);
  for (const auto& [name, lengths] : sections.lengths) {
    table.push_back({"  " + heading(name), fmt::format("{:.1f}", lengths->mean())});
    for (const auto& quantile : kQuantiles)
      table.back().push_back(std::to_string(lengths->quantile(quantile.second)));
  }
  std::cout << format_table(counts) << '\n' << format_table(table);
  for (const auto& [name, distribution] : sections.distributions) {
    if (!distribution->empty()) print_distribution(name, *distribution);
  }
}

}  // namespace

void add_data_stats(Command data) {
  Command command =
      data.subcommand("stats", "Count a corpus's texts, lengths, labels, sentence types and topics",
                      {"mien data stats feelings.csv", "mien data stats dailydialog/ --split test --json"});
  const auto input = std::make_shared<CorpusInput>();
  input->add_to(command).required();
  command.action([input] {
    StatisticsCollector collector;
    input->read([&](const Record& record) { collector.add(record); });
    const CorpusStatistics statistics = std::move(collector).finish();
    (input->json ? print_json : print_tables)(Sections(statistics));
  });
}

}  // namespace mien::cli
