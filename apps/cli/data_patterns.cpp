#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>

#include "base/error.h"
#include "base/json_object.h"
#include "base/writing.h"
#include "cli/data.h"
#include "eval/plots.h"
#include "eval/text_table.h"
#include "text/unicode.h"

namespace mien::cli {
namespace {

struct PatternsCommand {
  CorpusInput input;
  LabelNumbers numbers;
  std::string svg;
  bool percent = false;

  // [heard, reply], over adjacent labelled turns of different speakers. A turn counts as its first label.
  HeatMap count() {
    std::map<std::pair<int, int>, std::size_t> counts;
    input.read([&](const Record& record) {
      for (std::size_t turn = 1; turn < record.turns.size(); ++turn) {
        const Turn& heard = record.turns[turn - 1];
        const Turn& reply = record.turns[turn];
        const bool same_speaker = !reply.speaker.empty() && folded(reply.speaker) == folded(heard.speaker);
        if (same_speaker || heard.labels.empty() || reply.labels.empty()) continue;
        ++counts[{numbers.number_of(heard.labels[0]), numbers.number_of(reply.labels[0])}];
      }
    });
    if (counts.empty()) {
      throw Error(
          "no labelled turn answers another: this needs dialogues, and `mien data label` adds emotions");
    }
    const LabelSet labels = numbers.labels();
    std::vector<int> order(labels.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int label) { return labels[label]; });
    HeatMap map{.title = "Emotion interaction patterns",
                .row_title = "Turn",
                .column_title = "Reply",
                .shade_by_row = true};
    for (const int heard : order) {
      map.rows.push_back(labels[heard]);
      for (const int reply : order) map.values.push_back(counts[{heard, reply}]);
    }
    map.columns = map.rows;
    return map;
  }

  void run() {
    refuse_misleading_name(svg, {".svg"});
    HeatMap map = count();
    map.decimals = percent ? 1 : 0;
    TableRows table = {{"turn \\ reply"}};
    table[0].insert(table[0].end(), map.columns.begin(), map.columns.end());
    table[0].emplace_back("pairs");
    std::string json;
    for (std::size_t row = 0; row < map.rows.size(); ++row) {
      const std::span<double> values =
          std::span(map.values).subspan(row * map.columns.size(), map.columns.size());
      const double total = std::accumulate(values.begin(), values.end(), 0.0);
      JsonObject replies;
      table.push_back({map.rows[row]});
      for (std::size_t column = 0; column < values.size(); ++column) {
        if (percent && total > 0) values[column] *= 100 / total;
        replies.add(map.columns[column], values[column]);
        table.back().push_back(fmt::format("{:.{}f}", values[column], map.decimals));
      }
      table.back().push_back(fmt::format("{}", total));
      json += JsonObject().add("emotion", map.rows[row]).add("pairs", total).add("replies", replies).text() +
              '\n';
    }
    if (!svg.empty()) write_file(svg, draw_heat_map(map));
    std::cout << (input.json ? json : format_table(table));
  }
};

}  // namespace

void add_data_patterns(Command data) {
  Command command = data.subcommand("patterns", "Count which emotion answers which in a corpus of dialogues",
                                    {"mien data patterns dailydialog/ --percent --svg patterns.svg"});
  const auto state = std::make_shared<PatternsCommand>();
  state->input.add_to(command).required();
  state->numbers.add_to(command);
  command.option("--svg", state->svg, "Draw the table as a heat map").value_name("FILE");
  command.flag("--percent", state->percent, "Give each row's percentages in place of counts");
  command.action([state] { state->run(); });
}

}  // namespace mien::cli
