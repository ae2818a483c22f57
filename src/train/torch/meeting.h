#pragma once

#include <chrono>
#include <string>
#include <torch/csrc/distributed/c10d/Store.hpp>

#include "train/team.h"

namespace mien {

struct Meeting {
  c10::intrusive_ptr<c10d::Store> server;  // only in the process that opened the store
  c10::intrusive_ptr<c10d::Store> store;   // without the keys of any earlier attempt
};

// Returns once all processes have reached the store.
Meeting meet(const Place& place, std::chrono::milliseconds patience);

// This machine's address on the route to the store.
std::string address_towards(const Place& place);

}  // namespace mien
