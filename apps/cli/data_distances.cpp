#include <fmt/format.h>

#include <memory>

#include "base/error.h"
#include "base/json_object.h"
#include "base/writing.h"
#include "cli/data.h"
#include "corpus/word_vectors.h"
#include "models/transport.h"
#include "text/words.h"

namespace mien::cli {
namespace {

struct DistancesCommand {
  CorpusInput input;
  std::string seeds_path;
  std::string vectors_path;
  WordVectors vectors;
  WordSplitter splitter;

  // The words of the text that have a vector.
  std::vector<int> words_of(const Turn& turn) {
    std::vector<int> words;
    for (const std::string_view word : splitter.split(turn.text)) {
      const int id = vectors.vocabulary.find(word);
      if (id >= Vocabulary::kFirstWord && is_word(word)) words.push_back(id);
    }
    return words;
  }

  std::vector<std::vector<int>> read_seeds() {
    CorpusInput file;
    file.paths = {seeds_path};
    file.options.encoding = input.options.encoding;
    std::vector<std::vector<int>> seeds;
    file.read([&](const Record& record) {
      for (const Turn& turn : record.turns) {
        if (seeds.emplace_back(words_of(turn)).empty()) throw Error("no word of this seed has a vector");
      }
    });
    return seeds;
  }

  void run() {
    vectors = read_word_vectors(vectors_path);
    const WordMover mover(vectors.values, vectors.dimension, read_seeds());
    input.read([&](const Record& record) {
      for (const Turn& turn : record.turns) {
        const std::vector<int> words = words_of(turn);
        const std::vector<double> distances = words.empty() ? std::vector<double>() : mover.distances(words);
        std::cout << (input.json ? JsonObject().add("text", turn.text).add("distances", distances).text()
                                 : fmt::format("{:.6f}", fmt::join(distances, "\t")))
                  << '\n';
        require_written(std::cout);
      }
    });
  }
};

}  // namespace

void add_data_distances(Command data) {
  Command command =
      data.subcommand("distances", "Print the Word Mover's Distance from each text to each seed text",
                      {"mien data distances texts.txt --seeds seeds.txt --vectors vectors.txt --json"});
  const auto state = std::make_shared<DistancesCommand>();
  state->input.add_to(command).required();
  command.option("--seeds", state->seeds_path, "The seed texts").value_name("PATH").required();
  command.option("--vectors", state->vectors_path, "Word vectors in the text format")
      .value_name("FILE")
      .required();
  command.action([state] { state->run(); });
}

}  // namespace mien::cli
