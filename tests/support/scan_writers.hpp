#pragma once

#include <array>
#include <string>
#include <vector>

#include "sceneprior/core/angles.hpp"

namespace sceneprior::testing {

struct Station {
  std::vector<Vector3> points;  ///< in the scanner's frame
  std::array<double, 4> rotation_wxyz{1, 0, 0, 0};
  Vector3 translation;
  std::array<const char*, 3> fields{"cartesianX", "cartesianY", "cartesianZ"};
  std::vector<std::pair<const char*, std::vector<double>>> flags;  ///< further fields, with a value for each point
};

void write_e57(const std::string& path, const std::vector<Station>& stations);

/// In steps of 0.1 mm from `offset`. Every `later_every`th point is a second return.
void write_laz(const std::string& path, const std::vector<Vector3>& points, Vector3 offset, std::size_t later_every);

}  // namespace sceneprior::testing
