#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace mien::cli {

// A view of CLI11 that keeps its headers, some ten seconds of compiling, out of each command's file.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}
  Option required();
  Option range(double lowest, double highest);
  Option choices(const std::vector<std::string>& names);
  // The word that stands for the value in --help, such as "FILE".
  Option value_name(const std::string& name);

 private:
  CLI::Option* option_;
};

class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  // `examples` are shell lines, shown at the end of --help.
  Command subcommand(const std::string& name, const std::string& summary,
                     const std::vector<std::string>& examples);
  // `names` is "-n,--count" for an option, or a bare word for a positional argument. T is std::string, int or
  // double, a std::optional of one, or a vector of strings, which takes one value each time it is given.
  template <class T>
  Option option(const std::string& names, T& value, const std::string& help);
  void flag(const std::string& names, bool& value, const std::string& help);
  // What to do once the arguments are parsed. A command without an action needs a subcommand.
  void action(std::function<void()> run);

 private:
  CLI::App* app_;
};

// Ends the program with status 1, when the causes have been printed already.
struct AlreadyReported {};

// Lets `define` describe the program, runs it, and turns errors into one line and an exit status.
int run_program(int argc, char** argv, const std::string& name, const std::string& summary,
                const std::vector<std::string>& examples, const std::function<void(Command)>& define);

}  // namespace mien::cli
