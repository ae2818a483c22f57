// What one core of this machine can do at best: int8 and float arithmetic, and reading from memory.
#include "nn/cpu/vector_targets.h"
// The rest.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "nn/cpu/packed.h"
#include "race.h"

#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limits.cpp"
#include <hwy/foreach_target.h>
// The rest must follow foreach_target.h.
#include <hwy/highway.h>

#include "nn/cpu/int8_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace mien::nn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Enough separate sums to hide each instruction's latency, and few enough to stay in registers.
constexpr int kSums = 12;
constexpr int kRounds = 10'000'000;

// Each returns how many multiplications it has done, and leaves a result that cannot be optimised away.
MIEN_DOTS_TARGET double multiply_bytes(volatile std::int32_t* seed) {
  using Vector = NativeDots::Vector;
  Vector sums[kSums];
  for (Vector& sum : sums) std::memset(&sum, *seed, sizeof sum);
  for (int round = 0; round < kRounds; ++round) {
    const std::int32_t inputs = *seed;
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = NativeDots::add(sum, inputs, sum);
  }
  for (const Vector& sum : sums) *seed = static_cast<std::int32_t>(sum[0]);
  return 1.0 * kRounds * kSums * sizeof(Vector);
}

double multiply_floats(volatile std::int32_t* seed) {
  const hn::ScalableTag<float> d;
  const auto factor = hn::Set(d, 1.0F / static_cast<float>(2 + *seed));
  hn::Vec<decltype(d)> sums[kSums];
  for (auto& sum : sums) sum = hn::Set(d, static_cast<float>(*seed));
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, factor, factor);
  }
  for (const auto& sum : sums) *seed = static_cast<std::int32_t>(hn::GetLane(sum));
  return 1.0 * kRounds * kSums * hn::Lanes(d);
}

}  // namespace mien::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mien::nn {
HWY_EXPORT(multiply_bytes);
HWY_EXPORT(multiply_floats);

namespace {

double best_rate(const std::function<double()>& work) {
  double best = 0;
  for (int round = 0; round < 5; ++round) {
    double amount = 0;
    const double seconds = bench::cpu_seconds([&] { amount = work(); });
    best = std::max(best, amount / seconds);
  }
  return best;
}

// The C library's memchr is about as fast a reader as there is.
double read_again_and_again(const std::vector<char>& bytes) {
  const std::size_t rounds = (std::size_t{1} << 30) / bytes.size();
  const char* volatile start = bytes.data();
  for (std::size_t round = 0; round < rounds; ++round) {
    if (std::memchr(start, 0, bytes.size())) return 0;
  }
  return 1.0 * rounds * bytes.size();
}

JsonObject measure(std::size_t working_bytes) {
  const std::vector<char> bytes(working_bytes, 1);
  volatile std::int32_t seed = 0;
  return JsonObject()
      .add("int8", best_rate([&] { return seed = 1, HWY_DYNAMIC_DISPATCH(multiply_bytes)(&seed); }))
      .add("float", best_rate([&] { return seed = 1, HWY_DYNAMIC_DISPATCH(multiply_floats)(&seed); }))
      .add("bytes", best_rate([&] { return read_again_and_again(bytes); }));
}

}  // namespace
}  // namespace mien::nn

mien::JsonObject mien::bench::measure_limits(const Job& job) { return nn::measure(job.working_bytes); }
#endif
