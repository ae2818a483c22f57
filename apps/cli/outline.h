#pragma once

#include <span>
#include <string>
#include <vector>

// The command line's definitions as plain data, from which the manual and the shells' completions are made.
namespace mien::cli {

struct OptionOutline {
  std::vector<std::string> names;  // "-n" and "--count"; none for a positional argument
  std::string value_name;          // empty for a flag
  std::vector<std::string> choices;
  std::string usual;  // the default, if it is shown
  std::string help;
};

struct CommandOutline {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<OptionOutline> options;
  std::vector<CommandOutline> subcommands;
};

// The man page, in roff.
std::string manual(const CommandOutline& program, const std::string& version);

// What may stand for the last of the words after the program's name: a line for each candidate, with any
// description after a tab, and then ":files" or ":folders" where the shell should add those.
std::string completions(const CommandOutline& program, std::span<const std::string> words);

}  // namespace mien::cli
