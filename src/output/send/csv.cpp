#include "output/send/frame_text.h"

namespace mien {
namespace {

class CsvFrames final : public FrameFormat {
 public:
  explicit CsvFrames(const Rig& rig) : decimals_(rig.decimals) {
    head = "time";
    for (const Channel& channel : rig.channels) head += ',' + channel.name;
    head += '\n';
  }

  void append(const Pose& pose, std::string& text) const override {
    append_number(pose.time, 6, text);
    for (const double value : pose.values) {
      text += ',';
      append_number(value, decimals_, text);
    }
    text += '\n';
  }

 private:
  int decimals_;
};

std::unique_ptr<Destination> open(const Request& request) {
  return open_frame_text(request, std::make_unique<CsvFrames>(request.rig));
}

}  // namespace

extern const DestinationKind kCsvDestination{
    .schemes = "csv", .example = "csv:FILE", .open = open, .writes_file = true};

}  // namespace mien
