#include <unistd.h>

#include <iostream>
#include <optional>

#include "base/error.h"
#include "cli/classify_stream.h"
#include "cli/commands.h"
#include "cli/read_options.h"

namespace mien::cli {
namespace {

struct ClassifyArguments {
  std::vector<std::string> texts;
  std::optional<std::string> input;
  std::string language;
  ReadOptions reading;
  ClassifierOptions classifier;
  SinkOptions sink;
};

// The file to read, or nothing when the texts are arguments.
std::optional<Path> input_of(const ClassifyArguments& arguments) {
  if (arguments.input && !arguments.texts.empty()) throw UsageError("give texts or --input, not both");
  if (arguments.input) return *arguments.input;
  if (arguments.texts == std::vector<std::string>{"-"}) return "-";
  if (arguments.texts.empty()) {
    if (::isatty(STDIN_FILENO)) throw UsageError("give a text, or --input FILE; see --help");
    return "-";
  }
  const ReadOptions& reading = arguments.reading;
  if (!(reading.format + reading.encoding + reading.text_column + reading.sheet + reading.split).empty()) {
    throw UsageError(
        "--column, --format, --encoding, --sheet and --split describe a file: name it with --input");
  }
  return std::nullopt;
}

void classify(ClassifyArguments arguments) {
  const std::optional<Path> input = input_of(arguments);
  std::string& output = arguments.sink.output;
  if (output == "-") output.clear();
  check_sink_options(arguments.sink);
  if (!arguments.language.empty()) arguments.classifier.language = parse_language(arguments.language);

  Classifier classifier(arguments.classifier);
  const std::unique_ptr<TextSource> source =
      input ? texts_of_input(*input, arguments.reading) : texts_of_arguments(arguments.texts);
  std::optional<OutputFile> file;
  if (!output.empty()) file.emplace(output);
  const std::unique_ptr<ResultSink> sink =
      open_sink(arguments.sink, file ? &*file : nullptr, *source, classifier.labels());
  const ClassifyTotals totals = classify_stream(*source, std::move(classifier), arguments.sink.explain, *sink,
                                                file ? file->stream() : std::cout);
  if (totals.texts == 0 && !arguments.input && arguments.texts.empty()) {
    throw UsageError("give a text, or --input FILE; see --help");
  }
  sink->finish();
  if (file) file->commit();

  if (totals.unsupported > 0 && !arguments.sink.json) {
    fmt::print(stderr,
               "mien: the model does not know the language of {} of {} texts, and calls them neutral\n",
               totals.unsupported, totals.texts);
  }
  std::error_code ignored;
  if (!input && std::filesystem::is_regular_file(arguments.texts[0], ignored)) {
    fmt::print(stderr, "mien: to label the texts in that file rather than its name, put --input before it\n");
  }
}

}  // namespace

void add_classify(Command program) {
  auto arguments = std::make_shared<ClassifyArguments>();
  Command command =
      program.subcommand("classify", "Label the emotion of each text, line or row",
                         {"mien classify \"I got the job!\" \"My dog died yesterday.\"",
                          "mien classify \"What a mess.\" --labels ekman --json",
                          "mien classify --input reviews.xlsx --column Comment --output labelled.xlsx",
                          "tail -f chat.log | mien classify --input -"});
  command.option("text", arguments->texts, "Texts to label").value_name("TEXT");
  command
      .option("-i,--input", arguments->input, "A file or folder of texts, or - for lines on standard input")
      .value_name("FILE");
  command
      .option("-o,--output", arguments->sink.output,
              "A file for the results: .csv, .tsv or .xlsx keep the input's rows, and .jsonl is as --json")
      .value_name("FILE");
  command
      .option("--labels", arguments->classifier.labels,
              "A label set (goemotions, ekman, ren, desg, actions) or its file, instead of the model's own")
      .value_name("SET");
  command.option("--model", arguments->classifier.model, "A shipped classifier's name, or a model file")
      .value_name("MODEL");
  command.option("--language", arguments->language, "en or zh, instead of detecting it in each text")
      .value_name("LANGUAGE");
  command.flag("--scores", arguments->sink.all_scores, "Add every label's score to the rows");
  command.flag("--explain", arguments->sink.explain, "Name the words that drove each label");
  command.flag("--json", arguments->sink.json, "Print one JSON object a line");
  add_text_options(command, arguments->reading);
  command.action([arguments] { classify(*arguments); });
}

}  // namespace mien::cli
