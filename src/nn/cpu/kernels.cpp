// Before any header of Highway's.
#include "nn/cpu/vector_targets.h"
// The rest.
#include "nn/cpu/kernels.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/error.h"

#if defined(__aarch64__) && __has_include(<sys/auxv.h>)
#include <sys/auxv.h>
#endif
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
// The rest must follow foreach_target.h.
#include <hwy/highway.h>

#include "nn/cpu/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace mien::nn::HWY_NAMESPACE {

// e^x to about 2e-7, as 2^n * e^r with |r| <= ln(2) / 2. Shorter than Highway's, which is exact to the last
// digit.
template <class D, class V>
HWY_INLINE V exp_of(D d, V x) {
  const hn::RebindToSigned<D> integers;
  x = hn::Min(hn::Max(x, hn::Set(d, -87.0F)), hn::Set(d, 87.0F));
  const auto n = hn::NearestInt(hn::Mul(x, hn::Set(d, 1.44269504F)));
  const V r = hn::NegMulAdd(hn::ConvertTo(d, n), hn::Set(d, 0.693147181F), x);
  V series = hn::Set(d, 1.0F / 720);
#pragma GCC unroll 6
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = hn::MulAdd(series, r, hn::Set(d, term));
  }
  return hn::BitCast(d, hn::Add(hn::BitCast(integers, series), hn::ShiftLeft<23>(n)));
}

template <class D, class V>
HWY_INLINE V sigmoid_of(D d, V x) {
  const V one = hn::Set(d, 1.0F);
  return hn::Div(one, hn::Add(one, exp_of(d, hn::Neg(x))));
}

template <class D, class V>
HWY_INLINE V tanh_of(D d, V x) {
  return hn::MulSub(sigmoid_of(d, hn::Add(x, x)), hn::Set(d, 2.0F), hn::Set(d, 1.0F));
}

// x * (1 + erf(x / sqrt(2))) / 2, with erf from Abramowitz and Stegun's 7.1.26.
template <class D, class V>
HWY_INLINE V gelu_of(D d, V x) {
  const V one = hn::Set(d, 1.0F);
  const V z = hn::Mul(hn::Abs(x), hn::Set(d, 0.707106781F));
  const V t = hn::Div(one, hn::MulAdd(z, hn::Set(d, 0.3275911F), one));
  V series = hn::Set(d, 1.061405429F);
#pragma GCC unroll 5
  for (const float term : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F, 0.0F}) {
    series = hn::MulAdd(series, t, hn::Set(d, term));
  }
  const V erf = hn::NegMulAdd(series, exp_of(d, hn::Neg(hn::Mul(z, z))), one);
  return hn::Mul(hn::Set(d, 0.5F), hn::MulAdd(hn::Abs(x), erf, x));
}

template <class Function>
HWY_INLINE void map(const float* x, std::size_t count, float* out, const Function& function) {
  for_each_vector(count, [&](auto d, std::size_t i)
                             HWY_ATTR { hn::StoreU(function(d, hn::LoadU(d, x + i), i), d, out + i); });
}

void add(const float* a, const float* b, std::size_t count, float* out) {
  map(a, count, out, [&](auto d, auto v, std::size_t i) HWY_ATTR { return hn::Add(v, hn::LoadU(d, b + i)); });
}

void multiply(const float* a, const float* b, std::size_t count, float* out) {
  map(a, count, out, [&](auto d, auto v, std::size_t i) HWY_ATTR { return hn::Mul(v, hn::LoadU(d, b + i)); });
}

void scale_and_shift(const float* x, float scale, float shift, std::size_t count, float* out) {
  map(x, count, out, [=](auto d, auto v, std::size_t) HWY_ATTR {
    return hn::MulAdd(v, hn::Set(d, scale), hn::Set(d, shift));
  });
}

void activate(Activation activation, const float* x, std::size_t count, float* out) {
  switch (activation) {
    case Activation::relu:
      return map(x, count, out, [](auto d, auto v, std::size_t) HWY_ATTR { return hn::Max(v, hn::Zero(d)); });
    case Activation::sigmoid:
      return map(x, count, out, [](auto d, auto v, std::size_t) HWY_ATTR { return sigmoid_of(d, v); });
    case Activation::tanh:
      return map(x, count, out, [](auto d, auto v, std::size_t) HWY_ATTR { return tanh_of(d, v); });
    case Activation::gelu:
      return map(x, count, out, [](auto d, auto v, std::size_t) HWY_ATTR { return gelu_of(d, v); });
    case Activation::exp:
      return map(x, count, out, [](auto d, auto v, std::size_t) HWY_ATTR { return exp_of(d, v); });
  }
}

template <class D>
HWY_INLINE auto load_floats(D d, const float* values) {
  return hn::LoadU(d, values);
}

template <class D>
HWY_INLINE auto load_floats(D d, const std::int8_t* values) {
  return hn::ConvertTo(
      d, hn::PromoteTo(hn::RebindToSigned<D>(), hn::LoadU(hn::Rebind<std::int8_t, D>(), values)));
}

// kVectors vectors of filters from `first` on, which stay in registers over all steps and taps.
template <class Value, int kVectors, class D>
HWY_INLINE void convolve_filters(D d, const Convolution& job, std::size_t first) {
  const std::size_t lanes = hn::Lanes(d);
  hn::Vec<D> best[kVectors];
  hn::Vec<D> totals[kVectors];
#pragma GCC unroll 8
  for (int part = 0; part < kVectors; ++part) best[part] = totals[part] = hn::Zero(d);
  for (int step = 0; step < job.steps; ++step) {
    hn::Vec<D> sums[kVectors];
#pragma GCC unroll 8
    for (int part = 0; part < kVectors; ++part) sums[part] = hn::LoadU(d, job.bias + first + part * lanes);
    const auto add_tap = [&](const FoldedWord& word, std::ptrdiff_t tap) HWY_ATTR {
      const Value* values = static_cast<const Value*>(word.values) + tap * job.filters + first;
#pragma GCC unroll 8
      for (int part = 0; part < kVectors; ++part) {
        sums[part] = hn::MulAdd(load_floats(d, values + part * lanes), hn::Set(d, word.scale), sums[part]);
      }
    };
    for (std::ptrdiff_t tap = 0; tap < job.width; ++tap) add_tap(job.words[step + tap], tap);
    if (job.extra) add_tap(job.extra[step], 0);
#pragma GCC unroll 8
    for (int part = 0; part < kVectors; ++part) {
      best[part] = hn::Max(best[part], sums[part]);
      totals[part] = hn::Add(totals[part], hn::Max(sums[part], hn::Zero(d)));
    }
  }
  const auto share = hn::Set(d, 1 / std::sqrt(static_cast<float>(job.steps)));
#pragma GCC unroll 8
  for (int part = 0; part < kVectors; ++part) {
    hn::StoreU(best[part], d, job.out + first + part * lanes);
    if (job.root_sum) hn::StoreU(hn::Mul(totals[part], share), d, job.root_sum + first + part * lanes);
  }
}

template <class Value>
void convolve_values(const Convolution& job) {
  constexpr int kVectors = kWide ? 8 : 4;
  const hn::ScalableTag<float> full;
  const std::size_t filters = job.filters;
  std::size_t first = 0;
  for (; first + kVectors * hn::Lanes(full) <= filters; first += kVectors * hn::Lanes(full)) {
    convolve_filters<Value, kVectors>(full, job, first);
  }
  for_each_vector(filters - first,
                  [&](auto d, std::size_t i) HWY_ATTR { convolve_filters<Value, 1>(d, job, first + i); });
}

void convolve(const Convolution& job) {
  job.int8 ? convolve_values<std::int8_t>(job) : convolve_values<float>(job);
}

void pool(Pool kind, const Rows& rows, float* out) {
  map(rows.first, rows.width, out, [kind, rows](auto d, auto total, std::size_t i) HWY_ATTR {
    for (std::ptrdiff_t row = 1; row < rows.count; ++row) {
      const auto value = hn::LoadU(d, rows.first + row * rows.stride + i);
      total = kind == Pool::max ? hn::Max(total, value) : hn::Add(total, value);
    }
    return kind == Pool::max ? total : hn::Mul(total, hn::Set(d, 1.0F / rows.count));
  });
}

void dot_rows(const float* x, const Rows& rows, float* out) {
  for (std::ptrdiff_t row = 0; row < rows.count; ++row) {
    const float* values = rows.first + row * rows.stride;
    out[row] = sum_of(rows.width, [&](auto d, std::size_t i) HWY_ATTR {
      return hn::Mul(hn::LoadU(d, x + i), hn::LoadU(d, values + i));
    });
  }
}

void mix_rows(const float* weights, const Rows& rows, float* out) {
  for_each_vector(rows.width, [&](auto d, std::size_t i) HWY_ATTR {
    const auto plus_row = [&](auto sum, std::ptrdiff_t row) HWY_ATTR {
      return hn::MulAdd(hn::Set(d, weights[row]), hn::LoadU(d, rows.first + row * rows.stride + i), sum);
    };
    // Four sums hide the latency of each.
    auto a = hn::Zero(d), b = a, c = a, e = a;
    std::ptrdiff_t row = 0;
    for (; row + 4 <= rows.count; row += 4) {
      a = plus_row(a, row);
      b = plus_row(b, row + 1);
      c = plus_row(c, row + 2);
      e = plus_row(e, row + 3);
    }
    for (; row < rows.count; ++row) a = plus_row(a, row);
    hn::StoreU(hn::Add(hn::Add(a, b), hn::Add(c, e)), d, out + i);
  });
}

void lstm_cell(const float* gates, const float* cell, std::size_t width, float* new_hidden, float* new_cell) {
  for_each_vector(width, [=](auto d, std::size_t i) HWY_ATTR {
    const auto written =
        hn::Mul(sigmoid_of(d, hn::LoadU(d, gates + i)), tanh_of(d, hn::LoadU(d, gates + 2 * width + i)));
    const auto state =
        hn::MulAdd(sigmoid_of(d, hn::LoadU(d, gates + width + i)), hn::LoadU(d, cell + i), written);
    hn::StoreU(state, d, new_cell + i);
    hn::StoreU(hn::Mul(sigmoid_of(d, hn::LoadU(d, gates + 3 * width + i)), tanh_of(d, state)), d,
               new_hidden + i);
  });
}

void gru_cell(const float* from_input, const float* from_hidden, const float* hidden, std::size_t width,
              float* new_hidden) {
  for_each_vector(width, [=](auto d, std::size_t i) HWY_ATTR {
    const auto gate = [&](std::size_t at) HWY_ATTR {
      return sigmoid_of(d, hn::Add(hn::LoadU(d, from_input + at), hn::LoadU(d, from_hidden + at)));
    };
    const auto candidate = tanh_of(d, hn::MulAdd(gate(i), hn::LoadU(d, from_hidden + 2 * width + i),
                                                 hn::LoadU(d, from_input + 2 * width + i)));
    hn::StoreU(hn::MulAdd(gate(width + i), hn::Sub(hn::LoadU(d, hidden + i), candidate), candidate), d,
               new_hidden + i);
  });
}

void standardise(const float* x, std::size_t count, float epsilon, float* out) {
  const float mean =
      sum_of(count, [&](auto d, std::size_t i) HWY_ATTR { return hn::LoadU(d, x + i); }) / count;
  const float squares = sum_of(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto deviation = hn::Sub(hn::LoadU(d, x + i), hn::Set(d, mean));
    return hn::Mul(deviation, deviation);
  });
  const float scale = 1 / std::sqrt(squares / count + epsilon);
  scale_and_shift(x, scale, -mean * scale, count, out);
}

float largest_of(const float* x, std::size_t count) {
  return max_of(count, [&](auto d, std::size_t i) HWY_ATTR { return hn::LoadU(d, x + i); });
}

float log_sum_exp(const float* x, std::size_t count) {
  const float largest = largest_of(x, count);
  return largest + std::log(sum_of(count, [&](auto d, std::size_t i) HWY_ATTR {
           return exp_of(d, hn::Sub(hn::LoadU(d, x + i), hn::Set(d, largest)));
         }));
}

std::size_t arg_max(const float* x, std::size_t count) {
  const hn::ScalableTag<float> d;
  const float largest = largest_of(x, count);
  std::size_t index = 0;
  while (index + hn::Lanes(d) < count &&
         hn::AllFalse(d, hn::Eq(hn::LoadU(d, x + index), hn::Set(d, largest)))) {
    index += hn::Lanes(d);
  }
  while (index + 1 < count && x[index] != largest) ++index;
  return index;
}

template <class Dots>
constexpr Kernels kKernelsWith = {product<Dots>, add,         multiply,    scale_and_shift, activate,
                                  convolve,      quantise<0>, pool,        dot_rows,        mix_rows,
                                  lstm_cell,     gru_cell,    standardise, log_sum_exp,     arg_max};
constexpr Kernels kKernels = kKernelsWith<NativeDots>;
#if HWY_ARCH_ARM_A64
constexpr Kernels kSdotKernels = kKernelsWith<SdotDots>;
#endif

}  // namespace mien::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mien::nn {
namespace {

struct VectorPath {
  std::string name;
  const Kernels* kernels;
};

// Best first.
std::vector<VectorPath> find_vector_paths() {
  std::vector<VectorPath> paths;
#if HWY_ARCH_ARM_A64
#ifdef __ARM_FEATURE_DOTPROD
  paths.push_back({"NEON_DOT", &HWY_STATIC_DISPATCH(kSdotKernels)});
#elif defined(HWCAP_ASIMDDP)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) paths.push_back({"NEON_DOT", &HWY_STATIC_DISPATCH(kSdotKernels)});
#endif
#else
  const std::pair<std::int64_t, const Kernels*> targets[] = {{HWY_AVX3_DL, HWY_CHOOSE_AVX3_DL(kKernels)},
                                                             {HWY_AVX3, HWY_CHOOSE_AVX3(kKernels)},
                                                             {HWY_AVX2, HWY_CHOOSE_AVX2(kKernels)},
                                                             {HWY_SSE4, HWY_CHOOSE_SSE4(kKernels)}};
  const std::int64_t supported = hwy::SupportedTargets() & ~HWY_STATIC_TARGET;
  for (const auto& [target, table] : targets) {
    if (table && (supported & target)) paths.push_back({hwy::TargetName(target), table});
  }
#endif
  paths.push_back({hwy::TargetName(HWY_STATIC_TARGET), &HWY_STATIC_DISPATCH(kKernels)});
  return paths;
}

const std::vector<VectorPath>& all_vector_paths() {
  static const std::vector<VectorPath> paths = find_vector_paths();
  return paths;
}

std::atomic<std::size_t> chosen_path = 0;

}  // namespace

const Kernels& kernels() { return *all_vector_paths()[chosen_path].kernels; }

std::vector<std::string> vector_paths() {
  std::vector<std::string> names;
  for (const VectorPath& path : all_vector_paths()) names.push_back(path.name);
  return names;
}

void force_vector_path(const std::string& name) {
  const std::vector<VectorPath>& paths = all_vector_paths();
  const auto found = name.empty() ? paths.begin() : std::ranges::find(paths, name, &VectorPath::name);
  if (found == paths.end()) throw Error("this processor has no vector path {}", name);
  chosen_path = found - paths.begin();
}

}  // namespace mien::nn
#endif
