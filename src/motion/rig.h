#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "motion/controls.h"

namespace mien {

// One servo or blend shape.
struct Channel {
  std::string name;
  double min = 0;
  double max = 1;
  double rest = 0;
  double speed = 1;  // units a second, at most
  Controls moves{};  // how far each control at 1 takes the channel from rest

  // How far a pose takes the channel from rest, before any limit.
  double offset(const Controls& pose) const;
  // Such a channel is at rest whenever the lips close.
  bool opens_lips() const { return moves[kJawOpen] != 0; }
  bool shapes_speech() const { return opens_lips() || moves[kLipsRound] != 0 || moves[kLipsPress] != 0; }
};

// A body as data. docs/performing.md describes the file.
struct Rig {
  Path path;
  int decimals = 0;  // of every value in a frame
  std::vector<Channel> channels;

  // A shipped rig's name, or a file.
  static Rig load(const std::string& name_or_path);

  // Limits are kept in ticks, units of the last decimal, so that rounding cannot break them.
  double ticks_per_unit() const;
  // The most whole ticks that a channel may move in one frame.
  double ticks_per_frame(const Channel& channel) const;
};

}  // namespace mien
