#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "nn/cpu/packed.h"
#include "nn/weights.h"

namespace mien::nn {

// A convolution over embeddings is a sum of one table row for each word and tap. The whole table would be
// many times the model's size, so a word's row is kept from the first time that any thread works it out.
class FoldedTable {
 public:
  FoldedTable(int words, int width);

  // Null until the word is stored.
  const float* find(int word) const {
    const int slot = slots_[word].load(std::memory_order_acquire);
    return slot == 0 ? nullptr : &rows_[(slot - 1) * width_];
  }
  // Does nothing once the table has reached its memory limit.
  void store(int word, const float* row);

 private:
  std::size_t width_;
  int capacity_;
  int stored_ = 0;
  std::mutex storing_;
  std::vector<std::atomic<int>> slots_;  // one more than the word's row; rows fill in the order first seen
  hwy::AlignedFreeUniquePtr<float[]> rows_;
};

// A model's weights, shared by all threads. Each faster layout is made when it is first needed.
class CpuWeights {
 public:
  explicit CpuWeights(std::vector<Matrix> matrices);

  const Matrix& matrix(Parameter parameter) const { return matrices_[parameter.index]; }
  // A one-row parameter, or null for none.
  const float* row(Parameter parameter) const {
    return parameter ? matrix(parameter).values.data() : nullptr;
  }
  const PackedMatrix& packed(Parameter parameter) const;
  FoldedTable& folded(Parameter table, Parameter taps) const;

 private:
  struct Layouts {
    std::once_flag packing;
    std::once_flag folding;
    std::optional<PackedMatrix> packed;
    std::optional<FoldedTable> folded;
  };

  std::vector<Matrix> matrices_;
  std::unique_ptr<Layouts[]> layouts_;
};

}  // namespace mien::nn
