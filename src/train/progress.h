#pragma once

#include <fmt/core.h>

#include <chrono>
#include <string>

namespace mien {

// All processes of a run but one hide their notes and bars.
void hide_progress();
bool shows_progress();

// A line on standard error.
template <class... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
  if (shows_progress()) fmt::print(stderr, "{}\n", fmt::format(format, std::forward<Args>(args)...));
}

// Seconds since it was made.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// A bar with the time left, on standard error. It is redrawn in place on a terminal; a log gets a line now
// and then.
class ProgressBar {
 public:
  // `done` is the share that is already behind, for a run that resumes.
  explicit ProgressBar(std::string title, double done = 0);
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void show(double done, const std::string& detail = "");
  // Writes a line above the bar.
  void say(const std::string& line);

 private:
  void erase() const;

  std::string title_;
  double first_done_;
  bool terminal_;
  Stopwatch watch_;
  double shown_at_ = 0;
};

}  // namespace mien
