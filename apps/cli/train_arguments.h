#pragma once

#include <functional>

#include <string>
#include <vector>

#include "cli/command.h"
#include "corpus/reader.h"

namespace mien::cli {

struct TrainArguments {
  std::string recipe;
  std::string data_folder;
  std::vector<std::string> data;
  std::string validation;
  std::string test;
  ReadOptions reading;
  std::vector<std::string>
      overrides;  // "section.name=value", from --set and from the options that abridge it
  std::string curves;
  bool restart = false;
};

// The `train` command. `mien` and the trainer share it, so --help and wrong calls need no libtorch.
void add_train_command(Command program, std::function<void(const TrainArguments&)> run);

}  // namespace mien::cli
