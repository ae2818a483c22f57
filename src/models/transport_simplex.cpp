// The transportation simplex for small dense problems, in integers, so that it is exact and always ends.
// General network solvers spend most of such a problem on set-up and on pricing one arc at a time.
// bench/wmd.cpp compares this one with LEMON's.
#include "models/transport_simplex.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

#include "nn/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/transport_simplex.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mien::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Cost = std::int32_t;
using Mass = std::int64_t;

constexpr int kPadding = 16;  // rows are padded to whole vectors
constexpr hn::CappedTag<float, kPadding> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kCosts;
constexpr Cost kOpen = std::numeric_limits<Cost>::min();
constexpr Cost kClosed = std::numeric_limits<Cost>::max();
// Masses are multiplied by this, and each row gets one more (Orden's perturbation). No basic flow is then
// ever zero, so the simplex cannot cycle, and rounding gives the true flows back.
constexpr Mass kPerturbation = 4 * kMaxTransportSide;

// The distance from every source word (row) to every target word (column), in whole units.
struct CostTable {
  int width;  // with the padding
  hwy::AlignedFreeUniquePtr<Cost[]> costs;
  std::vector<Cost> row_means;  // weighted by the target's counts
  double unit;
};

// Writes [rows, width] distances and returns the largest. Differences are squared directly, since
// |a|² + |b|² - 2ab loses the distances of close words.
float measure(std::span<const float> sources, const float* targets_by_dimension, int dimension, int width,
              float* distances) {
  const std::size_t rows = sources.size() / dimension;
  auto largest = hn::Zero(kFloats);
  for (std::size_t first = 0; first < rows; first += 4) {  // four sums hide the latency of each
    const auto row = [&](std::size_t offset) { return std::min(first + offset, rows - 1); };
    for (int column = 0; column < width; column += hn::Lanes(kFloats)) {
      auto sum0 = hn::Zero(kFloats), sum1 = sum0, sum2 = sum0, sum3 = sum0;
      for (int axis = 0; axis < dimension; ++axis) {
        const auto target = hn::Load(kFloats, targets_by_dimension + axis * width + column);
        const auto add = [&](auto& sum, int offset) HWY_ATTR {
          const auto difference = hn::Sub(target, hn::Set(kFloats, sources[row(offset) * dimension + axis]));
          sum = hn::MulAdd(difference, difference, sum);
        };
        add(sum0, 0), add(sum1, 1), add(sum2, 2), add(sum3, 3);
      }
      const auto store = [&](auto sum, int offset) HWY_ATTR {
        const auto distance = hn::Sqrt(sum);
        largest = hn::Max(largest, distance);
        hn::Store(distance, kFloats, distances + row(offset) * width + column);
      };
      store(sum0, 0), store(sum1, 1), store(sum2, 2), store(sum3, 3);
    }
  }
  return hn::GetLane(hn::MaxOfLanes(kFloats, largest));
}

CostTable cost_table(std::span<const float> sources, const Bag& target, std::span<const float> target_vectors,
                     int dimension) {
  const int columns = static_cast<int>(target.words.size());
  const int width = static_cast<int>(hwy::RoundUpTo(columns, kPadding));
  const std::size_t rows = sources.size() / dimension;
  const auto transposed = hwy::AllocateAligned<float>(dimension * width);
  const auto distances = hwy::AllocateAligned<float>(rows * width);
  CostTable table{width, hwy::AllocateAligned<Cost>(rows * width), std::vector<Cost>(rows)};
  if (!transposed || !distances || !table.costs) throw std::bad_alloc();
  std::vector<float> shares(width);
  for (int column = 0; column < width; ++column) {
    if (column < columns) shares[column] = static_cast<float>(target.counts[column]) / target.total;
    const float* vector = &target_vectors[std::min(column, columns - 1) * dimension];
    for (int axis = 0; axis < dimension; ++axis) transposed[axis * width + column] = vector[axis];
  }
  const float largest = measure(sources, transposed.get(), dimension, width, distances.get());
  // A potential or reduced cost is an alternating sum along a path that meets each column once, so it fits.
  const float scale = static_cast<float>(kClosed) / (columns + 4) / std::max(largest, 1e-20F);
  table.unit = 1.0 / scale;
  for (std::size_t row = 0; row < rows; ++row) {
    auto mean = hn::Zero(kFloats);
    for (int column = 0; column < width; column += hn::Lanes(kFloats)) {
      const auto cost = hn::Mul(hn::Load(kFloats, &distances[row * width + column]), hn::Set(kFloats, scale));
      hn::Store(hn::NearestInt(cost), kCosts, &table.costs[row * width + column]);
      mean = hn::MulAdd(cost, hn::LoadU(kFloats, &shares[column]), mean);
    }
    table.row_means[row] = static_cast<Cost>(hn::GetLane(hn::SumOfLanes(kFloats, mean)));
  }
  return table;
}

// Nodes are the columns from 0, then the rows from width_. A basis is a spanning tree over them.
class Simplex {
 public:
  Simplex(const CostTable& table, const Bag& target)
      : table_(table),
        target_(target),
        width_(table.width),
        columns_(static_cast<int>(target.words.size())),
        floors_(width_, kClosed) {}

  double solve(const Bag& source) {
    lay_out(source);
    fill_greedily();
    for (Cell cell = cheapest(); cell.reduced_cost < 0; cell = cheapest()) pivot(cell);
    double total = 0;
    for (int place = 1; place < nodes_; ++place) {
      const int node = order_[place];
      const Mass flow = (flows_[node] + kPerturbation / 2) / kPerturbation;
      total += static_cast<double>(flow) * cost_to_parent(node);
    }
    return total * table_.unit / source.total / target_.total;
  }

 private:
  struct Cell {
    int row;  // as a node
    int column;
    Cost reduced_cost;
  };

  Cost cost_to_parent(int node) const {
    return row_costs_[std::max(node, parents_[node])][std::min(node, parents_[node])];
  }

  // Sets the masses, and first potentials from the mean costs: a word that is far from all others must go
  // somewhere, so only its distance beyond the mean should steer the greedy start.
  void lay_out(const Bag& source) {
    const int rows = static_cast<int>(source.words.size());
    nodes_ = rows + columns_;
    if (std::ssize(flows_) < width_ + rows) {
      for (auto* list :
           {&potentials_, &parents_, &order_, &places_, &moves_, &moved_, &open_rows_, &row_slots_}) {
        list->resize(width_ + rows);
      }
      flows_.resize(width_ + rows);
      row_costs_.resize(width_ + rows);
    }
    open_row_count_ = rows;
    for (int row = 0; row < rows; ++row) {
      const int node = open_rows_[row] = width_ + row;
      row_slots_[node] = row;
      row_costs_[node] = &table_.costs[std::size_t{1} * source.words[row] * width_];
      potentials_[node] = table_.row_means[source.words[row]];
      flows_[node] = Mass{source.counts[row]} * target_.total * kPerturbation + 1;
    }
    for (int column = 0; column < columns_; ++column) {
      flows_[column] = Mass{target_.counts[column]} * source.total * kPerturbation;
      floors_[column] = kOpen;
    }
    flows_[columns_ - 1] += rows;
    for (int column = 0; column < width_; column += hn::Lanes(kCosts)) {
      auto mean = hn::Zero(kFloats);
      for (int row = 0; row < rows; ++row) {
        const auto costs = hn::ConvertTo(kFloats, hn::Load(kCosts, row_costs_[width_ + row] + column));
        mean = hn::MulAdd(costs, hn::Set(kFloats, static_cast<float>(source.counts[row])), mean);
      }
      hn::StoreU(hn::NearestInt(hn::Mul(mean, hn::Set(kFloats, -1.0F / source.total))), kCosts,
                 &potentials_[column]);
    }
  }

  // The open cell with the least reduced cost: cost - potential(row) + potential(column).
  HWY_INLINE Cell cheapest() const {
    auto least = hn::Set(kCosts, kClosed);
    auto least_cell = hn::Zero(kCosts);
    for (int column = 0; column < columns_; column += hn::Lanes(kCosts)) {
      auto best = hn::Set(kCosts, kClosed);
      auto best_row = hn::Zero(kCosts);
      for (int slot = 0; slot < open_row_count_; ++slot) {
        const int row = open_rows_[slot];
        const auto cost =
            hn::Sub(hn::Load(kCosts, row_costs_[row] + column), hn::Set(kCosts, potentials_[row]));
        best_row = hn::IfThenElse(hn::Lt(cost, best), hn::Set(kCosts, row), best_row);
        best = hn::Min(best, cost);
      }
      best = hn::Max(hn::Add(best, hn::LoadU(kCosts, &potentials_[column])),
                     hn::LoadU(kCosts, &floors_[column]));
      const auto cell = hn::Add(hn::ShiftLeft<16>(best_row), hn::Iota(kCosts, column));
      least_cell = hn::IfThenElse(hn::Lt(best, least), cell, least_cell);
      least = hn::Min(least, best);
    }
    const auto lowest = hn::MinOfLanes(kCosts, least);
    const int cell =
        hn::GetLane(hn::MaxOfLanes(kCosts, hn::IfThenElseZero(hn::Eq(least, lowest), least_cell)));
    return {cell >> 16, cell & 0xFFFF, hn::GetLane(lowest)};
  }

  // The least-cost rule. Each step empties a row or fills a column, which becomes the other's child, so the
  // steps in reverse list parents before children. flows_ holds what is left of a node until then.
  void fill_greedily() {
    for (int place = nodes_ - 1; place > 0; --place) {
      const Cell cell = cheapest();
      const bool row_is_done = flows_[cell.row] < flows_[cell.column];
      const int child = order_[place] = row_is_done ? cell.row : cell.column;
      const int parent = parents_[child] = cell.row + cell.column - child;
      flows_[parent] -= flows_[child];
      if (row_is_done) {
        const int last = open_rows_[--open_row_count_];
        open_rows_[row_slots_[last] = row_slots_[child]] = last;
      } else {
        floors_[child] = kClosed;
      }
    }
    const int root = order_[0] = parents_[order_[1]];
    potentials_[root] = places_[root] = 0;
    for (int place = 1; place < nodes_; ++place) {
      const int node = order_[place];
      places_[node] = place;
      potentials_[node] = potentials_[parents_[node]] + (node < width_ ? -1 : 1) * cost_to_parent(node);
    }
    open_row_count_ = nodes_ - columns_;
    std::iota(open_rows_.begin(), open_rows_.begin() + open_row_count_, width_);
    std::fill_n(floors_.begin(), columns_, kOpen);
  }

  // Sends flow through the cell and back along the tree, until one of the tree's cells runs dry and leaves.
  void pivot(const Cell& cell) {
    Mass flow = std::numeric_limits<Mass>::max();
    int leaving = 0;
    int length = 0;
    // The later of two nodes cannot be the other's ancestor, so it climbs. Flow falls above the rows on the
    // row's side, and above the columns on the column's side.
    for (int row_side = cell.row, column_side = cell.column; row_side != column_side; ++length) {
      const bool on_row_side = places_[row_side] > places_[column_side];
      const int node = on_row_side ? row_side : column_side;
      row_side = on_row_side ? parents_[node] : row_side;
      column_side = on_row_side ? column_side : parents_[node];
      const bool falls = on_row_side == (node >= width_);
      moved_[length] = 2 * node + falls;
      const Mass room = falls ? flows_[node] : std::numeric_limits<Mass>::max();
      leaving = room < flow ? node : leaving;
      flow = std::min(flow, room);
    }
    for (int step = 0; step < length; ++step) flows_[moved_[step] / 2] += moved_[step] % 2 ? -flow : flow;
    if (leaving >= width_) {
      rehang(leaving, cell.row, cell.column, flow, cell.reduced_cost);
    } else {
      rehang(leaving, cell.column, cell.row, flow, -cell.reduced_cost);
    }
  }

  // Cuts the subtree of `top` off and hangs it, by its node `inner`, from `outer`. It moves to the end of the
  // order, and its potentials move by `shift`.
  void rehang(int top, int inner, int outer, Mass flow, Cost shift) {
    constexpr int kStays = 0, kFollows = 1, kOnStem = 3;
    std::fill(moves_.begin(), moves_.begin() + width_ + nodes_ - columns_, kStays);
    int moved = 0;
    for (int node = inner, parent = outer; parent != top;) {  // the stem from `inner` to `top` turns over
      moved_[moved++] = node;
      moves_[node] = kOnStem;
      std::swap(flow, flows_[node]);
      parent = std::exchange(node, std::exchange(parents_[node], parent));
    }
    int kept = places_[top];
    for (int place = kept + 1; place < nodes_; ++place) {  // without branches, which would be mispredicted
      const int node = order_[place];
      const int move = moves_[node] |= moves_[parents_[node]] & kFollows;
      order_[kept] = moved_[moved] = node;
      places_[node] = kept;
      kept += move == kStays;
      moved += move == kFollows;
    }
    for (int index = 0; index < moved; ++index) {
      const int node = order_[kept + index] = moved_[index];
      places_[node] = kept + index;
      potentials_[node] += shift;
    }
  }

  const CostTable& table_;
  const Bag& target_;
  const int width_;
  const int columns_;
  int nodes_ = 0;
  std::vector<Cost> floors_;  // for each column, kOpen or kClosed
  std::vector<int> open_rows_;
  int open_row_count_ = 0;
  std::vector<int> order_;  // the nodes, parents before children
  std::vector<int> moved_;  // scratch: a list of nodes
  // By node:
  std::vector<const Cost*> row_costs_;
  std::vector<int> row_slots_;  // where it is in open_rows_
  std::vector<Cost> potentials_;
  std::vector<int> parents_;
  std::vector<Mass> flows_;  // between it and its parent
  std::vector<int> places_;  // where it is in order_
  std::vector<int> moves_;   // scratch
};

}  // namespace

std::vector<double> solve_all(std::span<const Bag> sources, std::span<const float> source_vectors,
                              const Bag& target, std::span<const float> target_vectors, int dimension) {
  const CostTable table = cost_table(source_vectors, target, target_vectors, dimension);
  Simplex simplex(table, target);
  std::vector<double> costs;
  costs.reserve(sources.size());
  for (const Bag& source : sources) costs.push_back(simplex.solve(source));
  return costs;
}

}  // namespace mien::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mien {

HWY_EXPORT(solve_all);

std::vector<double> transport_costs(std::span<const Bag> sources, std::span<const float> source_vectors,
                                    const Bag& target, std::span<const float> target_vectors, int dimension) {
  if (sources.empty()) return {};
  return HWY_DYNAMIC_DISPATCH(solve_all)(sources, source_vectors, target, target_vectors, dimension);
}

}  // namespace mien
#endif
