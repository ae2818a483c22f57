#include <fmt/core.h>
#include <unistd.h>

#include <iostream>
#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "corpus/input/input.h"
#include "output/calibration.h"
#include "text/unicode.h"

namespace mien::cli {
namespace {

struct ServoOptions {
  CalibrationOptions calibration;
  std::vector<std::string> moves;
};

void print(std::optional<double> pulse) {
  std::cout << (!pulse ? "unknown" : *pulse == 0 ? "off" : fmt::format("{:g}", *pulse)) << '\n' << std::flush;
}

void follow_input(Calibration& servo) {
  const bool typed = isatty(STDIN_FILENO) != 0;
  if (typed) std::cerr << "Type microseconds (1500), a step (+10 or -10) or off. Ctrl-D ends.\n";
  print(servo.pulse());
  SkipLog unused;
  Input input("-", {.encoding = "utf-8"}, unused);
  for (std::string_view line; input.next_line(line);) {
    if (trimmed(line).empty()) continue;
    double goal = 0;
    try {
      goal = servo.goal_of(line, servo.pulse());
    } catch (const Error& error) {
      if (!typed) throw;
      std::cerr << error.what() << '\n';
      continue;
    }
    servo.move_to(goal);
    print(servo.pulse());
  }
}

void calibrate(ServoOptions options) {
  options.calibration.report = [](const std::string& line) { std::cerr << "mien: " << line << '\n'; };
  Calibration servo(options.calibration);
  if (options.moves.empty()) return follow_input(servo);
  // A mistake in any move is found before the first.
  std::vector<double> goals;
  goals.reserve(options.moves.size());
  for (const std::string& move : options.moves) {
    goals.push_back(servo.goal_of(move, goals.empty() ? servo.pulse() : goals.back()));
  }
  for (const double goal : goals) {
    servo.move_to(goal);
    print(servo.pulse());
  }
}

}  // namespace

void add_servo(Command program) {
  const auto options = std::make_shared<ServoOptions>();
  Command command = program.subcommand(
      "servo", "Move one servo slowly, to find its limits",
      {"mien servo maestro:///dev/ttyACM0 0 1500", "mien servo pca9685:///dev/i2c-1 2 1500 +50 +50 off",
       "mien servo maestro:///dev/ttyACM0 jaw min max rest --rig head.toml"});
  command.option("board", options->calibration.url, "A servo board's URL, as for --send").required();
  command.option("channel", options->calibration.channel, "The board's channel, or its name in the rig")
      .required();
  command.option("moves", options->moves,
                 "Microseconds, steps such as +10, off, or the rig's min, max and rest. Without any, they "
                 "are read from standard input");
  command.option("--rig", options->calibration.rig, "Keep within this rig's limits for the servo")
      .value_name("RIG");
  command.option("--speed", options->calibration.speed, "Microseconds of pulse a second").range(25, 5000);
  command.action([options] { calibrate(*options); });
}

}  // namespace mien::cli
