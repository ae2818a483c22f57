// Matrix products. kernels.cpp includes this once for each instruction set, so it has no include guard.

#include "nn/cpu/int8_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace mien::nn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A tile of outputs stays in registers while its inputs stream by.
constexpr bool kWide = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;
constexpr int kTileRows = kWide ? 6 : 5;
constexpr int kTileCols = kWide ? kBlock : 16;
constexpr int kNarrowCols = kWide ? kBlock / 2 : 16;  // for the last few outputs

// Calls work(tag, index) on whole vectors, then on the remaining lanes in fours and one by one.
template <class Work>
HWY_INLINE void for_each_vector(std::size_t count, const Work& work) {
  const hn::ScalableTag<float> full;
  std::size_t index = 0;
  for (; index + hn::Lanes(full) <= count; index += hn::Lanes(full)) work(full, index);
  for (const hn::CappedTag<float, 4> few; index + hn::Lanes(few) <= count; index += hn::Lanes(few))
    work(few, index);
  for (; index < count; ++index) work(hn::CappedTag<float, 1>(), index);
}

// Folds `combine` over load(tag, index), starting from `identity`, which must leave a value unchanged.
template <class Load, class Combine, class Finish>
HWY_INLINE float reduce(std::size_t count, float identity, const Load& load, const Combine& combine,
                        const Finish& finish) {
  const hn::ScalableTag<float> full;
  const hn::CappedTag<float, 1> one;
  const std::size_t lanes = hn::Lanes(full);
  auto even = hn::Set(full, identity);
  auto odd = even;
  std::size_t index = 0;
  for (; index + 2 * lanes <= count; index += 2 * lanes) {
    even = combine(even, load(full, index));
    odd = combine(odd, load(full, index + lanes));
  }
  for (; index + lanes <= count; index += lanes) even = combine(even, load(full, index));
  auto total = hn::Set(one, hn::GetLane(finish(full, combine(even, odd))));
  for (; index < count; ++index) total = combine(total, load(one, index));
  return hn::GetLane(total);
}

template <class Load>
HWY_INLINE float sum_of(std::size_t count, const Load& load) {
  return reduce(
      count, 0.0F, load, [](auto a, auto b) HWY_ATTR { return hn::Add(a, b); },
      [](auto d, auto v) HWY_ATTR { return hn::SumOfLanes(d, v); });
}

template <class Load>
HWY_INLINE float max_of(std::size_t count, const Load& load) {
  return reduce(
      count, -INFINITY, load, [](auto a, auto b) HWY_ATTR { return hn::Max(a, b); },
      [](auto d, auto v) HWY_ATTR { return hn::MaxOfLanes(d, v); });
}

// Returns the scale.
template <int kOffset>
float quantise(const float* x, std::size_t count, std::int8_t* out) {
  const float largest =
      max_of(count, [&](auto d, std::size_t i) HWY_ATTR { return hn::Abs(hn::LoadU(d, x + i)); });
  const float scale = largest > 1e-30F ? largest / 127 : 1;
  for_each_vector(count, [&, inverse = 1 / scale](auto d, std::size_t i) HWY_ATTR {
    const hn::Rebind<std::int8_t, decltype(d)> bytes;
    const auto steps = hn::DemoteTo(bytes, hn::NearestInt(hn::Mul(hn::LoadU(d, x + i), hn::Set(d, inverse))));
    hn::StoreU(hn::Xor(steps, hn::Set(bytes, static_cast<std::int8_t>(kOffset))), bytes, out + i);
  });

  return scale;
}

template <int kRows, int kCols>
HWY_INLINE void float_tile(const float* x, int inputs, const float* weights, float* tile) {
  using Tag = hn::CappedTag<float, 16>;
  constexpr int kLanes = hn::MaxLanes(Tag());
  constexpr int kVectors = kCols / kLanes;
  const Tag d;
  hn::Vec<Tag> sums[kRows * kVectors];
#pragma GCC unroll 24
  for (auto& sum : sums) sum = hn::Zero(d);
  for (int input = 0; input < inputs; ++input) {
#pragma GCC unroll 24
    for (int part = 0; part < kRows * kVectors; ++part) {
      const auto weight = hn::Load(d, weights + input * kBlock + part % kVectors * kLanes);
      sums[part] = hn::MulAdd(hn::Set(d, x[part / kVectors * inputs + input]), weight, sums[part]);
    }
  }
#pragma GCC unroll 24
  for (int part = 0; part < kRows * kVectors; ++part) hn::Store(sums[part], d, tile + part * kLanes);
}

template <class Dots, int kRows, int kCols>
void product_tile(const Product& product, std::size_t first_row, std::size_t first_col, float* out,
                  std::size_t outputs) {
  const PackedMatrix& weights = product.weights;
  const std::size_t cols = std::min<std::size_t>(kCols, weights.outputs - first_col);
  const float* bias = product.bias ? product.bias + first_col : nullptr;

  const auto store = [=](auto d, std::size_t col, const auto& value_of_row) HWY_ATTR {
    const auto offset = bias ? hn::LoadU(d, bias + col) : hn::Zero(d);
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row)
      hn::StoreU(hn::Add(value_of_row(row), offset), d, out + row * outputs + col);
  };
  if (weights.floats) {
    alignas(64) float tile[kRows * kCols];
    float_tile<kRows, kCols>(product.x + first_row * weights.inputs, weights.inputs,
                             &weights.floats[weights.start_of(first_col, 1)], tile);
    for_each_vector(cols, [&](auto d, std::size_t col) HWY_ATTR {
      store(d, col, [&](int row) HWY_ATTR { return hn::LoadU(d, tile + row * kCols + col); });
    });
    return;
  }
  alignas(64) std::int32_t dots[kRows * kCols];
  int8_tile<Dots, kRows, kCols>(product.quantised_x + first_row * weights.padded_inputs,
                                &weights.quantised[weights.start_of(first_col, kGroup)],
                                weights.padded_inputs, dots);
  const std::int32_t* sums = &weights.sums[first_col];
  const float* scales = &weights.scales[first_col];
  const float* x_scales = product.x_scales + first_row;
  for_each_vector(cols, [&](auto d, std::size_t col) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> integers;
    const auto excess =
        kInputOffset == 0 ? hn::Zero(integers) : hn::ShiftLeft<7>(hn::LoadU(integers, sums + col));
    const auto scale = hn::LoadU(d, scales + col);
    store(d, col, [&](int row) HWY_ATTR {
      const auto dot = hn::Sub(hn::LoadU(integers, dots + row * kCols + col), excess);
      return hn::Mul(hn::ConvertTo(d, dot), hn::Mul(scale, hn::Set(d, x_scales[row])));
    });
  });
}

template <class Dots, int kCols>
constexpr std::array kTiles = {product_tile<Dots, 1, kCols>, product_tile<Dots, 2, kCols>,
                               product_tile<Dots, 3, kCols>, product_tile<Dots, 4, kCols>,
                               product_tile<Dots, 5, kCols>, product_tile<Dots, kTileRows, kCols>};

template <class Dots>
void product(const Product& product) {
  const PackedMatrix& weights = product.weights;
  if (weights.quantised) {
    for (std::ptrdiff_t row = 0; row < product.rows; ++row) {
      std::int8_t* steps = product.quantised_x + row * weights.padded_inputs;
      product.x_scales[row] = quantise<kInputOffset>(product.x + row * weights.inputs, weights.inputs, steps);
      std::fill(steps + weights.inputs, steps + weights.padded_inputs, 0);
    }
  }
  // Columns go outside, so that each weight comes from memory once however many rows there are.
  const std::ptrdiff_t outputs = weights.outputs_in(product.blocks);
  for (int col = 0; col < outputs; col += kTileCols) {
    const int source = product.blocks.empty() ? col : product.blocks[col / kBlock] * kBlock + col % kBlock;
    const auto& tiles = outputs - col <= kNarrowCols ? kTiles<Dots, kNarrowCols> : kTiles<Dots, kTileCols>;
    for (int row = 0; row < product.rows; row += kTileRows) {
      tiles[std::min(kTileRows, product.rows - row) - 1](product, row, source,
                                                         product.out + row * outputs + col, outputs);
    }
  }
}

}  // namespace mien::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
