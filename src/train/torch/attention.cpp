// The back end's softmaxes: attention over rows, and the distribution over words with its copying.
#include <algorithm>
#include <map>

#include "train/torch/torch_backend.h"

namespace mien {
namespace {

using nn::Integers;
using nn::Tensor;

// Stands in for minus infinity, whose gradients would not be numbers.
constexpr float kImpossible = -1e30F;

// Queries whose keys begin at the same row, padded so that all groups make one batched product.
struct AttentionGroups {
  AttentionGroups(const TorchBackend& backend, const nn::Ranges& ranges)
      : backend(backend), slot_of_query(ranges.begins.size(), -1) {
    std::map<int, std::vector<int>> groups;
    for (int query = 0; query < std::ssize(ranges.begins); ++query) {
      const int keys = ranges.ends[query] - ranges.begins[query];
      if (keys == 0) continue;
      std::vector<int>& members = groups[ranges.begins[query]];
      members.push_back(query);
      most_queries = std::max<int>(most_queries, members.size());
      most_keys = std::max(most_keys, keys);
    }
    count = groups.size();
    for (const auto& [begin, members] : groups) {
      int end = begin;
      for (int slot = 0; slot < most_queries; ++slot) {
        const int query = members[std::min<int>(slot, members.size() - 1)];
        if (slot < std::ssize(members)) slot_of_query[query] = query_rows.size();
        query_rows.push_back(query);
        key_counts.push_back(ranges.ends[query] - begin);
        end = std::max(end, ranges.ends[query]);
      }
      for (int key = begin; key < begin + most_keys; ++key) key_rows.push_back(std::min(key, end - 1));
    }
  }

  // [count, heads, rows, width], from `query_rows` or `key_rows`.
  at::Tensor padded(Tensor x, Integers rows, int heads) const {
    return backend.gather(TorchBackend::unwrap(x), rows)
        .view({count, -1, heads, x.cols / heads})
        .transpose(1, 2);
  }

  // True where a key lies beyond a query's range: [count, 1, most_queries, most_keys].
  at::Tensor beyond() const {
    return at::arange(most_keys, backend.options(at::kLong)) >=
           backend.indices(key_counts).view({count, 1, -1, 1});
  }

  const TorchBackend& backend;
  int count = 0;
  int most_queries = 0;
  int most_keys = 0;
  std::vector<int> query_rows;  // [count, most_queries]
  std::vector<int> key_counts;  // [count, most_queries]
  std::vector<int> key_rows;    // [count, most_keys]
  std::vector<int> slot_of_query;
};

// Joins each copying score to its column's logit as log(e^a + e^b), in place.
void add_copies(const TorchBackend& backend, const nn::Copying& copying, at::Tensor& logits) {
  constexpr float kLargest = 80;  // e to this power is still a float
  const AttentionGroups groups(backend, copying.key_rows);
  const std::int64_t columns = logits.size(1);
  std::vector<std::int64_t> places;  // in the flattened logits, each once
  std::vector<int> score_of_pair;
  std::vector<int> place_of_pair;
  for (int row = 0; row < copying.queries.rows; ++row) {
    const std::ptrdiff_t first_place = places.size();
    const int begin = copying.key_rows.begins[row];
    for (int key = begin; key < copying.key_rows.ends[row]; ++key) {
      const std::int64_t place = row * columns + copying.columns[key];
      place_of_pair.push_back(std::find(places.begin() + first_place, places.end(), place) - places.begin());
      if (place_of_pair.back() == std::ssize(places)) places.push_back(place);
      score_of_pair.push_back(groups.slot_of_query[row] * groups.most_keys + key - begin);
    }
  }
  const at::Tensor scores = at::matmul(groups.padded(copying.queries, groups.query_rows, 1),
                                       groups.padded(copying.keys, groups.key_rows, 1).transpose(2, 3));
  const auto powers = [&](const at::Tensor& x, const at::Tensor& chosen) {
    return x.view({-1}).index_select(0, chosen).to(at::kFloat).clamp(-kLargest, kLargest).exp();
  };
  const at::Tensor where = backend.places(places);
  const at::Tensor sums =
      powers(logits, where)
          .index_add(0, backend.indices(place_of_pair), powers(scores, backend.indices(score_of_pair)));
  logits.put_(where, sums.log().to(logits.scalar_type()));
}

// Where each row's special words are. Finding that on a GPU would make the host wait for their number.
struct SpecialWords {
  SpecialWords(const nn::Ranges& ranges, std::int64_t columns) {
    for (std::size_t row = 0; row < ranges.begins.size(); ++row)
      most = std::max(most, counts.emplace_back(ranges.ends[row] - ranges.begins[row]));
    for (std::int64_t row = 0; row < std::ssize(counts); ++row) {
      for (int word = 0; word < counts[row]; ++word) {
        places.push_back(row * columns + ranges.begins[row] + word);
        slots.push_back(row * most + word);
      }
    }
  }

  int most = 1;
  std::vector<int> counts;
  std::vector<std::int64_t> places;  // in the flattened logits
  std::vector<std::int64_t> slots;   // in a flattened [rows, most]
};

}  // namespace

Tensor TorchBackend::attend(Tensor queries, Tensor keys, Tensor values, const nn::Ranges& ranges,
                            const nn::AttentionOptions& options) {
  const AttentionGroups groups(*this, ranges);
  if (groups.count == 0) return filled(0, queries.rows, values.cols);
  const at::Tensor padded_keys = groups.padded(keys, groups.key_rows, options.heads);
  const at::Tensor padded_values =
      values.handle == keys.handle ? padded_keys : groups.padded(values, groups.key_rows, options.heads);
  at::Tensor weights =
      at::matmul(groups.padded(queries, groups.query_rows, options.heads), padded_keys.transpose(2, 3))
          .to(at::kFloat);
  if (options.weighting == nn::Weighting::cosine) {
    const at::Tensor lengths = (padded_keys.to(at::kFloat).square().sum(3) + nn::kCosineFloor).sqrt();
    weights = (weights.relu() / lengths.unsqueeze(2)).masked_fill(groups.beyond(), 0);
    weights = weights / (weights.sum(3, true) + nn::kCosineFloor);
  } else {
    if (options.scale != 1) weights = weights * options.scale;
    if (options.weighting == nn::Weighting::squashed) weights = weights.sigmoid();
    weights = weights.masked_fill(groups.beyond(), kImpossible).softmax(3);
  }
  const at::Tensor mixed = at::matmul(weights.to(compute_), padded_values);
  return wrap(gather(mixed.transpose(1, 2).reshape({-1, values.cols}), groups.slot_of_query));
}

at::Tensor TorchBackend::word_logits(Tensor features, const nn::WordHead& head) {
  at::Tensor logits = unwrap(linear(features, head.words));
  if (!head.blocks.empty()) {
    std::vector<int> words;
    for (const int block : head.blocks) {
      const int end = std::min<int>((block + 1) * nn::kOutputBlock, logits.size(1));
      for (int word = block * nn::kOutputBlock; word < end; ++word) words.push_back(word);
    }
    logits = logits.index_select(1, indices(words));
  }
  if (head.copying.queries) add_copies(*this, head.copying, logits);
  return logits;
}

Tensor TorchBackend::word_distribution(Tensor features, const nn::WordHead& head) {
  at::Tensor logits = word_logits(features, head);
  if (!head.gate) return wrap(logits.log_softmax(1, at::kFloat));
  const at::Tensor opening = unwrap(head.gate).to(at::kFloat);
  const SpecialWords special(head.special, logits.size(1));
  const at::Tensor counts = indices(special.counts).unsqueeze(1);
  const at::Tensor real_places = places(special.places);
  const at::Tensor slots = places(special.slots);

  // These passes over every word are the costly ones, so they stay in the compute type as long as they can.
  const at::Tensor own_logits = logits.view({-1}).index_select(0, real_places).to(at::kFloat);
  const at::Tensor own = at::full({features.rows, special.most}, kImpossible, options(at::kFloat))
                             .put_(slots, own_logits)
                             .log_softmax(1) +
                         at::log_sigmoid(opening);
  logits.put_(real_places, at::full({real_places.size(0)}, kImpossible, logits.options()));
  at::Tensor all = logits.log_softmax(1, at::kFloat) + at::log_sigmoid(-opening) * (counts > 0);
  return wrap(all.put_(real_places, own.view({-1}).index_select(0, slots)));
}

}  // namespace mien
