#include "train/progress.h"

#include <unistd.h>

#include <algorithm>

namespace mien {
namespace {

bool hidden = false;

}  // namespace

void hide_progress() { hidden = true; }
bool shows_progress() { return !hidden; }

ProgressBar::ProgressBar(std::string title, double done)
    : title_(std::move(title)), first_done_(done), terminal_(!hidden && isatty(STDERR_FILENO)) {}

void ProgressBar::show(double done, const std::string& detail) {
  constexpr int kWidth = 20;
  const double now = watch_.seconds();
  if (hidden || now - shown_at_ < (terminal_ ? 0.1 : 30) || done <= first_done_) return;
  shown_at_ = now;
  done = std::min(done, 1.0);
  const auto left = static_cast<long>(now * (1 - done) / (done - first_done_));
  erase();
  fmt::print(stderr, "{} [{:{}}] {:3.0f}%  {}:{:02} left  {}{}", title_,
             std::string(static_cast<std::size_t>(done * kWidth), '#'), kWidth, 100 * done, left / 60,
             left % 60, detail, terminal_ ? "" : "\n");
}

void ProgressBar::say(const std::string& line) {
  erase();
  note("{}", line);
}

void ProgressBar::erase() const {
  if (terminal_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace mien
