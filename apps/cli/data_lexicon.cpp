#include <fmt/format.h>

#include <memory>
#include <set>

#include "base/json_object.h"
#include "cli/data.h"
#include "corpus/lexicon.h"
#include "corpus/record_writer.h"
#include "corpus/word_ids.h"

namespace mien::cli {
namespace {

struct LexiconCommand {
  CorpusInput input;
  LabelNumbers numbers;
  std::string output = "-";
  std::string seeds;
  int size = 200;

  static void print(const Lexicon& lexicon, const LabelSet& labels) {
    for (int label = 0; label < labels.size(); ++label) {
      if (label == labels.neutral()) continue;
      std::cout << labels[label] << ':';
      for (const LexiconWord& entry : lexicon[label]) std::cout << ' ' << entry.word;
      std::cout << '\n';
    }
  }

  void write(const Lexicon& lexicon, const LabelSet& labels) const {
    RowOutput rows(output, {"label", "word", "score"});
    for (int label = 0; label < labels.size(); ++label) {
      for (const auto& [word, score] : lexicon[label]) {
        if (rows.is_table()) {
          rows.write_cells({labels[label], word, fmt::format("{:.2f}", score)});
        } else {
          rows.write_line(JsonObject().add("label", labels[label]).add("word", word).add("score", score));
        }
      }
    }
    rows.commit();
  }

  void run() {
    WordIdCorpus corpus;
    std::vector<std::pair<std::size_t, int>> examples;  // text and label; a text counts once under each label
    std::size_t text = 0;
    input.read([&](const Record& record) {
      for (const Turn& turn : record.turns) {
        corpus.add(turn.text);
        std::set<int> labels;
        for (const std::string& label : turn.labels) labels.insert(numbers.number_of(label));
        if (labels.empty()) labels.insert(-1);
        for (const int label : labels) examples.emplace_back(text, label);
        ++text;
      }
    });
    corpus.keep_frequent_words(1);
    const std::vector<std::span<const int>> texts = corpus.texts();
    std::vector<LexiconSample> samples;
    samples.reserve(examples.size());
    for (const auto& [index, label] : examples) samples.push_back({texts[index], label});
    const LabelSet labels = numbers.labels().size() > 0 ? numbers.labels() : LabelSet::load("ekman");
    const Lexicon lexicon = grow_lexicon(samples, corpus.vocabulary(), labels, size, seeds);
    output == "-" && !input.json ? print(lexicon, labels) : write(lexicon, labels);
  }
};

}  // namespace

void add_data_lexicon(Command data) {
  Command command =
      data.subcommand("lexicon", "Grow a list of words for each emotion, from seeds and a corpus",
                      {"mien data lexicon feelings.csv --size 50",
                       "mien data lexicon labelled.csv unlabelled.txt --labels desg -o lexicon.csv"});
  const auto state = std::make_shared<LexiconCommand>();
  state->input.add_to(command).required();
  state->numbers.add_to(command);
  command.option("-o,--output", state->output, kRecordOutputHelp).value_name("FILE");
  command.option("--size", state->size, "The most words for each label").range(1, 1e6);
  command
      .option("--seeds", state->seeds,
              "Seed words in place of the built-in ones, as lines of: joy = [\"glad\", \"yay\"]")
      .value_name("FILE");
  command.action([state] { state->run(); });
}

}  // namespace mien::cli
