#pragma once

#include "inference/domain.hpp"

namespace sceneprior {

/// The prior of one trial: a band, or a blend of two.
struct BandBlend {
  int first = 0, second = 0;
  double second_share = 0;
};

/// The posterior engine: a sum of kernels, times a prior. One object serves trial after trial without allocating.
class Posterior {
 public:
  explicit Posterior(const Domain& domain) : domain_(domain) {}

  /// The likelihood is the sum of `terms`.
  void compute(std::span<const Kernel> terms, BandBlend bands, bool find_mode);

  double log_evidence() const { return log_evidence_; }
  /// The posterior probability of one term.
  double share(std::size_t term) const;
  Vector3 moments() const { return domain_.mix(integrals_, shares_); }
  /// The global mode. Needs `find_mode`.
  Point mode();
  std::array<double, 2> interval();
  std::vector<std::array<double, 2>> grid();
  double log_density(Point point) const { return jet(parts_, point).value - log_evidence_; }

 private:
  Jet jet(std::span<const Component> parts, Point point) const;
  std::pair<Point, double> climb(const Start& start) const;
  /// Keeps, in `active_`, the parts whose `measure` is within `nats` of the largest.
  void keep_active(std::span<const double> logs, double nats);

  const Domain& domain_;
  std::size_t bands_ = 1;
  double log_evidence_ = 0;
  std::vector<Component> parts_, active_;
  std::vector<Integral> integrals_;
  std::vector<double> shares_, heights_, log_masses_, active_shares_;
  std::vector<Start> starts_;
};

}  // namespace sceneprior
