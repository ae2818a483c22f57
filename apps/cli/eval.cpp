#include <algorithm>
#include <iostream>

#include "base/error.h"
#include "base/writing.h"
#include "cli/commands.h"
#include "cli/eval_arguments.h"
#include "corpus/input/label_values.h"
#include "corpus/record_writer.h"
#include "eval/ratings.h"
#include "eval/report/report.h"
#include "models/model_file.h"
#include "text/unicode.h"

namespace mien::cli {
namespace {

void refuse_unused(std::string_view task, std::initializer_list<std::pair<const char*, bool>> given) {
  for (const auto& [option, is_given] : given) {
    if (is_given) throw UsageError("{} has no use in {}", option, task);
  }
}

// Whole, but not yet in place.
std::unique_ptr<RowOutput> write_rows(const Path& path, const TableRows& table) {
  auto output = std::make_unique<RowOutput>(path, table[0]);
  for (const std::vector<std::string>& cells : std::span(table).subspan(1)) {
    if (output->is_table()) {
      output->write_cells(cells);
      continue;
    }
    JsonObject object;
    for (std::size_t column = 0; column < cells.size(); ++column) object.add(table[0][column], cells[column]);
    output->write_line(object);
  }
  output->finish();
  return output;
}

struct EvalCommand : EvalArguments {
  void run() {
    check_call();
    check_files();
    const Evaluation evaluation = evaluate();
    if (!html.empty()) write_file(html, html_report(evaluation, details));
    if (!saved_rows.empty()) write_rows(saved_rows, evaluation.outputs)->commit();
    if (!rating_sheet.empty()) {
      const RatingSheet sheet = make_rating_sheet(evaluation, rating_posts, options.bootstrap.seed);
      // A key without its sheet would stand in the way of the next try.
      const std::unique_ptr<RowOutput> key = write_rows(rating_key, sheet.key);
      const std::unique_ptr<RowOutput> questions = write_rows(rating_sheet, sheet.sheet);
      key->commit();
      questions->commit();
    }
    std::cout << (json ? json_report(evaluation) : text_report(evaluation, details));
  }

  Evaluation evaluate() {
    std::vector<Path> files;
    for (const std::string& path : written()) {
      if (path != "-") files.emplace_back(path);
    }
    const auto reserved = reserve_outputs(files);
    return ratings.empty() ? measure()
                           : total_ratings(ratings, rating_key, reading.encoding, options.bootstrap);
  }

  void check_call() const {
    if ((!rating_sheet.empty() || !ratings.empty()) == rating_key.empty()) {
      throw UsageError("--rating-sheet and --ratings need --rating-key, and it needs one of them");
    }
    const bool has_systems = !models.empty() || !outputs.empty();
    if (!ratings.empty()) {
      return refuse_unused("totalling --ratings", {{"--data", !data.empty()},
                                                   {"--model or --outputs", has_systems},
                                                   {"--rating-sheet", !rating_sheet.empty()},
                                                   {"--save-rows", !saved_rows.empty()}});
    }
    if (data.empty()) throw UsageError("give the test data with --data; see --help");
    if (!has_systems && (saved_rows.empty() || written().size() > 1 || !options.judge.empty())) {
      throw UsageError("give something to measure with --model or --outputs; see --help");
    }
  }

  std::vector<std::string> written() const {
    std::vector<std::string> paths{html, saved_rows, rating_sheet, rating_sheet.empty() ? "" : rating_key};
    std::erase(paths, "");
    return paths;
  }

  void check_files() const {
    refuse_misleading_name(html, {".html"});
    for (const std::string& path : written()) {
      if (path != html) RowOutput::check_name(path);
    }
    for (const std::string& path : {rating_sheet, rating_key}) {
      if (!rating_sheet.empty() && std::filesystem::is_regular_file(path)) {
        throw Error("{} exists, and people's ratings may depend on it; choose another name", path);
      }
    }
  }

  // What --task or the models call for.
  std::optional<Task> stated_task() const {
    std::optional<Task> stated;
    if (!task.empty()) stated = task == "reply" ? Task::reply : Task::classify;
    for (const std::string& model : models) {
      const Task own = load_model(model)->kind() == ModelKind::classifier ? Task::classify : Task::reply;
      if (stated && own != stated) {
        throw UsageError("{} is a {}; measure classifiers and reply models in separate runs", model,
                         own == Task::reply ? "reply model" : "classifier");
      }
      stated = own;
    }
    return stated;
  }

  TestSet read_test_set() const {
    const std::optional<Task> stated = stated_task();
    const std::vector<Record> records = read_corpus(data, reading);
    TestSet test(data, records, stated ? *stated : only_task(records));
    for (const std::string& path : excluded) {
      ReadOptions training = reading;
      // The same corpus can only mean its training part.
      std::error_code missing;
      training.split =
          std::filesystem::equivalent(path, data, missing) && !reading.split.empty() ? "train" : "";
      test.leave_out_overlap(*open_corpus(path, training));
    }
    if (limit > 0) test.limit(limit);
    return test;
  }

  Evaluation measure() {
    options.systems = name_systems(models, outputs);
    options.outputs.encoding = reading.encoding;
    Decoding& decoding = options.replier.decoding;
    if (plain) decoding.make_plain();
    decoding.search.strategy = parse_strategy(search);
    decoding.search.seed = options.bootstrap.seed;
    options.lexicon = lexicon;
    options.vectors = vectors;
    for (const std::string& list : ignored)
      std::ranges::copy(parse_labels(list), std::back_inserter(options.ignored));
    if (folded(labels) == "model") {
      if (models.empty()) throw UsageError("--labels model needs a --model");
      options.labels = load_model(models[0])->spec().labels;
    } else if (!labels.empty()) {
      options.labels = LabelSet::load(labels);
    }

    TestSet test = read_test_set();
    if (test.task() == Task::reply) {
      refuse_unused("measuring replies",
                    {{"--ignore", !ignored.empty()}, {"--threshold", options.threshold.has_value()}});
      return evaluate_replies(test, options);
    }
    refuse_unused("measuring classifiers", {{"--judge", !options.judge.empty()},
                                            {"--lexicon", !lexicon.empty()},
                                            {"--vectors", !vectors.empty()},
                                            {"--emotion", !options.emotion.empty()},
                                            {"--plain", plain},
                                            {"--hear", options.hears},
                                            {"--lowercase", options.lower_case},
                                            {"--rating-sheet", !rating_sheet.empty()}});
    return evaluate_classifiers(std::move(test), options);
  }
};

}  // namespace

void add_eval(Command program) {
  Command command = program.subcommand(
      "eval", "Measure and compare classifiers or reply models, or other systems' outputs",
      {"mien eval --data test.csv --model classifier",
       "mien eval --data test.csv --model my.safetensors --outputs bert.txt --html report.html",
       "mien eval --data test.csv --exclude train.csv --model my.safetensors --json",
       "mien eval --data events.csv --model classifier --labels ekman --ignore neutral",
       "mien eval --data dialogues.jsonl --model reply-en --judge judge.safetensors --vectors glove.txt",
       "mien eval --data dialogues.jsonl --model reply-en --rating-sheet sheet.xlsx --rating-key key.csv",
       "mien eval --ratings ann.xlsx --ratings bo.csv --rating-key key.csv"});
  const auto state = std::make_shared<EvalCommand>();
  add_eval_options(command, *state);
  command.action([state] { state->run(); });
}

}  // namespace mien::cli
