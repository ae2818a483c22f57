#include "nn/cpu/cpu_weights.h"

#include <algorithm>

namespace mien::nn {
namespace {

// Common words come first and get the room. Pages that stay unused cost no memory.
constexpr std::size_t kMaxFoldedBytes = 64 << 20;

}  // namespace

FoldedTable::FoldedTable(int words, int width)
    : width_(width),
      capacity_(std::clamp<std::size_t>(kMaxFoldedBytes / (width_ * sizeof(float)), 1, words)),
      slots_(words),
      rows_(hwy::AllocateAligned<float>(capacity_ * width_)) {
  if (!rows_) throw std::bad_alloc();
}

void FoldedTable::store(int word, const float* row) {
  const std::lock_guard lock(storing_);
  if (stored_ == capacity_ || find(word)) return;
  std::copy_n(row, width_, &rows_[stored_ * width_]);
  slots_[word].store(++stored_, std::memory_order_release);
}

CpuWeights::CpuWeights(std::vector<Matrix> matrices)
    : matrices_(std::move(matrices)), layouts_(std::make_unique<Layouts[]>(matrices_.size())) {}

const PackedMatrix& CpuWeights::packed(Parameter parameter) const {
  Layouts& layouts = layouts_[parameter.index];
  std::call_once(layouts.packing, [&] { layouts.packed.emplace(matrix(parameter)); });
  return *layouts.packed;
}

FoldedTable& CpuWeights::folded(Parameter table, Parameter taps) const {
  Layouts& layouts = layouts_[taps.index];
  std::call_once(layouts.folding, [&] { layouts.folded.emplace(matrix(table).rows, matrix(taps).rows); });
  return *layouts.folded;
}

}  // namespace mien::nn
