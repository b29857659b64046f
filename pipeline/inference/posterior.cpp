#include "inference/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sceneprior {
namespace {

constexpr double lowest = -std::numeric_limits<double>::infinity();

/// Newton's step where the surface is a cap, and otherwise a step uphill; never more than `most`.
Point uphill(const Jet& jet, Point most) {
  const auto along = [](double slope, double curvature, double limit) {
    return curvature < 0 ? std::clamp(-slope / curvature, -limit, limit) : slope == 0 ? 0 : std::copysign(limit, slope);
  };
  const double determinant = jet.aa * jet.bb - square(jet.ab);
  if (most.a == 0 || most.b == 0 || jet.aa >= 0 || determinant <= 0)
    return {along(jet.a, jet.aa, most.a), along(jet.b, jet.bb, most.b)};
  const Point step{(jet.ab * jet.b - jet.bb * jet.a) / determinant, (jet.ab * jet.a - jet.aa * jet.b) / determinant};
  const double excess = std::max({1.0, std::abs(step.a) / most.a, std::abs(step.b) / most.b});
  return {step.a / excess, step.b / excess};
}

}  // namespace

Vector3 Domain::mix(std::span<const Integral> parts, std::span<const double> shares) const {
  Vector3 moments;
  for (std::size_t part = 0; part < parts.size(); ++part) moments = moments + shares[part] * parts[part].moments;
  return moments;
}

void Posterior::compute(std::span<const Kernel> terms, BandBlend bands, bool find_mode) {
  bands_ = bands.second_share > 0 ? 2 : 1;
  parts_.clear(), integrals_.clear(), starts_.clear(), heights_.clear(), log_masses_.clear();
  for (const Kernel& term : terms) {
    parts_.push_back(domain_.component(term, bands.first));
    if (bands_ == 1) continue;
    Component other = parts_.back();
    parts_.back().log_peak += std::log1p(-bands.second_share);
    other.band = bands.second, other.log_peak += std::log(bands.second_share);
    parts_.push_back(other);
  }
  for (const Component& part : parts_) {
    const std::size_t before = starts_.size();
    integrals_.push_back(domain_.integrate(part, find_mode ? &starts_ : nullptr));
    log_masses_.push_back(integrals_.back().log_mass);
    heights_.push_back(lowest);
    for (std::size_t start = before; start < starts_.size(); ++start)
      heights_.back() = std::max(heights_.back(), starts_[start].log_height);
  }
  log_evidence_ = std::ranges::max(log_masses_);
  shares_.assign(parts_.size(), 1);
  if (parts_.size() == 1) return;
  double total = 0;
  for (std::size_t part = 0; part < parts_.size(); ++part)
    total += shares_[part] = std::exp(log_masses_[part] - log_evidence_);
  for (double& share : shares_) share /= total;
  log_evidence_ += std::log(total);
}

double Posterior::share(std::size_t term) const {
  return shares_[term * bands_] + (bands_ == 2 ? shares_[term * bands_ + 1] : 0);
}

Jet Posterior::jet(std::span<const Component> parts, Point point) const {
  if (parts.size() == 1) return domain_.log_density(parts[0], point);
  // The derivatives of a log of sums, kept against the largest part so far.
  Jet sum;
  double top = lowest;
  for (const Component& part : parts) {
    const Jet own = domain_.log_density(part, point);
    const double ratio = std::exp(-std::abs(own.value - top)), old = own.value > top ? ratio : 1,
                 added = own.value > top ? 1 : ratio;
    top = std::max(top, own.value);
    sum = {old * sum.value + added,
           old * sum.a + added * own.a,
           old * sum.b + added * own.b,
           old * sum.aa + added * (own.aa + own.a * own.a),
           old * sum.ab + added * (own.ab + own.a * own.b),
           old * sum.bb + added * (own.bb + own.b * own.b)};
  }
  const double a = sum.a / sum.value, b = sum.b / sum.value;
  return {top + std::log(sum.value), a, b, sum.aa / sum.value - a * a, sum.ab / sum.value - a * b,
          sum.bb / sum.value - b * b};
}

std::pair<Point, double> Posterior::climb(const Start& start) const {
  Point point = start.point, most = start.step;
  Jet here = jet(active_, point);
  for (int iteration = 0; iteration < 80; ++iteration) {
    // Against a wall, only the other coordinate moves.
    const bool blocked = domain_.confine({point.a + std::copysign(1e-6 * start.step.a, here.a), point.b}).a == point.a;
    const Point step = uphill(here, {blocked ? 0 : most.a, most.b});
    const Point next = domain_.confine({point.a + step.a, point.b + step.b});
    const auto within = [&](double share) {
      return std::abs(step.a) <= share * start.step.a && std::abs(step.b) <= share * start.step.b;
    };
    // Newton's steps shrink quadratically, so one this small needs no checking.
    if (within(2e-3)) return {next, here.value + (here.a * step.a + here.b * step.b) / 2};
    if (const Jet there = jet(active_, next); there.value > here.value) {
      point = next, here = there;
      most = {std::min(2 * most.a, 4 * start.step.a), std::min(2 * most.b, 4 * start.step.b)};
    } else {
      const double taken =
          std::max(std::abs(step.a) / start.step.a, start.step.b > 0 ? std::abs(step.b) / start.step.b : 0);
      most = {taken / 3 * start.step.a, taken / 3 * start.step.b};
    }
  }
  return {point, here.value};
}

void Posterior::keep_active(std::span<const double> logs, double nats) {
  const double least = std::ranges::max(logs) - nats;
  active_.clear(), active_shares_.clear();
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    if (logs[part] >= least) active_.push_back(parts_[part]), active_shares_.push_back(shares_[part]);
  }
}

Point Posterior::mode() {
  keep_active(heights_, 14);
  // Parts add up, so a peak that is lower by itself may yet win.
  const double least =
      std::ranges::max(heights_) - 1 - (active_.size() > 1 ? std::log(static_cast<double>(active_.size())) : 0);
  std::pair<Point, double> best{starts_[0].point, lowest};
  for (const Start& start : starts_) {
    if (start.log_height < least) continue;
    if (const std::pair<Point, double> found = climb(start); found.second > best.second) best = found;
  }
  return best.first;
}

std::array<double, 2> Posterior::interval() {
  keep_active(log_masses_, 10);
  return domain_.interval(active_, active_shares_);
}

std::vector<std::array<double, 2>> Posterior::grid() {
  keep_active(log_masses_, 16);
  return domain_.grid(active_);
}

}  // namespace sceneprior
