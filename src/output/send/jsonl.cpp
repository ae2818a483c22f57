#include "output/send/frame_text.h"

namespace mien {
namespace {

class JsonLines final : public JsonFrames {
 public:
  using JsonFrames::JsonFrames;

  void append(const Pose& pose, std::string& text) const override {
    JsonFrames::append(pose, text);
    text += '\n';
  }
};

std::unique_ptr<Destination> open(const Request& request) {
  return open_frame_text(request, std::make_unique<JsonLines>(request.rig));
}

}  // namespace

extern const DestinationKind kJsonLinesDestination{
    .schemes = "jsonl ndjson pipe", .example = "jsonl:PIPE", .open = open, .writes_file = true};

}  // namespace mien
