#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "output/destinations.h"
#include "output/send/url.h"

namespace mien {

class ServoBoard;

// A frame as one destination sees it.
struct Pose {
  double time = 0;  // in seconds on the audio's clock, with the destination's delay
  Doing doing;
  std::vector<double> values;  // by channel
};

// One place that frames go to. Its constructor checks all that it can, and moves nothing.
class Destination {
 public:
  virtual ~Destination() = default;
  virtual bool live() const { return false; }
  // Each stage is passed by all destinations before the next, so that they wait side by side.
  virtual void start() {}
  virtual void await_start() {}
  virtual void send(const Pose& pose) = 0;
  // No more frames will come. Without `complete`, the performance was broken off.
  virtual void end(bool /*complete*/) {}
  // Only after a complete performance.
  virtual void finish() = 0;
  // After finish(): whether it ever took a frame.
  virtual bool reached() const { return true; }
};

// What a destination is opened with. The rig outlives it.
struct Request {
  Url& url;
  const Rig& rig;
  double delay = 0;                  // seconds
  Report report;                     // puts the destination's name before each line
  std::function<bool()> in_a_hurry;  // may be empty
};

// Each kind is defined in a file of its own, and listed in kinds.cpp. docs/extending.md has an example.
struct DestinationKind {
  std::string_view schemes;  // with spaces between; for a kind that writes a file, also its endings
  std::string_view example;
  // A servo board has `open_board`, and any other kind `open`.
  std::unique_ptr<Destination> (*open)(const Request&) = nullptr;
  std::unique_ptr<ServoBoard> (*open_board)(Url&, const Report&) = nullptr;
  bool writes_file = false;  // at the URL's place
  // For receivers that know only certain channels: the rig to use unless the user's suits them.
  std::string_view own_rig;
  bool (*suits)(const Rig&) = nullptr;
};

// By the scheme, or else by the file's ending. Throws a UsageError that lists the kinds.
const DestinationKind& kind_of(const Url& url);

}  // namespace mien
