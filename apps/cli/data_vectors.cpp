#include <fmt/format.h>

#include <memory>

#include "base/error.h"
#include "base/json_object.h"
#include "base/writing.h"
#include "cli/data.h"
#include "corpus/word_ids.h"
#include "corpus/word_vectors.h"

namespace mien::cli {
namespace {

struct VectorsCommand {
  CorpusInput input;
  GloveOptions glove;
  std::string output = "-";
  std::string from;
  int min_count = 2;
  int seed = 1;
  bool header = false;

  WordVectors make() {
    if (input.paths.empty()) {
      if (from.empty()) throw UsageError("give a corpus to train on, or vectors to read with --from");
      return read_word_vectors(from);
    }
    WordIdCorpus corpus;
    input.read([&](const Record& record) {
      for (const Turn& turn : record.turns) corpus.add(turn.text);
    });
    if (!from.empty()) return read_word_vectors(from, &corpus.vocabulary());
    corpus.keep_frequent_words(min_count);
    glove.seed = seed;
    const Vocabulary& vocabulary = corpus.vocabulary();
    return {vocabulary, glove.dimension, train_glove(corpus.texts(), vocabulary.size(), glove)};
  }

  void run() {
    refuse_misleading_name(output, {".txt", ".vec"});
    std::optional<OutputFile> file;
    if (output != "-") file.emplace(output);
    const WordVectors vectors = make();
    const int words = vectors.vocabulary.size() - Vocabulary::kFirstWord;
    if (words == 0 && !from.empty()) throw Error("{} has no word of the corpus", from);
    if (words == 0) throw Error("no word occurs {} times or more; lower --min-count", min_count);
    write_word_vectors(vectors, file ? file->stream() : std::cout, header);
    if (file) file->commit();
    report_stream(output)
        << (input.json ? JsonObject().add("words", words).add("dimension", vectors.dimension).text()
                       : fmt::format("{} words, {} dimensions", words, vectors.dimension))
        << '\n';
  }
};

}  // namespace

void add_data_vectors(Command data) {
  Command command =
      data.subcommand("vectors", "Train GloVe word vectors, or cut published ones down to a corpus",
                      {"mien data vectors chats.jsonl --dimension 100 --output vectors.txt",
                       "mien data vectors chats.jsonl --from glove.6B.100d.txt --header -o small.vec"});
  const auto state = std::make_shared<VectorsCommand>();
  state->input.add_to(command);
  command.option("-o,--output", state->output, "Where to write a line of each word and its numbers")
      .value_name("FILE");
  command
      .option("--from", state->from,
              "Read these vectors instead of training; with a corpus, keep only its words")
      .value_name("FILE");
  command.flag("--header", state->header, "Start with word2vec's line of count and dimension");
  command.option("--dimension", state->glove.dimension, "Numbers in each vector").range(1, 2048);
  command.option("--window", state->glove.window, "Words on each side that count as near").range(1, 100);
  command.option("--epochs", state->glove.epochs, "Passes over the counts").range(1, 10000);
  command.option("--min-count", state->min_count, "Leave out words that occur less often").range(1, 1e9);
  command.option("--seed", state->seed, "The same seed gives the same vectors");
  command.action([state] { state->run(); });
}

}  // namespace mien::cli
