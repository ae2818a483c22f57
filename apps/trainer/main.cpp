#include <atomic>
#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/train_arguments.h"
#include "train/train.h"

namespace {

std::atomic<bool> interrupted = false;

// A second signal ends the program at once.
const std::atomic<bool>& watch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int received) {
      interrupted = true;
      std::signal(received, SIG_DFL);
    });
  }
  return interrupted;
}

// The training thread is busy or stuck, so nothing can be unwound.
void quit(const std::string& message) {
  std::cerr << "mien: " + message + "\n";
  std::_Exit(1);
}

void run(const mien::cli::TrainArguments& arguments) {
  mien::RecipeRequest request{
      .file = arguments.recipe, .data_folder = arguments.data_folder, .overrides = arguments.overrides};
  for (const std::string& path : arguments.data)
    request.sources.push_back({.path = path, .reading = arguments.reading});
  if (!request.sources.empty()) {
    request.sources.front().validation = arguments.validation;
    request.sources.front().test = arguments.test;
  }
  const mien::Place place = mien::place_from_environment();
  if (place.size > 1) std::signal(SIGPIPE, SIG_IGN);  // a write to a lost process should fail with a message
  std::cout << mien::train(mien::load_recipe(request),
                           {arguments.restart, arguments.curves, watch_interrupts, place, quit});
}

}  // namespace

int main(int argc, char** argv) {
  return mien::cli::run_program(argc, argv, "mien", "Mien's trainer, which `mien train` starts.", {},
                                [](mien::cli::Command program) { add_train_command(program, run); });
}
