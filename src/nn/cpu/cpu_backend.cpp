#include "nn/cpu/cpu_backend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nn/cpu/arena.h"
#include "nn/cpu/kernels.h"
#include "nn/cpu/word_folder.h"
#include "nn/layers.h"

namespace mien::nn {
namespace {

float* row_of(Tensor x, std::ptrdiff_t row = 0) { return static_cast<float*>(x.handle) + row * x.cols; }
std::size_t size_of(Tensor x) { return static_cast<std::size_t>(x.rows) * x.cols; }

float log_sigmoid(float x) { return std::min(x, 0.0F) - std::log1p(std::exp(-std::abs(x))); }

float log_add(float a, float b) { return std::max(a, b) - log_sigmoid(std::abs(a - b)); }

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const CpuWeights& weights) : weights_(weights), kernels_(kernels()) {}

  void reset() override { arena_.rewind(0); }
  std::size_t mark() override { return arena_.mark(); }

  void rewind(std::size_t mark, std::span<Tensor* const> kept) override {
    moving_.clear();
    for (const Tensor* x : kept) moving_.insert(moving_.end(), row_of(*x), row_of(*x, x->rows));
    arena_.rewind(mark);
    std::span<const float> values = moving_;
    for (Tensor* x : kept) {
      if (*x) *x = constant(values.first(size_of(*x)), x->rows, x->cols);
      values = values.subspan(size_of(*x));
    }
  }

  std::span<int> integers(std::size_t count) override { return arena_.take<int>(count); }

  Tensor constant(std::span<const float> values, int rows, int cols) override {
    const Tensor out = make(rows, cols);
    std::copy(values.begin(), values.end(), row_of(out));
    return out;
  }

  Tensor filled(float value, int rows, int cols) override {
    const Tensor out = make(rows, cols);
    std::fill_n(row_of(out), size_of(out), value);
    return out;
  }

  std::span<const float> read(Tensor x) override { return {row_of(x), size_of(x)}; }

  Tensor embed(Parameter table, Integers ids) override {
    const Matrix& matrix = weights_.matrix(table);
    const Tensor out = make(ids.size(), matrix.cols);
    for (int row = 0; row < out.rows; ++row) matrix.copy_row(ids[row], row_of(out, row));
    return out;
  }

  Tensor linear(Tensor x, const Affine& layer) override {
    if (const Matrix& matrix = weights_.matrix(layer.weight); matrix.rows == 1) {  // too few to pack
      const Tensor out = make(x.rows, 1);
      kernels_.dot_rows(matrix.values.data(), {row_of(x), x.rows, x.cols, x.cols}, row_of(out));
      if (layer.bias) shift(row_of(out), out.rows, *weights_.row(layer.bias));
      return out;
    }
    const PackedMatrix& packed = weights_.packed(layer.weight);
    const Tensor out = make(x.rows, packed.outputs);
    product(packed, weights_.row(layer.bias), row_of(x), x.rows, row_of(out));
    return out;
  }

  Tensor matmul(Tensor a, Tensor b) override {
    const Tensor out = make(a.rows, b.cols);
    for (int row = 0; row < a.rows; ++row) {
      kernels_.mix_rows(row_of(a, row), {row_of(b), b.rows, b.cols, b.cols}, row_of(out, row));
    }
    return out;
  }

  Sequences embed_convolve(Parameter table, const Affine& taps, const TokenBatch& tokens, int window,
                           float) override {
    const Matrix& matrix = weights_.matrix(taps.weight);
    const int filters = weights_.matrix(taps.bias).cols;
    const int width = matrix.rows / filters;
    const Integers lengths = pooled_lengths(*this, tokens.lengths, window);
    const Tensor out = make(std::accumulate(lengths.begin(), lengths.end(), 0), filters);
    Integers ids = tokens.ids;
    int row = 0;
    for (const int length : tokens.lengths) {
      const std::span<FoldedWord> words = folder_.fold_text(table, taps.weight, width, ids.first(length));
      for (int step = 0; step < length; step += window) {
        kernels_.convolve({&words[step], !matrix.quantised.empty(), std::min(window, length - step), width,
                           filters, weights_.row(taps.bias), row_of(out, row++)});
      }
      ids = ids.subspan(length);
    }
    return {out, lengths};
  }

  Tensor convolve_whole(const WordConvolution& layer, const TokenBatch& tokens, Integers extra_rows,
                        float) override {
    const Matrix& matrix = weights_.matrix(layer.taps.weight);
    const int filters = weights_.matrix(layer.taps.bias).cols;
    const int width = matrix.rows / filters;
    const bool int8 = !matrix.quantised.empty();
    const Tensor out = make(tokens.size(), 2 * filters);
    for (int text = 0, begin = 0; text < out.rows; begin += tokens.lengths[text++]) {
      const int length = tokens.lengths[text];
      const FoldedWord* extra =
          extra_rows.empty() ? nullptr : folder_.locate(layer.extra, extra_rows.subspan(begin, length), int8);
      const auto words =
          folder_.fold_text(layer.table, layer.taps.weight, width, tokens.ids.subspan(begin, length));
      kernels_.convolve({words.data(), int8, length, width, filters, weights_.row(layer.taps.bias),
                         row_of(out, text), extra, row_of(out, text) + filters});
    }
    return out;
  }

  Sequences pool(const Sequences& x, Pool kind, int window) override {
    const Integers lengths = pooled_lengths(*this, x.lengths, window);
    const Tensor out = make(std::accumulate(lengths.begin(), lengths.end(), 0), x.values.cols);
    int from = 0;
    int to = 0;
    for (int left : x.lengths) {
      while (left > 0) {
        const int count = std::min(left, window);
        kernels_.pool(kind, {row_of(x.values, from), count, out.cols, out.cols}, row_of(out, to++));
        from += count;
        left -= count;
      }
    }
    return {out, lengths};
  }

  Tensor recur(const Sequences& x, const RecurrentWeights& weights, bool reverse, Tensor start) override {
    if (weights.cell == Cell::gru) return gru(x, weights, reverse, start);
    const PackedMatrix& hidden = weights_.packed(weights.hidden);
    const Tensor out = make(x.values.rows, hidden.inputs);
    const Tensor inputs = linear(x.values, weights.input);
    float* sum = row_of(make(1, hidden.outputs));
    float* cell = row_of(make(1, out.cols));
    const int direction = reverse ? -1 : 1;
    int begin = 0;
    for (const int length : x.lengths) {
      std::fill_n(cell, out.cols, 0.0F);
      for (int step = 0, row = reverse ? begin + length - 1 : begin; step < length;
           ++step, row += direction) {
        if (step > 0) product(hidden, row_of(inputs, row), row_of(out, row - direction), 1, sum);
        const float* gates = step > 0 ? sum : row_of(inputs, row);
        if (weights.cell == Cell::lstm) {
          kernels_.lstm_cell(gates, cell, out.cols, row_of(out, row), cell);
        } else {
          kernels_.activate(Activation::tanh, gates, out.cols, row_of(out, row));
        }
      }
      begin += length;
    }
    return out;
  }

  LstmState lstm_step(Tensor gates, Tensor cell) override {
    const LstmState next{make(cell.rows, cell.cols), make(cell.rows, cell.cols)};
    for (int row = 0; row < cell.rows; ++row) {
      kernels_.lstm_cell(row_of(gates, row), row_of(cell, row), cell.cols, row_of(next.hidden, row),
                         row_of(next.cell, row));
    }
    return next;
  }

  Tensor attend(Tensor queries, Tensor keys, Tensor values, const Ranges& ranges,
                const AttentionOptions& options) override {
    const Tensor out = make(queries.rows, values.cols);
    float* scores = row_of(make(1, keys.rows));
    const int key_width = keys.cols / options.heads;
    const int value_width = values.cols / options.heads;
    for (int row = 0; row < out.rows; ++row) {
      const int begin = ranges.begins[row];
      const int count = ranges.ends[row] - begin;
      for (int head = 0; head < options.heads; ++head) {
        weigh(row_of(queries, row) + head * key_width,
              {row_of(keys, begin) + head * key_width, count, key_width, keys.cols}, options, scores);
        kernels_.mix_rows(scores,
                          {row_of(values, begin) + head * value_width, count, value_width, values.cols},
                          row_of(out, row) + head * value_width);
      }
    }
    return out;
  }

  Tensor layer_norm(Tensor x, const Affine& gain_and_bias, float epsilon) override {
    const Tensor out = make(x.rows, x.cols);
    for (int row = 0; row < x.rows; ++row) {
      float* values = row_of(out, row);
      kernels_.standardise(row_of(x, row), x.cols, epsilon, values);
      kernels_.multiply(values, weights_.row(gain_and_bias.weight), x.cols, values);
      kernels_.add(values, weights_.row(gain_and_bias.bias), x.cols, values);
    }
    return out;
  }

  Tensor word_distribution(Tensor features, const WordHead& head) override {
    const PackedMatrix& words = weights_.packed(head.words.weight);
    const Tensor out = make(features.rows, words.outputs_in(head.blocks));
    product(words, weights_.row(head.words.bias), row_of(features), out.rows, row_of(out), head.blocks);
    if (head.copying.queries) add_copies(head.copying, out);
    float* saved = row_of(make(1, out.cols));
    for (int row = 0; row < out.rows; ++row) {
      float* all = row_of(out, row);
      const int count = head.gate ? head.special.ends[row] - head.special.begins[row] : 0;
      if (count == 0) {
        shift(all, out.cols, -kernels_.log_sum_exp(all, out.cols));
        continue;
      }
      float* own = all + head.special.begins[row];
      const float opening = *row_of(head.gate, row);
      kernels_.scale_and_shift(own, 1, log_sigmoid(opening) - kernels_.log_sum_exp(own, count), count, saved);
      std::fill_n(own, count, -INFINITY);
      shift(all, out.cols, log_sigmoid(-opening) - kernels_.log_sum_exp(all, out.cols));
      std::copy_n(saved, count, own);
    }
    return out;
  }

  Tensor add(Tensor a, Tensor b) override { return combine(kernels_.add, a, b); }
  Tensor multiply(Tensor a, Tensor b) override { return combine(kernels_.multiply, a, b); }

  Tensor activate(Tensor x, Activation activation) override {
    const Tensor out = make(x.rows, x.cols);
    kernels_.activate(activation, row_of(x), size_of(x), row_of(out));
    return out;
  }

  Tensor take_rows(Tensor x, Integers indices) override {
    const Tensor out = make(indices.size(), x.cols);
    for (int row = 0; row < out.rows; ++row) {
      if (indices[row] < 0) {
        std::fill_n(row_of(out, row), x.cols, 0.0F);
      } else {
        std::copy_n(row_of(x, indices[row]), x.cols, row_of(out, row));
      }
    }
    return out;
  }

  Tensor join(std::initializer_list<Tensor> parts) override {
    int rows = 0;
    int cols = 0;
    for (const Tensor& part : parts) {
      rows = std::max(rows, part.rows);
      cols += part.cols;
    }
    const Tensor out = make(rows, cols);
    float* next = row_of(out);
    for (int row = 0; row < rows; ++row) {
      for (const Tensor& part : parts) next = std::copy_n(row_of(part, row), part.cols, next);
    }
    return out;
  }

  Tensor stack(std::span<const Tensor> parts) override {
    int rows = 0;
    for (const Tensor& part : parts) rows += part.rows;
    const Tensor out = make(rows, parts.front().cols);
    float* next = row_of(out);
    for (const Tensor& part : parts) next = std::copy_n(row_of(part), size_of(part), next);
    return out;
  }

  Tensor reshape(Tensor x, int rows, int cols) override { return {x.handle, rows, cols}; }

 private:
  Tensor make(int rows, int cols) {
    return {arena_.take<float>(static_cast<std::size_t>(rows) * cols).data(), rows, cols};
  }

  Tensor combine(decltype(Kernels::add) kernel, Tensor a, Tensor b) {
    const Tensor out = make(a.rows, a.cols);
    kernel(row_of(a), row_of(b), size_of(a), row_of(out));
    return out;
  }

  void shift(float* values, int count, float by) { kernels_.scale_and_shift(values, 1, by, count, values); }

  void product(const PackedMatrix& weights, const float* bias, const float* x, int rows, float* out,
               Integers blocks = {}) {
    const std::size_t before = arena_.mark();
    const auto quantised = arena_.take<std::int8_t>(static_cast<std::size_t>(rows) * weights.padded_inputs);
    kernels_.product(
        {weights, bias, x, rows, out, quantised.data(), arena_.take<float>(rows).data(), blocks});
    arena_.rewind(before);
  }

  Tensor gru(const Sequences& x, const RecurrentWeights& weights, bool reverse, Tensor start) {
    const PackedMatrix& hidden = weights_.packed(weights.hidden);
    const Tensor out = make(x.values.rows, hidden.inputs);
    const Tensor inputs = linear(x.values, weights.input);
    if (!start) start = filled(0, x.lengths.size(), out.cols);
    // All first steps share one product, and when decoding every step is a first one.
    const Tensor terms = linear(start, {weights.hidden});
    for (int sequence = 0, begin = 0; sequence < start.rows; begin += x.lengths[sequence++]) {
      const float* state = row_of(start, sequence);
      for (int step = 0; step < x.lengths[sequence]; ++step) {
        const int row = begin + (reverse ? x.lengths[sequence] - 1 - step : step);
        if (step > 0) product(hidden, nullptr, state, 1, row_of(terms, sequence));
        kernels_.gru_cell(row_of(inputs, row), row_of(terms, sequence), state, out.cols, row_of(out, row));
        state = row_of(out, row);
      }
    }
    return out;
  }

  // One query's attention weights.
  void weigh(const float* query, const Rows& keys, const AttentionOptions& options, float* weights) {
    kernels_.dot_rows(query, keys, weights);
    if (options.weighting == Weighting::cosine) {  // the query's length cancels out
      for (std::ptrdiff_t row = 0; row < keys.count; ++row) {
        const float* key = keys.first + row * keys.stride;
        const float length = std::sqrt(std::inner_product(key, key + keys.width, key, kCosineFloor));
        weights[row] = std::max(weights[row], 0.0F) / length;
      }
      const float total = std::accumulate(weights, weights + keys.count, kCosineFloor);
      return kernels_.scale_and_shift(weights, 1 / total, 0, keys.count, weights);
    }
    if (options.scale != 1) kernels_.scale_and_shift(weights, options.scale, 0, keys.count, weights);
    if (options.weighting == Weighting::squashed)
      kernels_.activate(Activation::sigmoid, weights, keys.count, weights);
    shift(weights, keys.count, -kernels_.log_sum_exp(weights, keys.count));
    kernels_.activate(Activation::exp, weights, keys.count, weights);
  }

  void add_copies(const Copying& copying, Tensor logits) {
    const Tensor keys = copying.keys;
    float* scores = row_of(make(1, keys.rows));
    for (int row = 0; row < logits.rows; ++row) {
      const int begin = copying.key_rows.begins[row];
      const int count = copying.key_rows.ends[row] - begin;
      kernels_.dot_rows(row_of(copying.queries, row), {row_of(keys, begin), count, keys.cols, keys.cols},
                        scores);
      for (int key = 0; key < count; ++key) {
        float& logit = row_of(logits, row)[copying.columns[begin + key]];
        logit = log_add(logit, scores[key]);
      }
    }
  }

  const CpuWeights& weights_;
  const Kernels& kernels_;
  Arena arena_;
  const WordFolder folder_{*this, arena_, weights_, kernels_};
  std::vector<float> moving_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const CpuWeights& weights) {
  return std::make_unique<CpuBackend>(weights);
}

}  // namespace mien::nn
