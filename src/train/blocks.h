#pragma once

#include <algorithm>

#include "base/parallel.h"

namespace mien {

// A run of items that is worth handing to a thread.
struct Block {
  static constexpr std::size_t kItems = 2048;
  static std::size_t count_for(std::size_t items) { return (items + kItems - 1) / kItems; }

  std::size_t number;
  std::size_t begin;
  std::size_t end;
  int worker;  // as in parallel_for()
};

// Covers `items` with blocks, on all cores.
inline void for_blocks(std::size_t items, const std::function<void(const Block&)>& work) {
  parallel_for(Block::count_for(items), [&](std::size_t number, int worker) {
    work({number, number * Block::kItems, std::min(items, (number + 1) * Block::kItems), worker});
  });
}

}  // namespace mien
