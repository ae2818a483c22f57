#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <vector>

namespace mien::nn {

// Scratch memory that is handed out in order and taken back all at once. Its blocks are kept, so a repeated
// job allocates nothing.
class Arena {
 public:
  template <class T>
  std::span<T> take(std::size_t count) {
    const std::size_t bytes = (count * sizeof(T) / kAlignment + 1) * kAlignment;
    while (block_ < blocks_.size() && used_ + bytes > blocks_[block_].end) used_ = blocks_[block_++].end;
    if (block_ == blocks_.size()) add_block(bytes);
    std::uint8_t* start = &blocks_[block_].bytes[used_ - blocks_[block_].begin];
    used_ += bytes;
    return {reinterpret_cast<T*>(start), count};
  }

  std::size_t mark() const { return used_; }
  void rewind(std::size_t mark) {
    used_ = mark;
    while (block_ > 0 && blocks_[block_].begin > used_) --block_;
  }

 private:
  static constexpr std::size_t kAlignment = 64;

  // Positions count on from one block to the next.
  struct Block {
    hwy::AlignedFreeUniquePtr<std::uint8_t[]> bytes;
    std::size_t begin;
    std::size_t end;
  };

  void add_block(std::size_t at_least) {
    const std::size_t size = std::max({at_least, used_, std::size_t{1} << 20});
    auto bytes = hwy::AllocateAligned<std::uint8_t>(size);
    if (!bytes) throw std::bad_alloc();
    blocks_.push_back({std::move(bytes), used_, used_ + size});
  }

  std::vector<Block> blocks_;
  std::size_t block_ = 0;
  std::size_t used_ = 0;
};

}  // namespace mien::nn
