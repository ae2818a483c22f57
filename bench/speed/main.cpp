// The timed half of bench/run.py. Each command prints one JSON object.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "cli/command.h"
#include "fasttext_peer.h"
#include "job.h"
#include "models/model_file.h"
#include "nn/cpu/kernels.h"

namespace mien::bench {

Texts read_texts(const std::string& path, int limit, const std::string& split) {
  const std::vector<Record> records = read_corpus(path, {.split = split, .on_skipped = {}});
  const std::size_t count = limit > 0 ? std::min<std::size_t>(limit, records.size()) : records.size();
  Texts texts;
  for (std::size_t index = 0; index < count; ++index) {
    const Record& record = records[index * records.size() / count];
    if (!record.turns.empty()) texts.push_back(record.turns.front());
  }
  if (texts.empty()) throw Error("{} has no texts", path);
  return texts;
}

namespace {

JsonObject describe_build(const Job&) {
  return JsonObject().add("vector_paths", nn::vector_paths()).add("fasttext", fasttext_build());
}

JsonObject locate(const std::string& model) {
  return JsonObject().add("path", load_model(model)->path.string());
}

void add_options(cli::Command command, Job& job) {
  command.option("--classifier", job.models.classifier.model, "A shipped classifier, or a file");
  command.option("--model", job.models.model, "A shipped reply model, or a file");
  command.option("--vector-path", job.vector_paths, "One of those that `build` lists; may be repeated");
  command.option("--rounds", job.rounds, "How often each contender is timed").range(1, 1000);
  command.option("--limit", job.limit, "Texts from each split; 0 for all").range(0, 1e9);
  command.option("--working-bytes", job.working_bytes, "How much `limits` reads again and again")
      .range(1, 1e9);
  command.option("--train", job.train, "Labelled texts for fastText to learn from");
  command.option("--validation", job.validation, "Labelled texts to warm up on");
  command.option("--test", job.test, "Labelled texts to time");
  command.option("--dialogues", job.dialogues, "A corpus with validation and test splits");
  command.option("--onnx-library", job.onnx_library, "libonnxruntime.so");
  command.option("--graph", job.graphs, "A graph from bench/onnx_graphs.py; may be repeated");
  command.option("--fasttext", job.fasttext_models, "A fastText model; may be repeated");
  command.option("--setting", job.fasttext_settings, "NAME=VALUE for training fastText; may be repeated");
}

void define(cli::Command program, Job& job) {
  const auto add = [&](const char* name, const char* summary, JsonObject (*run)(const Job&)) {
    cli::Command command = program.subcommand(name, summary, {});
    add_options(command, job);
    command.action([&job, run] {
      if (job.vector_paths.empty()) job.vector_paths = {nn::vector_paths().front()};
      fmt::print("{}\n", run(job).text());
    });
  };
  add("build", "The vector paths and the fastText that this build has", describe_build);
  add("find-classifier", "The classifier's file",
      [](const Job& chosen) { return locate(chosen.models.classifier.model); });
  add("find-model", "The reply model's file", [](const Job& chosen) { return locate(chosen.models.model); });
  add("train-fasttext", "Train the model that --fasttext names", train_fasttext);
  add("classify", "Text to scores, beside ONNX Runtime and fastText", measure_classifying);
  add("reply", "A ranked reply, beside ONNX Runtime's encoder and step graphs", measure_replying);
  add("limits", "What one core can multiply and read in a second", measure_limits);
  add("turn", "Each turn of one long conversation", measure_turns);
  add("latency", "From a typed line to the first sample and frame", measure_latency);
}

}  // namespace
}  // namespace mien::bench

int main(int argc, char** argv) {
  mien::bench::Job job;
  return mien::cli::run_program(argc, argv, "bench_speed", "Times Mien and its peers for bench/run.py",
                                {"bench_speed latency --dialogues DATA/en/empatheticdialogues --limit 300"},
                                [&](mien::cli::Command program) { mien::bench::define(program, job); });
}
