// The back end's operations along sequences: convolution, pooling and recurrence.
#include <c10/core/GradMode.h>

#include <algorithm>
#include <numeric>

#include "nn/layers.h"
#include "train/torch/torch_backend.h"

namespace mien {
namespace {

using nn::Integers;
using nn::Tensor;

int longest(Integers lengths) { return *std::max_element(lengths.begin(), lengths.end()); }

std::vector<int> longest_first(Integers lengths) {
  std::vector<int> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return lengths[a] > lengths[b]; });
  return order;
}

// cuDNN wants a layer's weights in one block, and libtorch warns at each call that has to make it. They are
// floats, since libtorch gives cuDNN no bfloat16.
std::vector<at::Tensor> packed_for_cudnn(const std::vector<at::Tensor>& weights) {
  std::vector<at::Tensor> parts;
  std::vector<std::int64_t> sizes;
  for (const at::Tensor& weight : weights) {
    parts.push_back(weight.flatten());
    sizes.push_back(weight.numel());
  }
  parts = at::cat(parts).to(at::kFloat).split_with_sizes(sizes);
  for (std::size_t index = 0; index < parts.size(); ++index)
    parts[index] = parts[index].view_as(weights[index]);
  return parts;
}

}  // namespace

at::Tensor TorchBackend::convolve(nn::Parameter table, const nn::Affine& taps, const nn::TokenBatch& tokens,
                                  float dropout) {
  const Tensor words =
      this->dropout(nn::embed_marked(*this, table, weights_[table.index].size(0), tokens.ids), dropout);
  const std::int64_t filters = weight(taps.bias).size(1);
  const int width = weight(taps.weight).size(0) / filters;
  const nn::Ranges texts = nn::own_sequences(*this, tokens.lengths);
  const Integers neighbours = nn::generate(*this, words.rows * width, [&](int index) {
    const int row = index / width;
    const int word = row - width / 2 + index % width;
    return word >= texts.begins[row] && word < texts.ends[row] ? word : -1;
  });
  const at::Tensor by_filter = weight(taps.weight).view({width, filters, -1}).transpose(0, 1).flatten(1);
  return at::linear(gather(unwrap(words), neighbours).view({words.rows, -1}), by_filter, bias(taps.bias));
}

Tensor TorchBackend::convolve_whole(const nn::WordConvolution& layer, const nn::TokenBatch& tokens,
                                    Integers extra_rows, float dropout) {
  at::Tensor steps = convolve(layer.table, layer.taps, tokens, dropout);
  if (!extra_rows.empty()) {
    // Whole rows drop out. Masking them spares padding the large table with a row of zeros.
    const at::Tensor rows = indices(extra_rows);
    const at::Tensor mask = unwrap(this->dropout(wrap(rows.ge(0).to(compute_).unsqueeze(1)), dropout));
    steps = steps.addcmul(weights_[layer.extra.index].index_select(0, rows.clamp_min(0)).to(compute_), mask);
  }
  steps = steps.relu();
  // In floats, since a long sum in bfloat16 stops growing.
  const at::Tensor sums =
      at::zeros({tokens.size(), steps.size(1)}, steps.options().dtype(at::kFloat))
          .index_add(0, indices(nn::sequence_of_rows(*this, tokens.lengths)), steps.to(at::kFloat));
  const at::Tensor shares = indices(tokens.lengths).to(at::kFloat).rsqrt().unsqueeze(1);
  return join({nn::pool_whole(*this, {wrap(steps), tokens.lengths}, nn::Pool::max),
               wrap((sums * shares).to(compute_))});
}

nn::Sequences TorchBackend::embed_convolve(nn::Parameter table, const nn::Affine& taps,
                                           const nn::TokenBatch& tokens, int window, float dropout) {
  const Tensor steps = wrap(convolve(table, taps, tokens, dropout));
  const nn::Sequences pooled = pool({steps, tokens.lengths}, nn::Pool::max, window);
  return {wrap(unwrap(pooled.values).relu()), pooled.lengths};
}

nn::Sequences TorchBackend::pool(const nn::Sequences& x, nn::Pool kind, int window) {
  window = std::min(window, longest(x.lengths));
  std::vector<int> sizes;
  for (const int length : x.lengths) {
    for (int left = length; left > 0; left -= window) sizes.push_back(std::min(left, window));
  }
  const at::Tensor& steps = unwrap(x.values);
  const std::int64_t count = sizes.size();
  at::Tensor pooled;
  if (kind == nn::Pool::mean) {
    pooled = steps.new_zeros({count, x.values.cols})
                 .index_add(0, indices(nn::sequence_of_rows(*this, sizes)), steps) /
             indices(sizes).unsqueeze(1);
  } else {
    // A short window is filled up with its last step, which leaves its maximum as it is.
    const nn::Ranges windows = nn::sequence_ranges(*this, sizes);
    const Integers rows = nn::generate(*this, count * window, [&](int index) {
      return std::min(windows.begins[index / window] + index % window, windows.ends[index / window] - 1);
    });
    // As a channels-last image, which has libtorch's fastest maximum.
    const at::Tensor image = gather(steps, rows).view({count, window, 1, -1}).permute({0, 3, 1, 2});
    pooled = at::max_pool2d(image, {window, 1}).reshape({count, -1});
  }
  return {wrap(pooled), nn::pooled_lengths(*this, x.lengths, window)};
}

// Sequences of like length are padded together, which spares the fused kernel most padding. It goes after
// each sequence, in either direction, where it cannot reach a real step.
Tensor TorchBackend::recur(const nn::Sequences& x, const nn::RecurrentWeights& weights, bool reverse,
                           Tensor start) {
  constexpr int kSmallestGroup = 16;
  if (weights.cell == nn::Cell::gru) return gru(x, weights, reverse, start);
  const std::vector<int> order = longest_first(x.lengths);
  const nn::Ranges rows = nn::sequence_ranges(*this, x.lengths);
  const at::Tensor input_bias = bias(weights.input.bias);
  std::vector<at::Tensor> all = {weight(weights.input.weight), weight(weights.hidden), input_bias,
                                 at::zeros_like(input_bias)};
  if (!device_.is_cpu()) all = packed_for_cudnn(all);
  const at::Tensor inputs = unwrap(x.values).to(all[0].scalar_type());
  const bool training = c10::GradMode::is_enabled();
  std::vector<at::Tensor> outputs;
  std::vector<int> unpadded(x.values.rows);
  for (int first = 0, made = 0; first < std::ssize(order);) {
    const int steps = x.lengths[order[first]];
    int count = 1;
    while (first + count < std::ssize(order) &&
           (count % kSmallestGroup != 0 || 3 * x.lengths[order[first + count]] > 2 * steps))
      ++count;
    std::vector<int> padded(static_cast<std::size_t>(steps) * count, 0);
    for (int member = 0; member < count; ++member) {
      const int sequence = order[first + member];
      for (int step = 0; step < x.lengths[sequence]; ++step) {
        const int row = reverse ? rows.ends[sequence] - 1 - step : rows.begins[sequence] + step;
        padded[step * count + member] = row;
        unpadded[row] = made + step * count + member;
      }
    }
    const at::Tensor input = gather(inputs, padded).view({steps, count, -1});
    const at::Tensor zeros = input.new_zeros({1, count, all[1].size(1)});
    const at::Tensor output =
        weights.cell == nn::Cell::lstm
            ? std::get<0>(at::lstm(input, {zeros, zeros}, all, true, 1, 0, training, false, false))
            : std::get<0>(at::rnn_tanh(input, zeros, all, true, 1, 0, training, false, false));
    outputs.push_back(output.flatten(0, 1));
    first += count;
    made += steps * count;
  }
  return wrap(gather(at::cat(outputs), unpadded).to(compute_));
}

// On a CPU libtorch has no fused GRU, so padding would only add work. The longest sequences come first, and
// each step takes those that have not ended.
Tensor TorchBackend::gru(const nn::Sequences& x, const nn::RecurrentWeights& weights, bool reverse,
                         Tensor start) {
  const std::vector<int> order = longest_first(x.lengths);
  const nn::Ranges rows = nn::sequence_ranges(*this, x.lengths);
  std::vector<int> by_step;
  std::vector<int> by_sequence(x.values.rows);
  std::vector<std::int64_t> live(longest(x.lengths));
  for (int step = 0; step < std::ssize(live); ++step) {
    for (; live[step] < std::ssize(order) && x.lengths[order[live[step]]] > step; ++live[step]) {
      const int sequence = order[live[step]];
      const int row = reverse ? rows.ends[sequence] - 1 - step : rows.begins[sequence] + step;
      by_sequence[row] = by_step.size();
      by_step.push_back(row);
    }
  }
  const at::Tensor& recurrent = weight(weights.hidden);
  const std::int64_t width = recurrent.size(1);
  at::Tensor hidden =
      start ? gather(unwrap(start), order) : at::zeros({std::ssize(order), width}, options(compute_));
  std::vector<at::Tensor> states;
  for (const at::Tensor& step :
       unwrap(linear(take_rows(x.values, by_step), weights.input)).split_with_sizes(live)) {
    if (step.size(0) < hidden.size(0)) hidden = hidden.narrow(0, 0, step.size(0));
    const std::vector<at::Tensor> from_input = step.split_with_sizes({2 * width, width}, 1);
    const std::vector<at::Tensor> from_hidden =
        at::linear(hidden, recurrent).split_with_sizes({2 * width, width}, 1);
    const std::vector<at::Tensor> gates = (from_input[0] + from_hidden[0]).sigmoid().chunk(2, 1);
    const at::Tensor candidate = (from_input[1] + gates[0] * from_hidden[1]).tanh();
    hidden = states.emplace_back(candidate + gates[1] * (hidden - candidate));
  }
  return wrap(gather(at::cat(states), by_sequence));
}

nn::LstmState TorchBackend::lstm_step(Tensor gates, Tensor cell) {
  const std::vector<at::Tensor> gate = unwrap(gates).chunk(4, 1);
  const at::Tensor next = gate[1].sigmoid() * unwrap(cell) + gate[0].sigmoid() * gate[2].tanh();
  return {wrap(gate[3].sigmoid() * next.tanh()), wrap(next)};
}

}  // namespace mien
