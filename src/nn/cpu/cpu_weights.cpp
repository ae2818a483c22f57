#include "nn/cpu/cpu_weights.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace mien::nn {
namespace {

// Common words come first and get the room. Pages that stay unused cost no memory.
constexpr std::size_t kMaxFoldedBytes = 64 << 20;

// Rows are read in no order, and with small pages nearly each would cost a look-up of its page.
std::int8_t* allocate_large_pages(std::size_t bytes) {
  constexpr std::size_t kPage = 2 << 20;
  void* start = std::aligned_alloc(kPage, (bytes / kPage + 1) * kPage);
  if (!start) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  madvise(start, bytes / kPage * kPage, MADV_HUGEPAGE);  // only advice, so a refusal does no harm
#endif
  return static_cast<std::int8_t*>(start);
}

}  // namespace

FoldedTable::FoldedTable(int words, int width)
    : width_(width),
      capacity_(std::clamp<std::size_t>(kMaxFoldedBytes / width_, 1, words)),
      slots_(words),
      rows_(allocate_large_pages(capacity_ * width_), std::free) {}

void FoldedTable::store(int word, const FoldedWord& folded) {
  // It never waits: the word can be stored the next time, and in a forked process the holder may be gone.
  const std::unique_lock lock(storing_, std::try_to_lock);
  if (!lock || stored_ == capacity_ || find(word).values) return;
  std::copy_n(static_cast<const std::int8_t*>(folded.values), width_, &rows_[stored_ * width_]);
  slots_[word].store({++stored_, folded.scale}, std::memory_order_release);
}

CpuWeights::CpuWeights(std::vector<Matrix> matrices)
    : matrices_(std::move(matrices)), layouts_(std::make_unique<Layouts[]>(matrices_.size())) {}

}  // namespace mien::nn
