#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/files.h"
#include "motion/frames.h"
#include "motion/rig.h"

namespace mien {

// Takes one line for the user, such as that a receiver is gone or back.
using Report = std::function<void(const std::string&)>;

struct DestinationOptions {
  std::string rig;                // as --rig: a shipped rig's name or a file; empty when the user chose none
  std::vector<std::string> urls;  // as --send; docs/outputs.md lists them
  Path frames;                    // as --frames: JSON for .json, JSON Lines for .jsonl, otherwise CSV
  std::vector<Path> other_files;  // inputs and other outputs, such as --wav, that no destination may write to
  Report report;                  // called from any thread, but never from two at once
  // Asked during finish(), as after Ctrl-C. While it is true, nothing waits but the way to rest.
  std::function<bool()> in_a_hurry;
};

// Everywhere that a performance's frames go. Each destination has its own rig and delay:
//
//   Destinations destinations(options);
//   Mixer mixer(destinations.rigs());
//   ... destinations.send(mixer.next()) ...
//   destinations.finish();
//
// One thread at a time may call it.
class Destinations {
 public:
  // Throws on a wrong URL or rig, and on a file or device that cannot be opened, before anything moves. A
  // receiver on the network that is not there yet is only reported. Returns when the servos are awake.
  explicit Destinations(const DestinationOptions& options);
  // Leaves live destinations at rest, wherever the last frame was. Files that were not finished are dropped.
  ~Destinations();

  // The rigs that each Frame must hold, in order. The first is options.rig, or ren-xin.
  const std::vector<Rig>& rigs() const;
  // Whether any destination shows frames as they come. They must then be sent in real time, sound or not.
  bool live() const;
  // Whether frames go to standard output, so that nothing else should.
  bool uses_standard_output() const;

  // Never waits for a live destination, and never throws because of one.
  void send(const Frame& frame);
  // Waits until the live destinations have played out their delay and are at rest (a dead one is not waited
  // for), closes them, and puts the files in place. False when every destination stayed dead.
  bool finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// One example of each kind of URL, for help texts.
std::vector<std::string> destination_examples();

}  // namespace mien
