#include "nn/cpu/cpu_weights.h"

#include <algorithm>

namespace mien::nn {
namespace {

// Common words come first and get the room. Pages that stay unused cost no memory.
constexpr std::size_t kMaxFoldedBytes = 64 << 20;

}  // namespace

FoldedTable::FoldedTable(int words, int width)
    : width_(width),
      capacity_(std::clamp<std::size_t>(kMaxFoldedBytes / width_, 1, words)),
      slots_(words),
      rows_(hwy::AllocateAligned<std::int8_t>(capacity_ * width_)) {
  if (!rows_) throw std::bad_alloc();
}

void FoldedTable::store(int word, const FoldedWord& folded) {
  const std::lock_guard lock(storing_);
  if (stored_ == capacity_ || find(word).values) return;
  std::copy_n(static_cast<const std::int8_t*>(folded.values), width_, &rows_[stored_ * width_]);
  slots_[word].store({++stored_, folded.scale}, std::memory_order_release);
}

CpuWeights::CpuWeights(std::vector<Matrix> matrices)
    : matrices_(std::move(matrices)), layouts_(std::make_unique<Layouts[]>(matrices_.size())) {}

}  // namespace mien::nn
