#pragma once

#include <memory>

#include "inference/spaces.hpp"
#include "sceneprior/inference/observer.hpp"

namespace sceneprior {

/// The range of a space of one dimension, and its points in the plane, where circles and lines can be treated alike.
struct Span {
  double low = 0, high = 0;
  bool periodic = false;

  double length() const { return high - low; }
  /// Radians for each unit on a circle; on a line, the same keeps numbers of ordinary size.
  double scale() const { return 2 * pi / length(); }
  Point embed(double value) const {
    return periodic ? Point{std::cos(value * scale()), std::sin(value * scale())} : Point{(value - low) * scale() - pi};
  }
  double value_of(Point point) const {
    return periodic ? std::atan2(point.b, point.a) / scale() : (point.a + pi) / scale() + low;
  }
  double difference(double value, double from) const {
    return periodic ? wrap_signed(value - from, length()) : value - from;
  }
};

/// A prior as an observer holds it.
struct Belief {
  std::shared_ptr<const Domain> domain;
  BandBlend bands;
  Span span;
  double resolution;

  /// `stimuli` is the range to use on a whole line, if neither the options nor the prior suggest one.
  static Belief of(const Distribution& prior, const ObserverSpace& options, std::optional<Range> stimuli = {});
  static Belief of(const std::function<double(double)>& log_density, Span span, double resolution);

  /// Per unit, at evenly spaced values from one end of the span to the other.
  std::vector<double> densities(int steps) const;
};

/// How stimuli are encoded, and what is estimated from a measurement. The estimates are the posterior engine's.
class Observer {
 public:
  Observer(Belief belief, NeuralCode code, Estimator estimator);

  const Span& span() const { return belief_.span; }
  double encode(double stimulus) const;
  /// The estimates for `count` evenly spaced measurements; NaN where a mean does not exist.
  std::vector<double> estimates(double first, double step, std::size_t count, double sigma) const;

 private:
  double decode(double encoded) const;

  Belief belief_;
  Estimator estimator_;
  std::vector<double> cumulative_;        // empty under uniform encoding
  std::unique_ptr<CurveDomain> encoded_;  // the space in which efficient encoding adds its noise
  std::vector<Point> stimuli_;            // along that space
};

}  // namespace sceneprior
