#include <algorithm>
#include <array>
#include <string_view>

#include "base/resources.h"
#include "cli/outline.h"

namespace mien::cli {
namespace {

// A kind of value that may be a shipped file's name.
struct Shipped {
  std::string_view value_name;
  std::string_view folder;
  std::string_view extension = ".toml";
  bool or_a_file = true;
};

constexpr std::array kShipped{
    Shipped{"RIG", "assets/rigs"}, Shipped{"SET", "assets/labels"}, Shipped{"CHARACTER", "assets/characters"},
    Shipped{"MODEL", "models", ".safetensors"}, Shipped{"EMOTION", "assets/actions", ".toml", false}};

const OptionOutline* option_named(const CommandOutline& command, std::string_view name) {
  const auto found = std::ranges::find_if(command.options, [&](const OptionOutline& option) {
    return std::ranges::count(option.names, name) > 0;
  });
  return found == command.options.end() ? nullptr : &*found;
}

class Candidates {
 public:
  // `kept` is the start of the typed word, such as "--rig=", and `typed` the rest.
  Candidates(std::string_view kept, std::string_view typed) : kept_(kept), typed_(typed) {}

  void add(std::string_view word, std::string_view description = {}) {
    if (!word.starts_with(typed_)) return;
    lines_.append(kept_).append(word).append(description.empty() ? "" : "\t").append(description) += '\n';
  }

  void add_values(const OptionOutline& option) {
    const std::string_view kind = option.value_name;
    for (const std::string& choice : option.choices) add(choice);
    if (kind == "LANGUAGE") {
      add("en", "English");
      add("zh", "Chinese");
    }
    if (kind == "DIR" || kind == "FOLDER") paths_ = ":folders\n";
    if (kind.starts_with("FILE") || kind == "PATH") paths_ = ":files\n";
    const auto shipped = std::ranges::find(kShipped, kind, &Shipped::value_name);
    if (shipped == kShipped.end()) return;
    for (const std::string& name : resource_names(shipped->folder, shipped->extension)) add(name);
    if (shipped->or_a_file) paths_ = ":files\n";
  }

  std::string text() const { return lines_ + paths_; }

 private:
  std::string_view kept_;
  std::string_view typed_;
  std::string lines_;
  std::string paths_;
};

}  // namespace

std::string completions(const CommandOutline& program, std::span<const std::string> words) {
  const CommandOutline* command = &program;
  const OptionOutline* awaiting = nullptr;  // its value
  for (const std::string& word : words.first(std::max<std::size_t>(words.size(), 1) - 1)) {
    if (word == "=") continue;  // bash makes three words of --rig=arkit
    const auto subcommand = std::ranges::find(command->subcommands, word, &CommandOutline::name);
    const OptionOutline* option = awaiting ? nullptr : option_named(*command, word);
    if (!awaiting && subcommand != command->subcommands.end()) command = &*subcommand;
    awaiting = option && !option->value_name.empty() ? option : nullptr;
  }

  const std::string_view typed = words.empty() || words.back() == "=" ? std::string_view() : words.back();
  const std::size_t value_start = !awaiting && typed.starts_with("--") ? typed.find('=') + 1 : 0;
  if (value_start > 0) awaiting = option_named(*command, typed.substr(0, value_start - 1));
  Candidates candidates(typed.substr(0, value_start), typed.substr(value_start));
  if (awaiting) {
    candidates.add_values(*awaiting);
  } else if (typed.starts_with('-')) {
    for (const OptionOutline& option : command->options) {
      for (const std::string& name : option.names) candidates.add(name, option.help);
    }
  } else {
    for (const CommandOutline& subcommand : command->subcommands)
      candidates.add(subcommand.name, subcommand.summary);
    for (const OptionOutline& option : command->options) {
      if (option.names.empty()) candidates.add_values(option);
    }
  }
  return candidates.text();
}

}  // namespace mien::cli
