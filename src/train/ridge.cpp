#include "train/ridge.h"

#include <Eigen/Cholesky>
#include <array>
#include <cmath>
#include <utility>

#include "base/parallel.h"

namespace mien {
namespace {

// Eigen stores columns, so each example is a column here.
using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr int kFolds = 5;
constexpr std::array kPenalties = {0.003F, 0.03F, 0.3F, 3.0F};  // for each example

Eigen::Map<const MatrixXf> as_columns(const std::vector<float>& values, Eigen::Index height) {
  return {values.data(), height, std::ssize(values) / height};
}

std::vector<float> as_vector(const MatrixXf& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

// What multiplies each row of centred values to give it a spread of one; zero for a constant row.
VectorXf inverse_spread(const Eigen::Ref<const MatrixXf>& centred) {
  const Eigen::ArrayXf spread = centred.rowwise().norm() / std::sqrt(static_cast<float>(centred.cols()));
  return (spread > 1e-5F).select(spread.inverse(), 0.0F);
}

// The sums from which a fit follows. Only the lower half of `gram` is kept.
struct Moments {
  MatrixXf gram;   // [features, features]
  MatrixXf cross;  // [features, outputs]

  MatrixXf solve(float penalty) && {
    gram.diagonal().array() += penalty;
    return Eigen::LLT<Eigen::Ref<MatrixXf>>(gram).solve(cross);
  }
};

}  // namespace

std::vector<float> LinearMap::operator()(const std::vector<float>& rows) const {
  const Eigen::Index features = std::ssize(weights) / std::ssize(bias);
  MatrixXf outputs = as_columns(weights, features).transpose() * as_columns(rows, features);
  return as_vector(outputs.colwise() + as_columns(bias, outputs.rows()).col(0));
}

LinearMap LinearMap::after(const LinearMap& first) const {
  const Eigen::Index between = std::ssize(first.bias);
  return {as_vector(as_columns(first.weights, std::ssize(first.weights) / between) *
                    as_columns(weights, between)),
          (*this)(first.bias)};
}

RidgeFit fit_ridge(std::vector<float> features, const std::vector<float>& targets, int rows) {
  Eigen::Map<MatrixXf> x(features.data(), std::ssize(features) / rows, rows);
  const VectorXf mean = x.cast<double>().rowwise().mean().cast<float>();
  x.colwise() -= mean;
  const VectorXf scale = inverse_spread(x);
  x.array().colwise() *= scale.array();
  MatrixXf y = as_columns(targets, std::ssize(targets) / rows);
  y.colwise() -= VectorXf(y.rowwise().mean());

  // Folds take every fifth example, since a corpus may be sorted by label.
  const auto fold_of = [&](auto& matrix, std::size_t fold) {
    const Eigen::Index count = (rows + kFolds - 1 - static_cast<int>(fold)) / kFolds;
    return Eigen::Map<MatrixXf, 0, Eigen::OuterStride<>>(
        matrix.data() + (count > 0 ? fold * matrix.rows() : 0), matrix.rows(), count, kFolds * matrix.rows());
  };
  std::array<Moments, kFolds> folds;
  parallel_for(kFolds, [&](std::size_t fold, int) {
    folds[fold] = {MatrixXf::Zero(x.rows(), x.rows()), fold_of(x, fold) * fold_of(y, fold).transpose()};
    if (std::cmp_less(fold, rows))
      folds[fold].gram.selfadjointView<Eigen::Lower>().rankUpdate(fold_of(x, fold));
  });
  Moments all{MatrixXf::Zero(x.rows(), x.rows()), MatrixXf::Zero(x.rows(), y.rows())};
  for (const Moments& fold : folds) {
    all.gram += fold.gram;
    all.cross += fold.cross;
  }

  MatrixXf best;
  float best_penalty = 0;
  for (const float penalty : kPenalties) {
    MatrixXf held_out(y.rows(), rows);
    parallel_for(kFolds, [&](std::size_t fold, int) {
      Moments others{all.gram - folds[fold].gram, all.cross - folds[fold].cross};
      fold_of(held_out, fold) = std::move(others).solve(penalty * rows).transpose() * fold_of(x, fold);
    });
    if (best.size() > 0 && (held_out - y).squaredNorm() >= (best - y).squaredNorm()) continue;
    best = held_out;
    best_penalty = penalty;
  }
  const VectorXf output_scale = inverse_spread(best);
  const MatrixXf weights =
      scale.asDiagonal() * std::move(all).solve(best_penalty * rows) * output_scale.asDiagonal();
  return {{as_vector(weights), as_vector(-weights.transpose() * mean)},
          as_vector(output_scale.asDiagonal() * best)};
}

}  // namespace mien
