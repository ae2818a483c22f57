#pragma once

#include <span>

#include "nn/cpu/arena.h"
#include "nn/cpu/cpu_weights.h"

namespace mien::nn {

// Finds or works out the table rows that a convolution over words adds up. They are valid until the arena is
// rewound.
struct WordFolder {
  // The text's words, with zeros beyond its ends for a convolution of this width.
  std::span<FoldedWord> fold_text(Parameter table, Parameter taps, int width, Integers ids) const;
  // A table's rows as int8 or as floats, with their reads from memory begun. Row -1 counts as zeros.
  const FoldedWord* locate(Parameter table, Integers rows, bool int8) const;

  Backend& backend;
  Arena& arena;  // the back end's
  const CpuWeights& weights;
  const Kernels& kernels;

 private:
  void fold(Parameter table, Parameter taps, Integers ids, FoldedWord* words) const;
  FoldedWord quantised(std::span<const float> row) const;
};

}  // namespace mien::nn
