#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace sceneprior {

/// Equal, half-open bins, in degrees.
struct Axis {
  double low = 0;  ///< the lower edge of the first bin
  double step = 1;
  int count = 0;
  bool periodic = false;

  static Axis orientation(int count) { return {-90.0 / count, 180.0 / count, count, true}; }
  static Axis elevation(int count) { return {-90, 180.0 / count, count}; }
  static Axis slant(int count) { return {0, 90.0 / count, count}; }
  static Axis tilt(int count) { return {-180 + 180.0 / count, 360.0 / count, count, true}; }
  static Axis inclination(int count) { return {0, 180.0 / count, count}; }

  double edge(int bin) const { return low + step * bin; }
  double centre(int bin) const { return low + step * (bin + 0.5); }
  double span() const { return step * count; }

  /// The bin that holds `value`; beyond either end of an axis that is not periodic, the end bin.
  int bin(double value) const {
    const double index = std::floor((value - low) / step);
    return static_cast<int>(periodic ? index - count * std::floor(index / count) : std::clamp(index, 0.0, count - 1.0));
  }

  std::vector<double> centres() const {
    std::vector<double> values(count);
    for (int index = 0; index < count; ++index) values[index] = centre(index);
    return values;
  }

  friend bool operator==(const Axis&, const Axis&) = default;
};

}  // namespace sceneprior
