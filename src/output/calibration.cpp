#include "output/calibration.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "base/numbers.h"
#include "output/send/servos.h"
#include "text/unicode.h"

namespace mien {

Calibration::Calibration(const CalibrationOptions& options) : speed_(options.speed) {
  Url url = concerning(options.url, [&] { return Url::parse(options.url); });
  report_ = [report = options.report, name = url.name](const std::string& line) {
    if (report) report(name + ": " + line);
  };
  concerning(url.name, [&] {
    const auto open_board = kind_of(url).open_board;
    if (!open_board) throw UsageError("it is not a servo board, such as maestro:///dev/ttyACM0");
    board_ = open_board(url, report_);
    for (const char* setting : {"delay", "wake", "release"}) url.text(setting);  // they mean nothing here
    CalibrationOptions chosen = options;
    chosen.rig = url.text("rig", options.rig);
    url.reject_unknown();
    choose_servo(chosen);
    board_->open();
    board_->prepare();
    pulse_ = board_->pulse(servo_.channel);
  });
}

Calibration::~Calibration() = default;

void Calibration::choose_servo(const CalibrationOptions& options) {
  servo_.channel = whole_text_as<int>(options.channel).value_or(-1);
  if (!options.rig.empty()) {
    const Rig rig = Rig::load(options.rig);
    for (const Channel& channel : rig.channels) {
      if (channel_ || !channel.servo) continue;
      if (channel.name != options.channel && channel.servo->channel != servo_.channel) continue;
      servo_ = *channel.servo;
      channel_ = channel;
    }
    if (!channel_) throw UsageError("the rig {} has no servo {}", rig.name(), options.channel);
  }
  if (servo_.channel < 0 || servo_.channel >= board_->channels()) {
    throw UsageError("the channel must be from 0 to {}, or a name in the --rig, not {}",
                     board_->channels() - 1, options.channel);
  }
}

double Calibration::goal_of(std::string_view move, std::optional<double> from) const {
  const std::string word = folded(trimmed(move));
  if (word == "off") return 0;
  if (word == "min" || word == "max" || word == "rest") {
    if (!channel_) throw Error("{} needs a --rig", word);
    return pulse_for(*channel_, servo_,
                     word == "min"   ? channel_->min
                     : word == "max" ? channel_->max
                                     : channel_->rest);
  }
  const std::optional<double> number =
      whole_text_as<double>(std::string_view(word).substr(word.starts_with('+')));
  if (!number)
    throw Error("\"{}\" is not a move; give microseconds such as 1500, a step such as +10, or off", word);
  const bool is_step = word.starts_with('+') || word.starts_with('-');
  if (is_step && from.value_or(0) == 0)
    throw Error("a step needs a pulse to start from; give one first, such as 1500");
  const double goal = *number + (is_step ? from.value_or(0) : 0);
  if (!(goal >= servo_.min_pulse && goal <= servo_.max_pulse)) {
    throw Error("{:g} µs is outside {}, {:g} to {:g} µs", goal,
                channel_ ? "the rig's limits" : "what servos take", servo_.min_pulse, servo_.max_pulse);
  }
  return goal;
}

void Calibration::move_to(double goal) {
  const auto frame = std::chrono::duration<double>(1.0 / kFramesPerSecond);
  const double step = speed_ * frame.count();
  board_->limit_speed(servo_.channel, speed_);
  // Where a servo that is off stands, nobody knows: it can only be sent straight to the goal.
  double at = pulse_.value_or(0) == 0 || goal == 0 ? goal : pulse_.value_or(0);
  double sent = 0;
  do {
    at = std::clamp(goal, at - step, at + step);
    sent = goal == 0 ? 0 : possible_pulse(*board_, servo_, at);
    board_->set_pulse(servo_.channel, sent);
    std::this_thread::sleep_for(frame);
  } while (at != goal);

  // The board may lag behind, or have narrower limits of its own.
  pulse_ = board_->pulse(servo_.channel);
  for (std::optional<double> before; pulse_ && pulse_ != sent && pulse_ != before;) {
    std::this_thread::sleep_for(6 * frame);
    before = std::exchange(pulse_, board_->pulse(servo_.channel));
  }
  pulse_ = pulse_.value_or(sent);
  if (pulse_ != sent) report_(fmt::format("the board's own limits stop the channel short of {:g} µs", sent));
}

}  // namespace mien
