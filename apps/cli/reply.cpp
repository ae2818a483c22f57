#include <fmt/core.h>

#include <iostream>
#include <memory>

#include "base/error.h"
#include "base/writing.h"
#include "cli/commands.h"
#include "cli/read_options.h"
#include "cli/replying.h"
#include "text/unicode.h"

namespace mien::cli {
namespace {

struct ReplyOptions {
  std::vector<std::string> turns;
  std::string input;
  ReadOptions reading;
  ReplyingOptions replying;
  bool json = false;
};

// An empty entry leaves the choice to the character.
std::vector<std::string> wanted_emotions(const std::string& name, const LabelSet& emotions) {
  if (folded(name) == "all") return emotions.names();
  if (!name.empty()) emotions.require(name);
  return {name};
}

// The last turn is the user's. Speakers without names take turns.
void hear_all(const std::vector<Turn>& turns, Responder& responder, Conversation& conversation) {
  const std::string& user = turns.back().speaker;
  for (std::size_t turn = 0; turn < turns.size(); ++turn) {
    const std::size_t turns_after = turns.size() - 1 - turn;
    if (turns_after > 0 && trimmed(turns[turn].text).empty()) continue;
    responder.hear(conversation, turns[turn].text,
                   user.empty() ? turns_after % 2 == 1 : turns[turn].speaker != user);
  }
}

void reply(const ReplyOptions& options) {
  if (options.turns.empty() == options.input.empty())
    throw UsageError("give either the turns to answer or --input");
  Responder responder(options.replying.for_responder());
  const std::vector<std::string> emotions = wanted_emotions(options.replying.emotion, responder.emotions());
  const Conversation earlier = options.replying.conversation();
  const auto answer = [&](const std::vector<Turn>& turns) {
    Conversation conversation = earlier;
    hear_all(turns, responder, conversation);
    for (const std::string& emotion : emotions) {
      const Intent intent = responder.decide(conversation, emotion);
      for (const Reply& reply : responder.write(conversation, intent, {.count = options.replying.count})) {
        std::cout << (options.json
                          ? reply_json(intent, reply).text() + '\n'
                          : fmt::format("{:<9} {}\n{}", reply.emotion, reply.text, trace_table(reply)));
      }
      require_written(std::cout.flush());
      if (intent.writer == Writer::safeguard) break;  // it is the same in every emotion
    }
  };
  const bool piped = options.turns.size() == 1 && options.turns[0] == "-";
  if (options.input.empty() && !piped) {
    std::vector<Turn> turns(options.turns.size());
    for (std::size_t turn = 0; turn < turns.size(); ++turn) turns[turn].text = options.turns[turn];
    return answer(turns);
  }

  const std::string input = piped ? "-" : options.input;
  const std::unique_ptr<Reader> reader = open_corpus(input, options.reading);
  for (Record record; reader->next(record);) {
    try {
      answer(record.turns);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", input == "-" ? "standard input" : input, record.line, error.what());
    }
  }
}

}  // namespace

void add_reply(Command program) {
  const auto options = std::make_shared<ReplyOptions>();
  Command command = program.subcommand(
      "reply", "Write a reply in a fitting emotion, or in the one you choose",
      {"mien reply \"My dog died yesterday.\"", "mien reply \"I got the job!\" --emotion surprise -n 3",
       "mien reply \"The beach is so beautiful.\" --emotion all",
       "mien reply \"I had my exam today.\" \"How did it go?\" \"I passed!\"",
       "mien reply --input posts.txt --json",
       "mien reply \"I lost my keys.\" --llm http://127.0.0.1:11434 --llm-model llama3.2 -n 3"});
  command.option("turn", options->turns,
                 "The dialogue so far; the speakers take turns, and the last is the user's");
  command.option("--input", options->input, "Answer each dialogue or line of a file, or - for standard input")
      .value_name("FILE");
  command.option("-n,--count", options->replying.count, "How many different replies, best first")
      .range(1, 100)
      .value_name("N");
  add_replying_options(command, options->replying);
  command.flag("--json", options->json, "One JSON object for each reply");
  add_text_options(command, options->reading);
  command.action([options] { reply(*options); });
}

}  // namespace mien::cli
