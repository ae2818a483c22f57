#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/error.h"
#include "output/send/destination.h"

namespace mien {

// A failure that trying again would not mend, such as a user's no.
class Refusal : public Error {
 public:
  using Error::Error;
};

// Something that shows frames as they come. It gets a thread of its own, so its methods may wait, for a
// second or two. After any of them throws, the failure is reported, and drop() and connect() follow.
class Receiver {
 public:
  struct Traits {
    bool moves_hardware = false;  // late frames are skipped, never sent in a burst
    bool must_wake = false;       // the performance waits for the first connect(), however long that takes
  };

  explicit Receiver(Traits traits) : traits(traits) {}
  virtual ~Receiver() = default;

  // False while it waits for a person; it is then called again. `shown` holds the channels' last values, and
  // motion goes on from there: a receiver that knows better corrects them.
  virtual bool connect(std::vector<double>& shown) = 0;
  virtual void show(const Pose& pose) = 0;
  // Called a few times a second while there is nothing to show.
  virtual void keep_alive() {}
  // The orderly end, after the last frame.
  virtual void close() {}
  virtual void drop() noexcept = 0;

  const Traits traits;
  std::atomic<bool> abandoned = false;  // set from another thread: whatever waits should give up
};

// Passes on each different line once, and no more than a screenful.
Report without_repeats(Report report);

// Sends a receiver each frame after the request's delay, without ever making the caller wait. No channel goes
// further from one frame to the next than its speed allows, whatever was skipped, and all end at rest.
std::unique_ptr<Destination> open_live(const Request& request, std::unique_ptr<Receiver> receiver);

// The DestinationKind::open of a receiver that is made from the request.
template <class Made>
std::unique_ptr<Destination> open_receiver(const Request& request) {
  return open_live(request, std::make_unique<Made>(request));
}

}  // namespace mien
