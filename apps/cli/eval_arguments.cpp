#include "cli/eval_arguments.h"

#include "cli/read_options.h"

namespace mien::cli {
namespace {

void add_input_options(Command command, EvalArguments& arguments) {
  command.option("--data", arguments.data, "The test data: labelled texts or dialogues").value_name("PATH");
  command.option("--model", arguments.models, "A model to measure, shipped or a file; repeat it to compare")
      .value_name("MODEL");
  command
      .option("--outputs", arguments.outputs,
              "Another system's labels or replies, one for each row; repeatable")
      .value_name("FILE");
  command
      .option("--outputs-column", arguments.options.outputs.column, "The column or JSON key that holds them")
      .value_name("NAME");
  command.option("--task", arguments.task, "What is measured, when no model tells")
      .choices({"classify", "reply"});
  command
      .option("--exclude", arguments.excluded,
              "Leave out the rows that also occur in this training data; repeatable")
      .value_name("PATH");
  command.option("--limit", arguments.limit, "Measure on this many rows, spread evenly")
      .range(1, 100'000'000);
  add_read_options(command, arguments.reading);
}

void add_measure_options(Command command, EvalArguments& arguments) {
  EvalOptions& options = arguments.options;
  command
      .option("--labels", arguments.labels,
              "Measure in this label set (a name, a file, or \"model\") and not the data's own")
      .value_name("SET");
  command
      .option("--ignore", arguments.ignored,
              "Labels: leave this one out of truth and predictions; repeatable")
      .value_name("LABEL");
  command.option("--threshold", options.threshold, "Labels: predict each one whose score reaches this")
      .range(0, 1);
  command
      .option("--emotion", options.emotion,
              "Replies: their emotion, or \"auto\"; by default each reference's")
      .value_name("NAME");
  command
      .option("--candidates", options.replier.decoding.candidates,
              "Replies: how many a model writes and ranks")
      .range(1, 100);
  command.option("--search", arguments.search, "Replies: how a model writes them")
      .choices({"greedy", "beam", "diverse", "sample"});
  command.flag("--plain", arguments.plain, "Replies: no ranking, filter, repetition control or screening");
  command.flag("--hear", options.hears,
               "Replies: take the earlier turns' emotions from the classifier, not the data");
  command.option("--classifier", options.replier.classifier.model, "Replies: the classifier that ranks them")
      .value_name("MODEL");
  command.option("--judge", options.judge, "Replies: an independent classifier, for Emotion-a")
      .value_name("MODEL");
  command
      .option("--lexicon", arguments.lexicon,
              "Replies: emotion words for Emotion-w; by default the first model's")
      .value_name("FILE");
  command.option("--vectors", arguments.vectors, "Replies: word vectors, for Average, Greedy and Extrema")
      .value_name("FILE");
  command.option("--tokenize", options.tokenize, "Replies: BLEU's tokens")
      .choices({"auto", "13a", "zh", "words"});
  command.flag("--lowercase", options.lower_case, "Replies: BLEU disregards letter case");
  command.option("--resamples", options.bootstrap.resamples, "For intervals and paired tests; 0 for none")
      .range(0, 100'000);
  command.option("--seed", options.bootstrap.seed, "For the resamples, the rating sheet and sampling");
}

void add_output_options(Command command, EvalArguments& arguments) {
  command.flag("--json", arguments.json, "Write one JSON object for each system");
  command.flag("--details", arguments.details, "Show the rarer measures too, and every confusion matrix");
  command.option("--html", arguments.html, "Also write a report with plots").value_name("FILE");
  command
      .option("--save-rows", arguments.saved_rows,
              "Also write each row with its truth and every system's output")
      .value_name("FILE");
  command
      .option("--rating-sheet", arguments.rating_sheet,
              "Also write a blind sheet (.xlsx or .csv) on which people rate replies")
      .value_name("FILE");
  command.option("--rating-posts", arguments.rating_posts, "How many posts the sheet has").range(1, 100'000);
  command.option("--rating-key", arguments.rating_key, "The sheet's key: who wrote each reply")
      .value_name("FILE");
  command.option("--ratings", arguments.ratings, "Total a filled sheet; repeat it for each person")
      .value_name("FILE");
}

}  // namespace

void add_eval_options(Command command, EvalArguments& arguments) {
  add_input_options(command, arguments);
  add_measure_options(command, arguments);
  add_output_options(command, arguments);
}

}  // namespace mien::cli
