#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sceneprior/core/image.hpp"
#include "sceneprior/core/scan.hpp"

namespace sceneprior {

/// A shape around a viewer at the origin, in metres, with z up.
struct Shape {
  enum class Kind { plane, sphere, box, pole };

  Kind kind;
  Vector3 centre;  ///< for a plane, any point on it
  Vector3 size;  ///< a plane's normal; a sphere's radius in x; a box's half sides; a pole's radius in x and half height
                 ///< in z
  Matrix3 axes;  ///< of a box or a pole
  double albedo = 0.5;
};

struct Hit {
  double range;
  Vector3 normal;
  double albedo;
};

struct Scene {
  std::vector<Shape> shapes;

  static Scene room(std::uint64_t seed);
  static Scene street(std::uint64_t seed);
  static Scene park(std::uint64_t seed);

  /// The nearest surface along a unit sight line.
  std::optional<Hit> cast(Vector3 sight) const;
};

/// A scanner's sight lines and noise. The defaults are those of a coarse terrestrial scanner.
struct Scanner {
  double azimuth_step_deg = 0.5, elevation_step_deg = 0.5;
  double lowest_deg = -65, highest_deg = 89.9;
  double noise_m = 0.003;
  double noise_per_square_m = 0;  ///< noise that grows with range, as in a depth camera
  double reach_m = 80;

  static Scanner spinning(int rings, double lowest_deg, double highest_deg, double azimuth_step_deg);
};

struct SimulatedScan {
  Scan scan;                     ///< ring by ring, with NaN for no return
  std::vector<Vector3> normals;  ///< the true ones
};

SimulatedScan scan_scene(const Scene& scene, const Scanner& scanner, std::uint64_t seed);

struct Camera {
  double azimuth_deg = 0, pitch_deg = 0, roll_deg = 0;
  int width = 256, height = 192;
};

/// An 8-bit sRGB picture, 65 degrees wide.
Pixels photograph(const Scene& scene, const Camera& camera);

}  // namespace sceneprior
