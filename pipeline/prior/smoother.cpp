#include "prior/smoother.hpp"

#include "sceneprior/core/angles.hpp"
#include "sceneprior/prior/prior.hpp"

namespace sceneprior {

Smoother::Smoother(const Layout& layout, double width_deg) {
  const bool circle = layout.kind == PriorKind::orientation;
  rings_ = circle ? 1 : layout.slant.count;
  around_ = circle ? layout.orientation.count : layout.tilt.count;
  const std::vector<double> areas =
      circle ? std::vector{layout.orientation.step} : bin_solid_angles(layout.slant, layout.tilt);
  const double kappa = 1 / square(radians(std::max(width_deg, 1e-3)) * (circle ? 2 : 1));
  floor_ = density_floor / (circle ? 180 : 2 * pi);

  // The kernel is even, so half a turn describes it.
  const Eigen::Index half = around_ / 2 + 1;
  const Eigen::ArrayXd turn =
      Eigen::ArrayXd::LinSpaced(around_, 0, static_cast<double>(around_ - 1)) * (2 * pi / static_cast<double>(around_));
  const auto twice = [&](Eigen::Index index) { return index == 0 || 2 * index == around_ ? 1.0 : 2.0; };
  Eigen::MatrixXd cosines(half, half);
  for (Eigen::Index step = 0; step < half; ++step)
    cosines.col(step) = twice(step) * (turn.head(half) * static_cast<double>(step)).cos();
  const Eigen::ArrayXd versine = 1 - turn.head(half).cos();
  Eigen::MatrixXd profiles = Eigen::MatrixXd::Zero(half, rings_ * rings_);
  for (int from = 0; from < rings_; ++from) {
    for (int to = 0; to < rings_; ++to) {
      const double a = circle ? pi / 2 : radians(layout.slant.centre(from)),
                   b = circle ? pi / 2 : radians(layout.slant.centre(to));
      const double least = kappa * (1 - std::cos(a - b));
      if (least < 40)
        profiles.col(from * rings_ + to) = (-(least + kappa * std::sin(a) * std::sin(b) * versine).min(80)).exp();
    }
  }
  const Eigen::MatrixXd spectra = cosines * profiles;

  const auto kernel = [&](Eigen::Index frequency) {
    return Eigen::MatrixXd(spectra.row(frequency).reshaped(rings_, rings_));
  };
  const Eigen::RowVectorXd totals = Eigen::Map<const Eigen::RowVectorXd>(areas.data(), rings_) * kernel(0);
  for (Eigen::Index frequency = 0; frequency < half && spectra.row(frequency).cwiseAbs().maxCoeff() > 1e-13;
       ++frequency) {
    kernels_.emplace_back(kernel(frequency) * ((1 - density_floor) * totals.cwiseInverse()).asDiagonal());
  }
  forward_.resize(around_, 2 * std::ssize(kernels_));
  backward_.resizeLike(forward_);
  for (Eigen::Index frequency = 0; frequency < std::ssize(kernels_); ++frequency) {
    forward_.col(2 * frequency) = (turn * static_cast<double>(frequency)).cos();
    forward_.col(2 * frequency + 1) = (turn * static_cast<double>(frequency)).sin();
    backward_.middleCols(2 * frequency, 2) =
        forward_.middleCols(2 * frequency, 2) * (twice(frequency) / static_cast<double>(around_));
  }
}

Eigen::VectorXd Smoother::density(const Eigen::VectorXd& probability) const {
  const Eigen::MatrixXd spectrum = probability.reshaped(around_, rings_).transpose() * forward_;
  Eigen::MatrixXd smoothed(rings_, spectrum.cols());
  for (Eigen::Index column = 0; column < spectrum.cols(); ++column)
    smoothed.col(column).noalias() = kernels_[column / 2] * spectrum.col(column);
  const Eigen::MatrixXd rings = backward_ * smoothed.transpose();
  return rings.reshaped().array().max(0) + floor_;
}

}  // namespace sceneprior
