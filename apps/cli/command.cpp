#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <iostream>

#include "base/error.h"
#include "base/own_inputs.h"
#include "base/writing.h"
#include "cli/outline.h"

namespace mien::cli {
namespace {

std::string examples_footer(const std::vector<std::string>& examples) {
  std::string footer = examples.empty() ? "" : "Examples:";
  for (const std::string& example : examples) footer += "\n  " + example;
  return footer;
}

// CLI11 reads "[sigh] oh, no [cries]" as a list and splits it. A NUL, which no argument can hold, hides the
// last bracket until the value is stored. CLI11 wants the arguments in reverse.
std::vector<std::string> shielded_arguments(int argc, char** argv) {
  std::vector<std::string> arguments;
  for (int index = argc - 1; index > 0; --index) {
    std::string& argument = arguments.emplace_back(argv[index]);
    if (argument.starts_with('[') && argument.ends_with(']')) argument += '\0';
  }
  return arguments;
}

std::string unshielded(std::string value) {
  std::erase(value, '\0');
  return value;
}

OptionOutline outline_of(const CLI::Option& option) {
  OptionOutline outline{.help = option.get_description()};
  for (const std::string& name : option.get_snames()) outline.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) outline.names.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return outline;
  outline.usual = option.get_default_str();
  const std::string type = option.get_type_name();  // such as "FILE" or "TEXT:{csv,tsv}"
  outline.value_name = type.substr(0, type.find(':'));
  if (const std::size_t open = type.find('{'); open != std::string::npos) {
    outline.choices = CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
  }
  return outline;
}

CommandOutline outline_of(const CLI::App& app) {
  CommandOutline outline{app.get_name(), app.get_description()};
  for (const std::string& line : CLI::detail::split(app.get_footer(), '\n')) {
    if (line.starts_with("  ")) outline.examples.push_back(line.substr(2));
  }
  for (const CLI::Option* option : app.get_options()) outline.options.push_back(outline_of(*option));
  for (const CLI::App* command : app.get_subcommands({})) outline.subcommands.push_back(outline_of(*command));
  return outline;
}

int report(std::string message, int status) {
  std::cout.flush();
  std::replace_if(
      message.begin(), message.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  std::cerr << "mien: " << message << '\n';
  return status;
}

}  // namespace

Option Option::required() { return Option(option_->required()); }

Option Option::range(double lowest, double highest) {
  const std::string range = fmt::format("from {} to {}", lowest, highest);
  return Option(option_->check([=](const std::string& text) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const bool fits = *end == '\0' && value >= lowest && value <= highest;
    return fits ? std::string() : fmt::format("{} is not a number {}", text, range);
  }));
}

Option Option::choices(const std::vector<std::string>& names) {
  return Option(option_->transform(CLI::IsMember(names, CLI::ignore_case)));
}

Option Option::value_name(const std::string& name) { return Option(option_->type_name(name)); }

Command Command::subcommand(const std::string& name, const std::string& summary,
                            const std::vector<std::string>& examples) {
  return Command(
      *app_->add_subcommand(name, summary)->footer(examples_footer(examples))->require_subcommand(1));
}

template <class T>
Option Command::option(const std::string& names, T& value, const std::string& help) {
  CLI::Option* option = app_->add_option(names, value, help)->transform(unshielded);
  if constexpr (requires { value.front().size(); }) {
    if (!option->get_positional()) option->allow_extra_args(false);
  } else if constexpr (!requires { value.has_value(); }) {
    option->capture_default_str();
  }
  return Option(option);
}

template Option Command::option(const std::string&, std::string&, const std::string&);
template Option Command::option(const std::string&, int&, const std::string&);
template Option Command::option(const std::string&, double&, const std::string&);
template Option Command::option(const std::string&, std::optional<std::string>&, const std::string&);
template Option Command::option(const std::string&, std::optional<int>&, const std::string&);
template Option Command::option(const std::string&, std::optional<double>&, const std::string&);
template Option Command::option(const std::string&, std::vector<std::string>&, const std::string&);

void Command::flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
}

void Command::action(std::function<void()> run) { app_->require_subcommand(0, 1)->callback(std::move(run)); }

int run_program(int argc, char** argv, const std::string& name, const std::string& summary,
                const std::vector<std::string>& examples, const std::function<void(Command)>& define) {
  CLI::App app(summary, name);
  try {
    app.footer(examples_footer(examples))->require_subcommand(1);
    app.set_version_flag("--version", "mien " MIEN_VERSION);
    define(Command(app));
    protect_inputs();
    std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then reported as a full disk is
    const std::string_view first = argc > 1 ? argv[1] : "";
    if (first == "--manual") {
      std::cout << manual(outline_of(app), MIEN_VERSION);
    } else if (first == "--complete") {
      std::cout << completions(outline_of(app), std::vector<std::string>(argv + 2, argv + argc));
    } else {
      app.parse(shielded_arguments(argc, argv));
    }
    require_written(std::cout.flush());
    return 0;
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const bool unknown_command = argc > 1 && argv[1][0] != '-' && !app.remaining().empty();
    const std::string cause = unknown_command ? fmt::format("unknown command \"{}\"", argv[1]) : error.what();
    return report(cause + "; see --help", 2);
  } catch (const AlreadyReported&) {
    return 1;
  } catch (const UsageError& error) {
    return report(error.what(), 2);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

}  // namespace mien::cli
