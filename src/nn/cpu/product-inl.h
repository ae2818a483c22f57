// Matrix products. kernels.cpp includes this once for each instruction set, so it has no include guard.
// Highway 1.0 has no int8 dot product, so x86 uses intrinsics here. All paths give the same integers.

HWY_BEFORE_NAMESPACE();
namespace mien::nn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kPanel = PackedMatrix::kPanel;
constexpr int kGroup = PackedMatrix::kGroup;
// A tile of outputs stays in registers while its inputs stream by.
constexpr bool kWide = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;
constexpr int kTileRows = kWide ? 6 : 5;
constexpr int kTileCols = kWide ? PackedMatrix::kBlock : kPanel;
// VNNI multiplies unsigned by signed bytes, so there the inputs are stored plus 128.
constexpr int kInputOffset = HWY_TARGET == HWY_AVX3_DL ? 128 : 0;

// Calls work(tag, index) on whole vectors, then on the remaining lanes one by one.
template <class Work>
HWY_INLINE void for_each_vector(std::size_t count, const Work& work) {
  const hn::ScalableTag<float> full;
  std::size_t index = 0;
  for (; index + hn::Lanes(full) <= count; index += hn::Lanes(full)) work(full, index);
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

// Returns the row's scale.
inline float quantise_row(const float* x, int count, int padded_count, std::int8_t* out) {
  const float largest =
      max_of(count, [&](auto d, std::size_t i) HWY_ATTR { return hn::Abs(hn::LoadU(d, x + i)); });
  const float scale = largest > 1e-30F ? largest / 127 : 1;
  for_each_vector(count, [&, inverse = 1 / scale](auto d, std::size_t i) HWY_ATTR {
    const hn::Rebind<std::int8_t, decltype(d)> bytes;
    const auto steps = hn::DemoteTo(bytes, hn::NearestInt(hn::Mul(hn::LoadU(d, x + i), hn::Set(d, inverse))));
    hn::StoreU(hn::Xor(steps, hn::Set(bytes, static_cast<std::int8_t>(kInputOffset))), bytes, out + i);
  });
  std::fill(out + count, out + padded_count, 0);
  return scale;
}

inline std::int32_t load_group(const std::int8_t* bytes) {
  std::int32_t group = 0;
  std::memcpy(&group, bytes, kGroup);
  return group;
}

// dots[kRows][kTileCols] from `depth` inputs of each row of x, and the panels at `weights`.
template <int kRows>
#if HWY_TARGET == HWY_AVX3_DL
// Highway 1.0 checks that the processor has this, but does not switch it on.
__attribute__((target(HWY_TARGET_STR ",avx512vnni")))
#endif
void int8_tile(const std::int8_t* x, const std::int8_t* weights, int depth, std::int32_t* dots) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
#if HWY_TARGET == HWY_AVX3_DL
  using Vector = __m512i;
  constexpr int kVectors = 4;
  constexpr int kPasses = 1;
#else
  using Vector = __m256i;
  constexpr int kVectors = 2;
  constexpr int kPasses = kTileCols / kPanel;
#endif
  constexpr int kLanes = sizeof(Vector) / sizeof(std::int32_t);
  for (int pass = 0; pass < kPasses; ++pass) {
    Vector sums[kRows][kVectors] = {};
    for (int input = 0; input < depth; input += kGroup) {
#pragma GCC unroll 8
      for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 4
        for (int part = 0; part < kVectors; ++part) {
          const int col = pass * kPanel + part * kLanes;
          const auto* group = reinterpret_cast<const Vector*>(
              weights + (col / kPanel * depth + input) * kPanel + col % kPanel * kGroup);
          const std::int32_t inputs = load_group(x + row * depth + input);
#if HWY_TARGET == HWY_AVX3_DL
          sums[row][part] = _mm512_dpbusd_epi32(sums[row][part], _mm512_set1_epi32(inputs), *group);
#else
          // Moving the input's sign to the weight keeps each pair's sum within 16 bits.
          const Vector repeated = _mm256_set1_epi32(inputs);
          const Vector pairs =
              _mm256_maddubs_epi16(_mm256_abs_epi8(repeated), _mm256_sign_epi8(*group, repeated));
          sums[row][part] = _mm256_add_epi32(sums[row][part], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
#endif
        }
      }
    }
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 4
      for (int part = 0; part < kVectors; ++part) {
        *reinterpret_cast<Vector*>(dots + row * kTileCols + pass * kPanel + part * kLanes) = sums[row][part];
      }
    }
  }
#else
  for (int row = 0; row < kRows; ++row) {
    std::int32_t sums[kPanel] = {};
    for (int input = 0; input < depth; input += kGroup) {
      const std::int8_t* group = x + row * depth + input;
      for (int col = 0; col < kPanel; ++col) {
        const std::int8_t* weight = weights + input * kPanel + col * kGroup;
        sums[col] +=
            group[0] * weight[0] + group[1] * weight[1] + group[2] * weight[2] + group[3] * weight[3];
      }
    }
    std::copy_n(sums, kPanel, dots + row * kTileCols);
  }
#endif
}

template <int kRows>
HWY_INLINE void float_tile(const float* x, int inputs, const float* weights, int depth, float* tile) {
  using Tag = hn::CappedTag<float, kPanel>;
  constexpr int kLanes = hn::MaxLanes(Tag());
  constexpr int kVectors = kTileCols / kLanes;
  const Tag d;
  hn::Vec<Tag> sums[kRows * kVectors];
#pragma GCC unroll 24
  for (auto& sum : sums) sum = hn::Zero(d);
  for (int input = 0; input < inputs; ++input) {
#pragma GCC unroll 24
    for (int part = 0; part < kRows * kVectors; ++part) {
      const int col = part % kVectors * kLanes;
      const auto weight = hn::Load(d, weights + (col / kPanel * depth + input) * kPanel + col % kPanel);
      sums[part] = hn::MulAdd(hn::Set(d, x[part / kVectors * inputs + input]), weight, sums[part]);
    }
  }
#pragma GCC unroll 24
  for (int part = 0; part < kRows * kVectors; ++part) hn::Store(sums[part], d, tile + part * kLanes);
}

template <int kRows>
void product_tile(const Product& product, std::size_t first_row, std::size_t first_col) {
  const PackedMatrix& weights = product.weights;
  const int depth = weights.padded_inputs;
  const std::size_t cols = std::min<std::size_t>(kTileCols, weights.outputs - first_col);
  const float* bias = product.bias ? product.bias + first_col : nullptr;
  const auto store_rows = [&](const auto& value) HWY_ATTR {
    for (int row = 0; row < kRows; ++row) {
      float* out = product.out + (first_row + row) * weights.outputs + first_col;
      for_each_vector(cols, [&](auto d, std::size_t col) HWY_ATTR {
        hn::StoreU(hn::Add(value(d, row, col), bias ? hn::LoadU(d, bias + col) : hn::Zero(d)), d, out + col);
      });
    }
  };
  if (weights.floats) {
    alignas(64) float tile[kRows * kTileCols];
    float_tile<kRows>(product.x + first_row * weights.inputs, weights.inputs,
                      &weights.floats[first_col * depth], depth, tile);
    store_rows([&](auto d, int row, std::size_t col)
                   HWY_ATTR { return hn::LoadU(d, tile + row * kTileCols + col); });
    return;
  }
  alignas(64) std::int32_t dots[kRows * kTileCols];
  int8_tile<kRows>(product.quantised_x + first_row * depth, &weights.quantised[first_col * depth], depth,
                   dots);
  const std::int32_t* sums = &weights.sums[first_col];
  const float* scales = &weights.scales[first_col];
  const float* x_scales = product.x_scales + first_row;
  store_rows([&](auto d, int row, std::size_t col) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> integers;
    auto dot = hn::LoadU(integers, dots + row * kTileCols + col);
    if constexpr (kInputOffset != 0) dot = hn::Sub(dot, hn::ShiftLeft<7>(hn::LoadU(integers, sums + col)));
    return hn::Mul(hn::ConvertTo(d, dot), hn::Mul(hn::LoadU(d, scales + col), hn::Set(d, x_scales[row])));
  });
}

inline void product(const Product& product) {
  static constexpr std::array kTiles = {product_tile<1>, product_tile<2>, product_tile<3>,
                                        product_tile<4>, product_tile<5>, product_tile<kTileRows>};
  const PackedMatrix& weights = product.weights;
  if (weights.quantised) {
    for (std::ptrdiff_t row = 0; row < product.rows; ++row) {
      product.x_scales[row] =
          quantise_row(product.x + row * weights.inputs, weights.inputs, weights.padded_inputs,
                       product.quantised_x + row * weights.padded_inputs);
    }
  }
  // Columns go outside, so that each weight comes from memory once however many rows there are.
  for (int col = 0; col < weights.outputs; col += kTileCols) {
    for (int row = 0; row < product.rows; row += kTileRows) {
      kTiles[std::min(kTileRows, product.rows - row) - 1](product, row, col);
    }
  }
}

}  // namespace mien::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
