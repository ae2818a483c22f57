#include "nn/cpu/word_folder.h"

#include <algorithm>

#include "nn/layers.h"

namespace mien::nn {
namespace {

void prefetch(const void* start, std::size_t bytes) {
  for (std::size_t line = 0; line < bytes; line += 64)
    __builtin_prefetch(static_cast<const char*>(start) + line);
}

}  // namespace

const FoldedWord* WordFolder::locate(Parameter table, Integers rows, bool int8) const {
  const Matrix& matrix = weights.matrix(table);
  const std::size_t width = matrix.cols;
  const std::span<FoldedWord> found = arena.take<FoldedWord>(rows.size());
  if (int8 && !matrix.quantised.empty()) {
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const std::size_t row = std::max(rows[index], 0);
      const std::int8_t* values = &matrix.quantised[row * width];
      prefetch(values, width);
      found[index] = {values, matrix.scales[row] * static_cast<float>(rows[index] >= 0)};
    }
    return found.data();
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::span<float> row = arena.take<float>(width);
    matrix.copy_row(std::max(rows[index], 0), row.data());
    found[index] = int8 ? quantised(row) : FoldedWord{row.data(), 1};
    if (rows[index] < 0) found[index].scale = 0;
  }
  return found.data();
}

FoldedWord WordFolder::quantised(std::span<const float> row) const {
  std::int8_t* values = arena.take<std::int8_t>(row.size()).data();
  return {values, kernels.quantise(row.data(), row.size(), values)};
}

std::span<FoldedWord> WordFolder::fold_text(Parameter table, Parameter taps, int width, Integers ids) const {
  const std::span<FoldedWord> words = arena.take<FoldedWord>(ids.size() + width - 1);
  fold(table, taps, ids, &words[width / 2]);
  const FoldedWord beyond_the_ends{words[width / 2].values, 0};
  std::fill_n(words.begin(), width / 2, beyond_the_ends);
  std::fill_n(words.rbegin(), (width - 1) / 2, beyond_the_ends);
  return words;
}

// Only quantised models keep their words' rows, since those are rounded to int8 too.
void WordFolder::fold(Parameter table, Parameter taps, Integers ids, FoldedWord* words) const {
  const auto times_taps = [&](Integers some) {
    return backend.read(
        backend.linear(embed_marked(backend, table, weights.matrix(table).rows, some), {taps}));
  };
  const std::size_t width = weights.matrix(taps).rows;
  if (weights.matrix(taps).quantised.empty()) {
    const std::span<const float> rows = times_taps(ids);
    for (std::size_t row = 0; row < ids.size(); ++row) words[row] = {&rows[row * width], 1};
    return;
  }
  FoldedTable& known = weights.folded(table, taps);
  const Matrix& embeddings = weights.matrix(table);
  bool all_known = true;
  for (std::size_t index = 0; index < ids.size(); ++index) {
    words[index] = known.find(ids[index]);
    if (words[index].values) {
      prefetch(words[index].values, width);
      continue;
    }
    all_known = false;
    const std::size_t row = ids[index] % embeddings.rows;
    if (embeddings.quantised.empty()) continue;
    prefetch(&embeddings.quantised[row * embeddings.cols], embeddings.cols);
    __builtin_prefetch(&embeddings.scales[row]);
  }
  for (std::size_t index = 0; !all_known && index < ids.size(); ++index) {
    if (words[index].values) continue;
    words[index] = quantised(times_taps(ids.subspan(index, 1)));
    known.store(ids[index], words[index]);
  }
}

}  // namespace mien::nn
