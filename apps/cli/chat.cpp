#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <iostream>
#include <memory>

#include "base/error.h"
#include "base/own_inputs.h"
#include "cli/chat_screen.h"
#include "cli/commands.h"
#include "cli/edit_module.h"
#include "cli/replying.h"
#include "cli/stage.h"
#include "corpus/input/input.h"
#include "engine/talk/turn.h"
#include "text/unicode.h"

namespace mien::cli {
namespace {

constexpr std::string_view kHelp =
    "/emotion NAME  answer in this emotion from now on; without a name, Mien chooses again\n"
    "/reset         forget the conversation\n"
    "/save [FILE]   save it\n"
    "/load FILE     go on with a saved one\n"
    "/quit          end the chat, as Ctrl-D does. Ctrl-C interrupts a reply\n";

struct ChatOptions {
  ReplyingOptions replying;
  StageOptions stage;
  std::string save;
};

// As a shell would read it, since none does.
Path typed_path(std::string_view typed) {
  if (typed.size() > 1 && typed.front() == typed.back() && (typed[0] == '"' || typed[0] == '\'')) {
    typed = typed.substr(1, typed.size() - 2);
  }
  const char* home = std::getenv("HOME");
  return home && typed.starts_with("~/") ? home / Path(typed.substr(2)) : Path(typed);
}

Path unused_name() {
  Path path = "conversation.json";
  for (int number = 2; std::filesystem::exists(path); ++number)
    path = fmt::format("conversation-{}.json", number);
  return path;
}

// A slip of the name must not cost a file of another kind.
void refuse_other_file(const Path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored) || std::filesystem::is_empty(path, ignored)) return;
  try {
    Conversation::load(path);
  } catch (const Error&) {
    throw Error("{} exists and is not a saved conversation; choose another name", path.string());
  }
}

class Chat {
 public:
  Chat(const ChatOptions& options, const ResponderOptions& models)
      : options_(options),
        responder_(models),
        conversation_(options.replying.conversation()),
        file_(options.save.empty() ? options.replying.load : options.save),
        editor_(isatty(STDIN_FILENO) && isatty(STDERR_FILENO)
                    ? module_function<decltype(mien_open_line_editor)>("edit", "mien_open_line_editor")()
                    : nullptr),
        stage_(cast(options.stage, models.character), models.replier.classifier),
        screen_(stage_.results(), models.character.name, options.stage.json) {
    set_emotion(options.replying.emotion);
    if (!options.save.empty()) {
      if (options.replying.load.empty() && std::filesystem::is_regular_file(file_)) load(file_);
      refuse_other_file(file_);
      save(file_);  // so that a bad path shows before anything can be lost
    }
    if (!editor_) return;
    responder_.warm_up(models.replier.classifier.language.value_or(Language::english));
    stage_.load_classifier();
    stage_.on_interrupt([this] {
      if (stage_.cancel()) return true;
      editor_->restore_terminal();
      std::cerr << '\n';
      return false;
    });
  }

  void run() {
    if (editor_) std::cerr << "Say something. /help lists the commands, and Ctrl-D ends the chat.\n";
    stage_.keep_alive();
    bool failed = false;
    while (!ended_) {
      try {
        take_line();
      } catch (const Error& error) {  // one bad line or failed reply does not end a conversation
        screen_.end_turn(false);
        std::cerr << fmt::format("mien: {}\n", error.what());
        failed = true;
      }
    }
    stage_.finish();
    if (failed && !editor_) throw AlreadyReported();
  }

 private:
  std::optional<std::string> piped_line() {
    constexpr std::size_t kMaxLineBytes = 256 << 10;  // some five hours of speech
    std::string_view line;
    if (!piped_.next_line(line)) return std::nullopt;
    if (line.size() > kMaxLineBytes) {
      piped_.fail(piped_.lines_read(), "the line is longer than the limit of {} KiB", kMaxLineBytes >> 10);
    }
    return std::string(line);
  }

  void take_line() {
    const std::optional<std::string> typed = editor_ ? editor_->read("you> ") : piped_line();
    if (!typed) {
      if (editor_) std::cerr << '\n';
      ended_ = true;
      return;
    }
    const std::string_view line = trimmed(*typed);
    if (line.empty()) return;
    // "/usr/bin is full" is talk.
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const auto is_letter = [](unsigned char byte) { return std::isalpha(byte) != 0; };
    if (word[0] == '/' && std::ranges::all_of(word.substr(1), is_letter)) {
      obey(folded(word), trimmed(line.substr(word.size())));
    } else {
      answer(std::string(line));
    }
    if (!options_.save.empty()) save(file_);
  }

  void answer(std::string line) {
    const auto perform = [this](const Intent& intent) {
      PerformanceOptions face = intent.face;
      // An emotion of the user's own model may have no action; each sentence is then classified.
      if (!stage_.has_action(face.emotion)) face.emotion.clear();
      face.started = [this, intent](const SpokenSentence& sentence) { screen_.speaking(intent, sentence); };
      return stage_.begin(std::move(face));
    };
    const auto print = [this](const Intent& intent, const Reply& reply) { screen_.written(intent, reply); };
    const TurnOutcome outcome = take_turn(responder_, conversation_, std::move(line),
                                          {emotion_, options_.replying.count, perform, print});
    screen_.end_turn(outcome.heard.cancelled);
  }

  void obey(const std::string& command, std::string_view argument) {
    if (command == "/emotion") {
      set_emotion(folded(argument) == "auto" ? "" : argument);
      note(emotion_.empty() ? "The character chooses its emotions." : "Answering with " + emotion_ + ".");
    } else if (command == "/reset") {
      conversation_.reset();
      if (options_.save.empty()) file_.clear();  // the old conversation's file is not this one's
      note("The conversation starts again.");
    } else if (command == "/save") {
      const Path path = !argument.empty() ? typed_path(argument) : file_.empty() ? unused_name() : file_;
      refuse_other_file(path);
      save(path);
      if (options_.save.empty()) file_ = path;
      std::cerr << fmt::format("Saved the conversation in {}.\n", path.string());
    } else if (command == "/load") {
      if (argument.empty()) throw Error("/load needs the name of a saved conversation");
      load(typed_path(argument));
    } else if (command == "/quit" || command == "/exit") {
      ended_ = true;
    } else if (command == "/help") {
      std::cerr << kHelp;
    } else {
      throw Error("unknown command {}; the commands are /emotion, /reset, /save, /load, /help and /quit",
                  command);
    }
  }

  void set_emotion(std::string_view name) {
    if (!name.empty()) responder_.emotions().require(name);
    emotion_ = canonical_emotion(name);
  }

  void save(const Path& path) const {
    forget_input(path);
    conversation_.save(path);
  }

  void load(const Path& path) {
    conversation_ = Conversation::load(path);
    file_ = path;
    note(fmt::format("Going on with the {} turns of {}.", conversation_.turn_count(), path.string()));
  }

  void note(const std::string& text) const {
    if (editor_) std::cerr << text << '\n';
  }

  const ChatOptions& options_;
  Responder responder_;
  Conversation conversation_;
  Path file_;  // where a bare /save writes, and --save after every line
  std::string emotion_;
  std::unique_ptr<LineEditor> editor_;  // only on a terminal
  SkipLog unused_;
  Input piped_{"-", {.encoding = "utf-8"}, unused_};
  Stage stage_;
  ChatScreen screen_;
  bool ended_ = false;
};

}  // namespace

void add_chat(Command program) {
  const auto options = std::make_shared<ChatOptions>();
  Command command = program.subcommand(
      "chat", "Talk: Mien hears each line, answers it, speaks and moves",
      {"mien chat", "mien chat --character ada.toml --save ada.json",
       "mien chat --llm http://127.0.0.1:11434 --llm-model llama3.2 --send vmc://127.0.0.1:39539",
       "echo \"My dog died yesterday.\" | mien chat --json --wav chat.wav --frames chat.csv"});
  command
      .option("-n,--count", options->replying.count, "How many replies to write and rank; the best is said")
      .range(1, 100)
      .value_name("N");
  command
      .option("--save", options->save, "Keep the conversation in this file, and go on with it if it exists")
      .value_name("FILE");
  add_replying_options(command, options->replying);
  add_stage_options(command, options->stage);
  command.action([options] { Chat(*options, options->replying.for_responder()).run(); });
}

}  // namespace mien::cli
