#include <fmt/core.h>

#include "output/send/frame_text.h"

namespace mien {
namespace {

std::unique_ptr<Destination> open(const Request& request) {
  auto format = std::make_unique<JsonFrames>(request.rig);
  format->head =
      fmt::format(R"({{"format":"mien-frames","version":1,"rig":{},"frames_per_second":{},"frames":[)"
                  "\n",
                  json_string(request.rig.name()), kFramesPerSecond);
  format->separator = ",\n";
  format->tail = "\n]}\n";
  return open_frame_text(request, std::move(format));
}

}  // namespace

extern const DestinationKind kJsonDestination{
    .schemes = "json", .example = "json:FILE", .open = open, .writes_file = true};

}  // namespace mien
