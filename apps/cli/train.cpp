#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "base/resources.h"
#include "cli/commands.h"
#include "cli/read_options.h"
#include "cli/train_arguments.h"

namespace mien::cli {
namespace {

struct Shortcut {
  const char* option;
  const char* value_name;
  const char* setting;
  const char* help;
};

constexpr std::array kShortcuts = {
    Shortcut{"-o,--output", "FILE", "output", "Where to write the model"},
    Shortcut{"--architecture", "NAME", "model.architecture", "Such as cnn_lstm, bilstm or desg"},
    Shortcut{"--preset", "NAME", "model.preset", "`paper` gives the architecture its paper's sizes"},
    Shortcut{"--labels", "SET", "task.labels", "The model's label set, if not the data's own labels"},
    Shortcut{"--epochs", "N", "training.epochs", "The most passes over the data"},
    Shortcut{"--minutes", "N", "training.minutes", "A time budget"},
    Shortcut{"--batch", "N", "training.batch", "Examples in each update, over all processes"},
    Shortcut{"--learning-rate", "X", "training.learning_rate", "The highest learning rate"},
    Shortcut{"--threads", "N", "training.threads", "Threads to use, if not all cores"},
    Shortcut{"--device", "NAME", "training.device",
             "cpu, cuda (the GPU of LOCAL_RANK, or the first) or cuda:N"},
    Shortcut{"--seed", "N", "seed", "The seed of every random choice"},
};

}  // namespace

void add_train_command(Command program, std::function<void(const TrainArguments&)> run) {
  Command command = program.subcommand(
      "train", "Train a classifier or a reply model. An interrupted run resumes when it is started again.",
      {"mien train --data feelings.csv --output my.safetensors",
       "mien train --data dialogues/ --output replies.safetensors --minutes 10",
       "mien train recipes/reply-en.toml --data-dir corpora --set model.hidden=384",
       "torchrun --standalone --nproc-per-node 2 --no-python mien train my.toml --device cuda"});
  const auto arguments = std::make_shared<TrainArguments>();
  const auto shortcuts = std::make_shared<std::array<std::vector<std::string>, kShortcuts.size()>>();
  command.option("recipe", arguments->recipe, "A TOML recipe; --data needs none").value_name("FILE");
  command.option("--data", arguments->data, "Labelled texts or dialogues, in place of the recipe's")
      .value_name("PATH");
  command.option("--validation", arguments->validation, "Validation data, if not split from --data")
      .value_name("PATH");
  command.option("--test", arguments->test, "Test data, if not split from --data").value_name("PATH");
  command.option("--data-dir", arguments->data_folder, "The folder that the recipe's data paths start from")
      .value_name("DIR");
  for (std::size_t index = 0; index < kShortcuts.size(); ++index) {
    command.option(kShortcuts[index].option, (*shortcuts)[index], kShortcuts[index].help)
        .value_name(kShortcuts[index].value_name);
  }
  command.option("--set", arguments->overrides, "Any setting of a recipe").value_name("SECTION.NAME=VALUE");
  command.option("--curves", arguments->curves, "Draw the loss and accuracy by epoch").value_name("FILE.svg");
  command.flag("--restart", arguments->restart, "Discard the checkpoint of an earlier run");
  add_read_options(command, arguments->reading);
  command.action([arguments, shortcuts, run = std::move(run)] {
    if (arguments->data.empty() && arguments->recipe.empty())
      throw UsageError("give a recipe or --data; see mien train --help");
    if (arguments->data.empty() && !(arguments->validation + arguments->test).empty()) {
      throw UsageError("--validation and --test go with --data");
    }
    for (std::size_t index = 0; index < kShortcuts.size(); ++index) {
      for (const std::string& value : (*shortcuts)[index])
        arguments->overrides.push_back(fmt::format("{}={}", kShortcuts[index].setting, value));
    }
    run(*arguments);
  });
}

void add_train(Command program, char** argv) {
  add_train_command(program, [argv](const TrainArguments&) {
    const Path trainer = program_path("mien-train");
    ::execv(trainer.c_str(), argv);
    if (errno != ENOENT) throw Error("cannot start {}: {}", trainer.string(), std::strerror(errno));
    throw Error(
        "the trainer is not installed; install the package mien-train, or in a checkout use `./run train "
        "...`, "
        "which installs libtorch and builds it");
  });
}

}  // namespace mien::cli
