// The int8 products that Highway 1.0 lacks, in each processor's own instructions. All give the same integers.
// It is included once for each instruction set, so it has no include guard.

HWY_BEFORE_NAMESPACE();
namespace mien::nn::HWY_NAMESPACE {

constexpr int kBlock = PackedMatrix::kBlock;
constexpr int kGroup = PackedMatrix::kGroup;
// VNNI multiplies unsigned by signed bytes, so there the inputs are stored plus 128.
constexpr int kInputOffset = HWY_TARGET == HWY_AVX3_DL ? 128 : 0;

// Each kind of Dots has a `Vector` of 32-bit sums, one for each output, and add(), which adds the products of
// four inputs with each output's four weights.
#undef MIEN_DOTS_TARGET
#if HWY_TARGET == HWY_AVX3_DL
// Highway 1.0 checks that the processor has VNNI, but does not switch it on.
#define MIEN_DOTS_TARGET __attribute__((target(HWY_TARGET_STR ",avx512vnni")))
struct NativeDots {
  using Vector = __m512i;
  MIEN_DOTS_TARGET static Vector add(Vector sums, std::int32_t inputs, Vector weights) {
    return _mm512_dpbusd_epi32(sums, _mm512_set1_epi32(inputs), weights);
  }
};
#else
#define MIEN_DOTS_TARGET
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
struct NativeDots {
  using Vector = __m256i;
  static Vector add(Vector sums, std::int32_t inputs, Vector weights) {
    // Moving the input's sign to the weight keeps each pair's sum within 16 bits.
    const Vector repeated = _mm256_set1_epi32(inputs);
    const Vector pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(repeated), _mm256_sign_epi8(weights, repeated));
    return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
};
#elif HWY_ARCH_ARM_A64
struct NativeDots {
  using Vector = int32x4_t;
  static Vector add(Vector sums, std::int32_t inputs, Vector weights) {
    const int8x16_t a = vreinterpretq_s8_s32(vdupq_n_s32(inputs));
    const int8x16_t b = vreinterpretq_s8_s32(weights);
    // No input is -128, so each pair's sum is within 16 bits.
    return vpadalq_s16(sums, vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b)));
  }
};
// Armv8.2's, as in the Raspberry Pi 5. As assembly, it leaves the compiler's code fit for older processors.
struct SdotDots {
  using Vector = int32x4_t;
  static Vector add(Vector sums, std::int32_t inputs, Vector weights) {
    asm(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b"
        : "+w"(sums)
        : "w"(vdupq_n_s32(inputs)), "w"(weights));
    return sums;
  }
};
#else
struct NativeDots {
  using Vector = std::array<std::int32_t, 16>;
  static Vector add(Vector sums, std::int32_t inputs, const Vector& weights) {
    const auto a = std::bit_cast<std::array<std::int8_t, kGroup> >(inputs);
    const auto b = std::bit_cast<std::array<std::int8_t, sizeof weights> >(weights);
    for (std::size_t col = 0; col < sums.size(); ++col) {
      const std::int8_t* weight = &b[col * kGroup];
      sums[col] += a[0] * weight[0] + a[1] * weight[1] + a[2] * weight[2] + a[3] * weight[3];
    }
    return sums;
  }
};
#endif
#endif

// dots[kRows][kCols] from `depth` inputs of each row of x.
template <class Dots, int kRows, int kCols>
MIEN_DOTS_TARGET void int8_tile(const std::int8_t* x, const std::int8_t* weights, int depth,
                                std::int32_t* dots) {
  using Vector = typename Dots::Vector;
  // Large matrices come from the last cache, faster than the processor fetches ahead by itself.
  constexpr int kFetchAhead = 2048;
  constexpr int kPassCols = HWY_TARGET == HWY_AVX3_DL ? kCols : 16;
  constexpr int kVectors = kPassCols * sizeof(std::int32_t) / sizeof(Vector);
  // One row has too few sums to hide VNNI's latency, so its inputs take turns among several sets.
  constexpr int kSets = HWY_TARGET == HWY_AVX3_DL && kRows == 1 ? 8 / kVectors : 1;
  for (int first = 0; first < kCols; first += kPassCols) {
    Vector sums[kSets * kRows][kVectors];
#pragma GCC unroll 24
    for (int part = 0; part < kSets * kRows * kVectors; ++part)
      sums[part / kVectors][part % kVectors] = Vector{};
    for (std::ptrdiff_t round = 0; round < depth; round += kSets * kGroup) {
#pragma GCC unroll 4
      for (int set = 0; set < kSets; ++set) {
        const std::ptrdiff_t input = round + set * kGroup;
        if (set > 0 && input >= depth) continue;
        const std::int8_t* groups = weights + input * kBlock + first * kGroup;
#pragma GCC unroll 4
        for (int line = 0; line < kPassCols * kGroup; line += 64)
          __builtin_prefetch(groups + kFetchAhead + line);
#pragma GCC unroll 8
        for (int row = 0; row < kRows; ++row) {
          std::int32_t inputs = 0;
          std::memcpy(&inputs, x + row * std::ptrdiff_t{depth} + input, kGroup);
#pragma GCC unroll 4
          for (int part = 0; part < kVectors; ++part) {
            Vector& sum = sums[set * kRows + row][part];
            sum = Dots::add(sum, inputs, reinterpret_cast<const Vector*>(groups)[part]);
          }
        }
      }
    }
#if HWY_TARGET == HWY_AVX3_DL
#pragma GCC unroll 8
    for (int part = kVectors; part < kSets * kVectors; ++part) {
      sums[0][part % kVectors] =
          _mm512_add_epi32(sums[0][part % kVectors], sums[part / kVectors][part % kVectors]);
    }
#endif
#pragma GCC unroll 24
    for (int part = 0; part < kRows * kVectors; ++part) {
      std::memcpy(dots + part / kVectors * kCols + first + part % kVectors * kPassCols / kVectors,
                  &sums[part / kVectors][part % kVectors], sizeof(Vector));
    }
  }
}

}  // namespace mien::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
