#pragma once

#include <Eigen/Core>
#include <vector>

#include "sceneprior/prior/tally.hpp"

namespace sceneprior {

/// Some rows of a tally, group by group: what every interval and test starts from.
class Replicates {
 public:
  enum class Part { histogram, inclination };

  /// With no shares, all rows count.
  Replicates(const Tally& tally, const std::vector<double>& row_shares, Part part = Part::histogram);

  /// The number of groups that hold anything here.
  int count() const { return static_cast<int>(masses_.cols()); }
  /// Each group's weight in each bin, a column a group.
  const Eigen::MatrixXd& masses() const { return masses_; }
  /// The pooled probability of all groups, or of all but one. Zeros if there is nothing.
  Eigen::VectorXd probability(int left_out = -1) const;

 private:
  Eigen::MatrixXd masses_;
  // Scales are normalised one by one and so are kept apart; bands are simply added.
  std::vector<Eigen::MatrixXd> scales_;
  std::vector<Eigen::VectorXd> totals_;
};

/// The 97.5% point of Student's t.
double t_quantile(double degrees_of_freedom);

/// The jackknife standard error of each row, from its values with one group left out in each column.
Eigen::ArrayXd jackknife_error(const Eigen::ArrayXXd& left_out);

}  // namespace sceneprior
