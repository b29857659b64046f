#include "prior/replicates.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace sceneprior {

Replicates::Replicates(const Tally& tally, const std::vector<double>& row_shares, Part part) {
  const Layout& layout = tally.layout;
  const bool histogram = part == Part::histogram, apart = layout.kind == PriorKind::orientation;
  const auto size = static_cast<Eigen::Index>(histogram ? layout.row_size() : layout.inclination.count);
  const auto share = [&](int row) { return row_shares.empty() ? 1 : row_shares[row]; };
  const auto sums = [&](int group, int row) {
    const std::int64_t* start = &tally.sums[group][(histogram ? 0 : layout.inclination_start()) + row * size];
    return Eigen::Map<const Eigen::Vector<std::int64_t, Eigen::Dynamic>>(start, size);
  };

  std::vector<int> groups;
  for (int group = 0; group < group_count; ++group) {
    bool holds = false;
    for (int row = 0; row < layout.rows() && !tally.sums[group].empty(); ++row)
      holds |= share(row) > 0 && sums(group, row).any();
    if (holds) groups.push_back(group);
  }
  masses_.setZero(size, std::ssize(groups));
  for (int row = 0; row < layout.rows(); ++row) {
    if (share(row) == 0) continue;
    Eigen::MatrixXd& target = apart ? scales_.emplace_back(Eigen::MatrixXd::Zero(size, count())) : masses_;
    // Left as whole numbers, so that taking a group from the total leaves exact zeros.
    for (int index = 0; index < count(); ++index)
      target.col(index) += share(row) * sums(groups[index], row).cast<double>();
    if (apart) masses_ += target, totals_.emplace_back(target.rowwise().sum());
  }
  if (!apart) totals_.emplace_back(masses_.rowwise().sum());
}

Eigen::VectorXd Replicates::probability(int left_out) const {
  Eigen::VectorXd pooled = Eigen::VectorXd::Zero(masses_.rows());
  for (std::size_t index = 0; index < totals_.size(); ++index) {
    Eigen::VectorXd rest = totals_[index];
    if (left_out >= 0) rest -= (scales_.empty() ? masses_ : scales_[index]).col(left_out);
    if (const double sum = rest.sum(); sum > 0.5) pooled += rest.cwiseMax(0) / sum;
  }
  const double sum = pooled.sum();
  return sum > 0 ? pooled / sum : pooled;
}

double t_quantile(double degrees_of_freedom) { return quantile(boost::math::students_t(degrees_of_freedom), 0.975); }

Eigen::ArrayXd jackknife_error(const Eigen::ArrayXXd& left_out) {
  const auto groups = static_cast<double>(left_out.cols());
  const Eigen::ArrayXd mean = left_out.rowwise().mean();
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(left_out.rows());
  for (const auto& column : left_out.colwise()) squares += (column - mean).square();
  return (squares * (groups - 1) / groups).sqrt();
}

}  // namespace sceneprior
