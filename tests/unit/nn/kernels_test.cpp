#include "nn/cpu/kernels.h"

#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "nn/cpu/arena.h"
#include "support/helpers.h"

namespace mien::nn {
namespace {

std::vector<float> random_values(std::size_t count, float bound) {
  std::mt19937 random(count);
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution(-bound, bound)(random);
  return values;
}

class EachVectorPath : public testing::TestWithParam<std::string> {
  void SetUp() override { force_vector_path(GetParam()); }
  void TearDown() override { force_vector_path(""); }
};
INSTANTIATE_TEST_SUITE_P(Kernels, EachVectorPath, testing::ValuesIn(vector_paths()));

TEST(VectorPaths, EachHasItsOwnCode) {
  std::set<const Kernels*> tables;
  for (const std::string& path : vector_paths()) {
    force_vector_path(path);
    tables.insert(&kernels());
  }
  force_vector_path("");
  EXPECT_EQ(tables.size(), vector_paths().size());
  EXPECT_ERROR(force_vector_path("MMX"), "MMX");
}

// Inputs are whole numbers with 127 in each row, so that quantising them is exact.
TEST_P(EachVectorPath, ProductsMatchPlainLoopsAtAwkwardSizes) {
  for (const auto& [rows, inputs, outputs] :
       {std::tuple(1, 1, 1), {7, 37, 70}, {13, 130, 129}, {5, 64, 64}}) {
    std::vector<float> x = random_values(rows * inputs, 127);
    for (int index = 0; index < rows * inputs; ++index)
      x[index] = index % inputs == 0 ? -127 : std::round(x[index]);
    std::vector<std::int8_t> steps;
    for (const float value : random_values(outputs * inputs, 127.9F))
      steps.push_back(static_cast<std::int8_t>(value));
    const Matrix quantised{outputs, inputs, {}, steps, random_values(outputs, 0.001F)};
    const Matrix plain{outputs, inputs, as_floats(quantised)};
    const std::vector<float> bias = random_values(outputs, 1);
    std::vector<float> expected;
    for (int index = 0; index < rows * outputs; ++index) {
      const float* row = &x[index / outputs * inputs];
      expected.push_back(std::inner_product(row, row + inputs, &plain.values[index % outputs * inputs],
                                            double{bias[index % outputs]}));
    }
    for (const Matrix* matrix : {&plain, &quantised}) {
      const PackedMatrix packed(*matrix);
      std::vector<float> out(expected.size());
      std::vector<std::int8_t> scratch(rows * packed.padded_inputs);
      std::vector<float> scales(rows);
      kernels().product({packed, bias.data(), x.data(), rows, out.data(), scratch.data(), scales.data()});
      EXPECT_THAT(out, testing::Pointwise(testing::FloatNear(2e-4), expected));
    }
  }
}

TEST_P(EachVectorPath, ActivationsMatchTheStandardLibrary) {
  std::vector<float> x = random_values(101, 8);
  x.insert(x.end(), {0, -200, 200});
  const auto check = [&](Activation activation, double (*reference)(double)) {
    std::vector<float> out(x.size());
    kernels().activate(activation, x.data(), x.size(), out.data());
    for (std::size_t index = 0; index < x.size(); ++index)
      EXPECT_NEAR(out[index], reference(x[index]), 2e-6) << x[index];
  };
  check(Activation::relu, [](double value) { return std::max(value, 0.0); });
  check(Activation::sigmoid, [](double value) { return 1 / (1 + std::exp(-value)); });
  check(Activation::tanh, [](double value) { return std::tanh(value); });
  check(Activation::gelu, [](double value) { return value * (1 + std::erf(value / std::sqrt(2))) / 2; });
}

TEST_P(EachVectorPath, ReductionsSeeEveryElement) {
  for (const std::size_t count : {1, 15, 16, 33, 100}) {
    for (std::size_t peak = 0; peak < count; ++peak) {
      std::vector<float> x(count, 100);
      x[peak] = 101;
      EXPECT_EQ(kernels().arg_max(x.data(), count), peak);
      EXPECT_NEAR(kernels().log_sum_exp(x.data(), count), 100 + std::log(count - 1 + std::exp(1)), 1e-4);
    }
  }
}

TEST(Arena, HandsOutTheSameMemoryAfterARewind) {
  Arena arena;
  const float* first = arena.take<float>(10).data();
  const std::size_t mark = arena.mark();
  const float* large = arena.take<float>(1 << 20).data();
  arena.rewind(mark);
  EXPECT_EQ(arena.take<float>(1 << 20).data(), large);
  arena.rewind(0);
  EXPECT_EQ(arena.take<float>(10).data(), first);
}

}  // namespace
}  // namespace mien::nn
