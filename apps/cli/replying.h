#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "engine/replier.h"

namespace mien::cli {

// The options that `reply` and `chat` share.
struct ReplyingOptions {
  std::string emotion;
  std::string model = ReplierOptions().model;
  std::string classifier = ClassifierOptions().model;
  std::string language;

  ReplierOptions for_replier() const;
};

void add_replying_options(Command command, ReplyingOptions& options);

// One line, without its line feed.
std::string reply_json(const Reply& reply);

}  // namespace mien::cli
