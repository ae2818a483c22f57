#include "output/send/frame_text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "base/json_object.h"
#include "base/writing.h"
#include "output/send/descriptor.h"
#include "output/send/receiver.h"

namespace mien {
namespace {

class FrameFile final : public Destination {
 public:
  FrameFile(const Path& path, std::unique_ptr<FrameFormat> format)
      : name_(path.string()), file_(path), format_(std::move(format)) {
    file_.stream() << format_->head;
  }

  void send(const Pose& pose) override {
    row_ = std::exchange(first_, false) ? "" : format_->separator;
    format_->append(pose, row_);
    require_written(file_.stream() << row_, name_);
  }

  void end(bool complete) override {
    if (complete) require_written(file_.stream() << format_->tail << std::flush, name_);
  }

  void finish() override { file_.commit(); }

 private:
  std::string name_;
  OutputFile file_;
  std::unique_ptr<FrameFormat> format_;
  std::string row_;
  bool first_ = true;
};

// Rows are written whole or not at all, even when the reader stalls in the middle of one.
class FramePipe final : public Receiver {
 public:
  FramePipe(std::string path, std::unique_ptr<FrameFormat> format)
      : Receiver({}), path_(std::move(path)), format_(std::move(format)) {}

  bool connect(std::vector<double>& /*shown*/) override {
    if (!pipe_) {
      // Standard output is shared with other programs, so it is left blocking.
      pipe_ = Descriptor(path_ == "-" ? dup(STDOUT_FILENO)
                                      : open(path_.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
      if (!pipe_)
        throw errno == ENXIO ? Error("nothing is reading the pipe") : system_failure("cannot open it");
      unwritten_ = format_->head;
      first_ = true;
    }
    flush();
    return true;
  }

  void show(const Pose& pose) override {
    // A row that is begun counts as shown, since it will be completed.
    flush();
    if (!std::exchange(first_, false)) unwritten_ = format_->separator;
    format_->append(pose, unwritten_);
    write_some(0);
  }

  void keep_alive() override { flush(); }

  void close() override {
    unwritten_ += format_->tail;
    flush();
  }

  void drop() noexcept override {}

 private:
  void flush() {
    if (!write_some(1)) throw Error("the reader has stopped reading");
  }

  // Whether all was written.
  bool write_some(double seconds) {
    try {
      unwritten_.erase(0, pipe_.write(unwritten_, seconds));
      return unwritten_.empty();
    } catch (const Error&) {
      pipe_ = {};
      if (path_ == "-") throw Refusal("the reader has closed the pipe");
      throw Error("nothing is reading the pipe");
    }
  }

  std::string path_;
  std::unique_ptr<FrameFormat> format_;
  Descriptor pipe_;
  std::string unwritten_;
  bool first_ = true;
};

}  // namespace

std::unique_ptr<Destination> open_frame_text(const Request& request, std::unique_ptr<FrameFormat> format) {
  const std::string& path = request.url.place;
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (request.url.may_skip && (path == "-" || is_fifo(status) || is_character_file(status))) {
    return open_live(request, std::make_unique<FramePipe>(path, std::move(format)));
  }
  return std::make_unique<FrameFile>(path, std::move(format));
}

JsonFrames::JsonFrames(const Rig& rig) : decimals_(rig.decimals) {
  for (const Channel& channel : rig.channels) names_.push_back(json_string(channel.name));
}

void JsonFrames::append(const Pose& pose, std::string& text) const {
  fmt::format_to(std::back_inserter(text),
                 R"({{"time":{:.6f},"action":{},"intensity":{:.3f},"viseme":"{}","channels":{{)", pose.time,
                 pose.doing.action.empty() ? "null" : json_string(pose.doing.action), pose.doing.intensity,
                 kVisemeNames[static_cast<int>(pose.doing.viseme)]);
  for (std::size_t channel = 0; channel < names_.size(); ++channel) {
    if (channel > 0) text += ',';
    text += names_[channel];
    text += ':';
    append_number(pose.values[channel], decimals_, text);
  }
  text += "}}";
}

// Values are whole ticks, and formatting them as integers is several times faster.
void append_number(double value, int decimals, std::string& text) {
  static constexpr std::array<double, 7> kTicks{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
  const long long ticks = std::llround(value * kTicks.at(decimals));
  const fmt::format_int digits(std::abs(ticks));
  if (ticks < 0) text += '-';
  text.append(std::max(decimals + 1 - static_cast<int>(digits.size()), 0), '0');
  text.append(digits.data(), digits.size());
  if (decimals > 0) text.insert(text.end() - decimals, '.');
}

std::string json_string(std::string_view text) {
  std::string quoted;
  append_json_string(text, quoted);
  return quoted;
}

}  // namespace mien
