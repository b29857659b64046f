#pragma once

#include <Eigen/Core>
#include <vector>

#include "sceneprior/prior/tally.hpp"

namespace sceneprior {

/// Turns a histogram into a density: von Mises smoothing on the doubled angle, or von Mises-Fisher on the sphere.
///
/// Both are a stack of rings (one, or one a slant) that look alike all the way round. So a Fourier transform along
/// the rings leaves one small matrix for each frequency. Each bin's probability is spread over the visible bins only.
class Smoother {
 public:
  Smoother(const Layout& layout, double width_deg);

  /// Per degree or per steradian, with the floor mixed in.
  Eigen::VectorXd density(const Eigen::VectorXd& probability) const;

 private:
  Eigen::Index rings_, around_;
  Eigen::MatrixXd forward_, backward_;    // a real Fourier transform, less the frequencies that the kernel removes
  std::vector<Eigen::MatrixXd> kernels_;  // by frequency, from ring to ring
  double floor_;
};

}  // namespace sceneprior
