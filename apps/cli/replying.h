#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "engine/result_json.h"
#include "engine/talk/responder.h"

namespace mien::cli {

// The options that `reply` and `chat` share.
struct ReplyingOptions {
  std::string emotion;
  int count = 1;
  std::string character = "mien";
  bool no_tact = false;
  std::string load;
  std::string model;
  std::string classifier = ClassifierOptions().model;
  std::string language;

  std::optional<std::string> search;
  std::optional<int> seed;
  std::optional<double> temperature;
  std::optional<int> candidates;
  std::optional<int> no_repeat;
  std::optional<double> repetition_penalty;
  std::optional<double> strength;
  bool trace = false;

  LlmOptions llm;

  // Throws a UsageError on options that would be ignored.
  ResponderOptions for_responder() const;
  // That of --load, or a new one.
  Conversation conversation() const { return load.empty() ? Conversation() : Conversation::load(load); }
};

// All but -n, whose meaning differs.
void add_replying_options(Command command, ReplyingOptions& options);

// A table with a line for each word; empty for a reply without a trace.
std::string trace_table(const Reply& reply);

}  // namespace mien::cli
