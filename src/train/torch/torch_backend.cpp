#include "train/torch/torch_backend.h"

#include <c10/core/GradMode.h>

#include <algorithm>
#include <map>

#include "nn/layers.h"

namespace mien {
namespace {

using nn::Integers;
using nn::Tensor;

// Stands in for minus infinity, whose gradients would not be numbers.
constexpr float kImpossible = -1e30F;

int longest(Integers lengths) { return *std::max_element(lengths.begin(), lengths.end()); }

// Index -1 gives zeros.
at::Tensor gather(const at::Tensor& x, Integers rows) {
  const at::Tensor indices = TorchBackend::indices(rows);
  if (std::find(rows.begin(), rows.end(), -1) == rows.end()) return x.index_select(0, indices);
  return at::constant_pad_nd(x, {0, 0, 1, 0}).index_select(0, indices + 1);
}

// Queries that share a range of keys, padded so that all groups make one batched product.
struct AttentionGroups {
  explicit AttentionGroups(const nn::Ranges& ranges) : slot_of_query(ranges.begins.size(), -1) {
    std::map<std::pair<int, int>, std::vector<int>> groups;
    for (int query = 0; query < std::ssize(ranges.begins); ++query) {
      const int begin = ranges.begins[query];
      const int end = ranges.ends[query];
      if (begin == end) continue;
      std::vector<int>& members = groups[{begin, end}];
      members.push_back(query);
      most_queries = std::max<int>(most_queries, members.size());
      most_keys = std::max(most_keys, end - begin);
    }
    count = groups.size();
    for (const auto& [range, members] : groups) {
      for (int slot = 0; slot < most_queries; ++slot) {
        if (slot < std::ssize(members)) slot_of_query[members[slot]] = query_rows.size();
        query_rows.push_back(members[std::min<int>(slot, members.size() - 1)]);
      }
      for (int key = range.first; key < range.first + most_keys; ++key) {
        key_rows.push_back(std::min(key, range.second - 1));
        key_mask.push_back(key < range.second ? 0 : kImpossible);
      }
    }
  }

  int count = 0;
  int most_queries = 0;
  int most_keys = 0;
  std::vector<int> query_rows;  // [count, most_queries]
  std::vector<int> key_rows;    // [count, most_keys]
  std::vector<float> key_mask;  // [count, most_keys]
  std::vector<int> slot_of_query;
};

}  // namespace

Tensor TorchBackend::wrap(at::Tensor x) {
  at::Tensor& kept = tensors_.emplace_back(std::move(x));
  return {&kept, static_cast<int>(kept.size(0)), static_cast<int>(kept.size(1))};
}

at::Tensor TorchBackend::indices(Integers values) {
  at::Tensor tensor = at::empty({std::ssize(values)}, at::kLong);
  std::copy(values.begin(), values.end(), tensor.data_ptr<std::int64_t>());
  return tensor;
}

at::Tensor TorchBackend::floats(std::span<const float> values, std::int64_t rows, std::int64_t cols) {
  at::Tensor tensor = at::empty({rows, cols}, at::kFloat);
  std::copy(values.begin(), values.end(), tensor.data_ptr<float>());
  return tensor;
}

const at::Tensor& TorchBackend::weight(nn::Parameter parameter) {
  converted_.resize(weights_.size());
  at::Tensor& converted = converted_[parameter.index];
  if (!converted.defined()) converted = weights_[parameter.index].to(compute_);
  return converted;
}

void TorchBackend::reset() {
  converted_.clear();
  tensors_.clear();
  integers_.clear();
}

Tensor TorchBackend::constant(std::span<const float> values, int rows, int cols) {
  return wrap(floats(values, rows, cols).to(compute_));
}

Tensor TorchBackend::filled(float value, int rows, int cols) {
  return wrap(at::full({rows, cols}, value, compute_));
}

std::span<const float> TorchBackend::read(Tensor x) {
  const at::Tensor& values = unwrap(wrap(unwrap(x).detach().to(at::kFloat).contiguous()));
  return {values.data_ptr<float>(), static_cast<std::size_t>(values.numel())};
}

Tensor TorchBackend::embed(nn::Parameter table, Integers ids) {
  return wrap(gather(weights_[table.index], ids).to(compute_));
}

Tensor TorchBackend::linear(Tensor x, const nn::Affine& layer) {
  return wrap(at::linear(unwrap(x), weight(layer.weight), bias(layer.bias)));
}

Tensor TorchBackend::matmul(Tensor a, Tensor b) {
  return wrap(at::mm(unwrap(a).to(compute_), unwrap(b).to(compute_)));
}

nn::Sequences TorchBackend::embed_convolve(nn::Parameter table, const nn::Affine& taps,
                                           const nn::TokenBatch& tokens, int window, float dropout) {
  const Tensor words =
      this->dropout(nn::embed_marked(*this, table, weights_[table.index].size(0), tokens.ids), dropout);
  const std::int64_t filters = weight(taps.bias).size(1);
  const int width = weight(taps.weight).size(0) / filters;
  const nn::Ranges texts = nn::pick(*this, nn::sequence_ranges(*this, tokens.lengths),
                                    nn::sequence_of_rows(*this, tokens.lengths));
  const Integers neighbours = nn::generate(*this, words.rows * width, [&](int index) {
    const int row = index / width;
    const int word = row - width / 2 + index % width;
    return word >= texts.begins[row] && word < texts.ends[row] ? word : -1;
  });
  const at::Tensor by_filter = weight(taps.weight).view({width, filters, -1}).transpose(0, 1).flatten(1);
  const Tensor steps =
      wrap(at::linear(gather(unwrap(words), neighbours).view({words.rows, -1}), by_filter, bias(taps.bias)));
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

// Padding goes after each sequence, in either direction, where it cannot reach a real step.
Tensor TorchBackend::recur(const nn::Sequences& x, const nn::RecurrentWeights& weights, bool reverse) {
  const int count = x.lengths.size();
  const int steps = longest(x.lengths);
  const nn::Ranges rows = nn::sequence_ranges(*this, x.lengths);
  std::vector<int> padded(static_cast<std::size_t>(steps) * count, 0);
  std::vector<int> unpadded(x.values.rows);
  for (int sequence = 0; sequence < count; ++sequence) {
    for (int step = 0; step < x.lengths[sequence]; ++step) {
      const int row = reverse ? rows.ends[sequence] - 1 - step : rows.begins[sequence] + step;
      padded[step * count + sequence] = row;
      unpadded[row] = step * count + sequence;
    }
  }
  const at::Tensor input = gather(unwrap(x.values), padded).view({steps, count, -1});
  const at::Tensor zeros = input.new_zeros({1, count, weight(weights.hidden).size(1)});
  const at::Tensor input_bias = bias(weights.input.bias);
  const std::vector<at::Tensor> all = {weight(weights.input.weight), weight(weights.hidden), input_bias,
                                       at::zeros_like(input_bias)};
  const bool training = c10::GradMode::is_enabled();
  const at::Tensor output =
      weights.cell == nn::Cell::lstm
          ? std::get<0>(at::lstm(input, {zeros, zeros}, all, true, 1, 0, training, false, false))
          : std::get<0>(at::rnn_tanh(input, zeros, all, true, 1, 0, training, false, false));
  return wrap(gather(output.flatten(0, 1), unpadded));
}

nn::LstmState TorchBackend::lstm_step(Tensor gates, Tensor cell) {
  const std::vector<at::Tensor> gate = unwrap(gates).chunk(4, 1);
  const at::Tensor next = gate[1].sigmoid() * unwrap(cell) + gate[0].sigmoid() * gate[2].tanh();
  return {wrap(gate[3].sigmoid() * next.tanh()), wrap(next)};
}

Tensor TorchBackend::attend(Tensor queries, Tensor keys, Tensor values, const nn::Ranges& ranges,
                            const nn::AttentionOptions& options) {
  const AttentionGroups groups(ranges);
  if (groups.count == 0) return filled(0, queries.rows, values.cols);
  const auto by_head = [&](Tensor x, Integers rows) {  // [groups, heads, rows, width]
    return gather(unwrap(x), rows)
        .view({groups.count, -1, options.heads, x.cols / options.heads})
        .transpose(1, 2);
  };
  const at::Tensor padded_keys = by_head(keys, groups.key_rows);
  const at::Tensor padded_values =
      values.handle == keys.handle ? padded_keys : by_head(values, groups.key_rows);
  at::Tensor scores =
      at::matmul(by_head(queries, groups.query_rows), padded_keys.transpose(2, 3)).to(at::kFloat);
  scores = options.squash ? (scores * options.scale).sigmoid() : scores * options.scale;
  scores = scores + floats(groups.key_mask, groups.count, groups.most_keys).view({groups.count, 1, 1, -1});
  const at::Tensor mixed = at::matmul(scores.softmax(3).to(compute_), padded_values);
  return wrap(gather(mixed.transpose(1, 2).reshape({-1, values.cols}), groups.slot_of_query));
}

Tensor TorchBackend::layer_norm(Tensor x, const nn::Affine& gain_and_bias, float epsilon) {
  return wrap(
      at::layer_norm(unwrap(x), {x.cols}, bias(gain_and_bias.weight), bias(gain_and_bias.bias), epsilon));
}

Tensor TorchBackend::word_distribution(Tensor features, const nn::Affine& words, Tensor gate,
                                       const nn::Ranges& special) {
  const at::Tensor logits = at::linear(unwrap(features), weight(words.weight), bias(words.bias));
  const at::Tensor opening = unwrap(gate).to(at::kFloat);
  const at::Tensor begins = indices(special.begins).unsqueeze(1);
  const at::Tensor counts = indices(special.ends).unsqueeze(1) - begins;
  // The special words of all rows, as [rows, most] places in the flattened logits.
  const at::Tensor offsets =
      at::arange(std::max<std::int64_t>(1, counts.max().item<std::int64_t>()), at::kLong);
  const at::Tensor real = offsets < counts;
  const at::Tensor places =
      (at::arange(features.rows, at::kLong).unsqueeze(1) * logits.size(1) + begins + offsets) * real;
  const at::Tensor real_places = places.masked_select(real);

  const at::Tensor own =
      logits.take(places).to(at::kFloat).masked_fill(real.logical_not(), kImpossible).log_softmax(1) +
      at::log_sigmoid(opening);
  at::Tensor generic = logits.to(at::kFloat, false, true);
  generic.put_(real_places, at::full({real_places.size(0)}, kImpossible, at::kFloat));
  at::Tensor all = generic.log_softmax(1) + at::log_sigmoid(-opening) * (counts > 0);
  return wrap(all.put_(real_places, own.masked_select(real)));
}

Tensor TorchBackend::activate(Tensor x, nn::Activation activation) {
  switch (activation) {
    case nn::Activation::relu:
      return wrap(unwrap(x).relu());
    case nn::Activation::sigmoid:
      return wrap(unwrap(x).sigmoid());
    case nn::Activation::tanh:
      return wrap(unwrap(x).tanh());
    case nn::Activation::gelu:
      return wrap(at::gelu(unwrap(x)));
    case nn::Activation::exp:
      break;
  }
  return wrap(unwrap(x).exp());
}

Tensor TorchBackend::dropout(Tensor x, float probability) {
  return c10::GradMode::is_enabled() && probability > 0 ? wrap(at::dropout(unwrap(x), probability, true)) : x;
}

Tensor TorchBackend::take_rows(Tensor x, Integers rows) { return wrap(gather(unwrap(x), rows)); }

Tensor TorchBackend::join(std::initializer_list<Tensor> parts) {
  std::vector<at::Tensor> present;
  for (const Tensor& part : parts) {
    if (part) present.push_back(unwrap(part));
  }
  return wrap(at::cat(present, 1));
}

Tensor TorchBackend::stack(std::span<const Tensor> parts) {
  std::vector<at::Tensor> tensors(parts.size());
  std::transform(parts.begin(), parts.end(), tensors.begin(), unwrap);
  return wrap(at::cat(tensors, 0));
}

}  // namespace mien
