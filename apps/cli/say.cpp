#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <iostream>
#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/stage.h"
#include "engine/result_json.h"
#include "output/sound.h"
#include "text/unicode.h"

namespace mien::cli {
namespace {

struct SayOptions {
  std::vector<std::string> text;
  std::string emotion;
  std::optional<std::string> model;
  std::optional<std::string> language;
  bool starts_in_reasoning = false;
  bool list_voices = false;
  bool list_devices = false;
  StageOptions stage;
};

std::string describe(const SpokenSentence& sentence, bool json) {
  if (!json) return fmt::format("{:6.2f} s  {:<8}  {}\n", sentence.start, sentence.action, sentence.text);
  return sentence_json(sentence).text() + '\n';
}

void feed_standard_input(Performance& performance) {
  std::string buffer(64 << 10, '\0');
  try {
    while (true) {
      performance.wait_for_room();
      const ssize_t size = read(STDIN_FILENO, buffer.data(), buffer.size());
      if (size < 0 && errno == EINTR) continue;
      if (size < 0) throw Error("cannot read it: {}", std::strerror(errno));
      if (size == 0 || !performance.feed(std::string_view(buffer).substr(0, size))) break;
    }
    performance.end();
  } catch (const Error& error) {
    performance.end();  // what came before the fault is still spoken
    performance.wait();
    throw Error("standard input, {}", error.what());
  }
}

void say(const SayOptions& options) {
  if (options.list_voices || options.list_devices) {
    for (const std::string& name : options.list_voices ? espeak_voice_names() : sound_devices())
      std::cout << name << '\n';
    return;
  }
  if (options.text.empty()) throw UsageError("text is required; see --help");
  if (!options.stage.recording.empty() && !options.stage.tts.empty()) {
    throw UsageError("--audio and --tts are both voices; choose one");
  }
  const std::string text = fmt::format("{}", fmt::join(options.text, " "));
  require_utf8(text);
  ClassifierOptions classifier;
  if (options.model) classifier.model = *options.model;
  if (options.language) classifier.language = parse_language(*options.language);
  bool performed = false;
  Stage stage(options.stage, classifier);
  if (!options.emotion.empty()) stage.require_action(options.emotion);
  if (options.emotion.empty() || options.model) stage.load_classifier();

  const auto started = [&](const SpokenSentence& sentence) {
    performed = true;
    if (!sentence.text.empty()) stage.results() << describe(sentence, options.stage.json) << std::flush;
  };
  const std::shared_ptr<Performance> performance = stage.begin(
      {.emotion = options.emotion, .starts_in_reasoning = options.starts_in_reasoning, .started = started});
  if (text == "-") {
    feed_standard_input(*performance);
  } else {
    performance->end(text);
  }
  if (!performance->wait().cancelled && !performed) {
    throw Error("nothing to say: the text has no words in English or Chinese, outside reasoning and code");
  }
  if (!stage.finish()) throw Error("the frames reached no output");
}

}  // namespace

void add_say(Command program) {
  const auto options = std::make_shared<SayOptions>();
  Command command = program.subcommand(
      "say", "Speak a text with the face and body that fit each sentence",
      {"mien say \"I got the job! But I will miss you.\"",
       "ollama run llama3.2 \"Tell me a story\" | mien say - --send vmc://127.0.0.1:39539",
       "mien say \"Good night.\" --emotion tired --intensity 1 --wav night.wav --frames night.csv",
       "mien say \"[joy] Good morning!\" --tts http://localhost:8880 --voice af_heart",
       "mien say - --audio story.wav --no-play --json --frames story.csv < story.txt"});
  command.option("text", options->text, "What to say, or - for standard input as it arrives");
  command.option("-e,--emotion", options->emotion, "One emotion or action for every sentence")
      .value_name("EMOTION");
  command.option("--model", options->model, "The classifier: a built-in model or a file").value_name("MODEL");
  command.option("--language", options->language, "en or zh; by default it is detected in each sentence")
      .value_name("LANGUAGE");
  command.flag("--starts-in-reasoning", options->starts_in_reasoning,
               "Say nothing before </think>, for a model that leaves out the opening tag");
  command
      .option("--audio", options->stage.recording, "A recording of the text, to play in place of the voice")
      .value_name("FILE");
  add_stage_options(command, options->stage);
  command.flag("--list-voices", options->list_voices, "Name eSpeak NG's voices, and do nothing else");
  command.flag("--list-devices", options->list_devices, "Name the sound devices, and do nothing else");
  command.action([options] { say(*options); });
}

}  // namespace mien::cli
