#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sceneprior/core/axis.hpp"
#include "sceneprior/core/options.hpp"
#include "sceneprior/core/scan.hpp"

namespace sceneprior {

/// Raised whenever the same scan and options give another histogram.
inline constexpr int attitude_method_version = 1;

/// Which way is up, in the file's axes.
struct Up {
  std::optional<Vector3> direction;  ///< z when absent; with `from_ground`, a rough guess
  bool from_ground = false;          ///< find the floor of each scan
};

/// The neighbourhood of a plane fit. With neither size, it adapts to each place.
struct Patch {
  std::optional<double> width_deg;
  std::optional<double> radius_m;
};

enum class Units { m, cm, mm, ft, in };
enum class Handedness { right, left };

struct AttitudeOptions {
  Up up;
  Units units = Units::m;
  Handedness handedness = Handedness::right;
  std::optional<double> min_range_m;
  std::optional<double> max_range_m;
  Patch patch;
  int elevation_bins = 32, slant_bins = 45, tilt_bins = 72, inclination_bins = 90;
  bool trust_frame = false;

  OptionTable table();
  /// Throws UsageError.
  void validate() const;
};

/// Solid angles, in steradians.
struct AttitudeResult {
  std::vector<double> attitude;     ///< elevation x slant x tilt
  std::vector<double> inclination;  ///< elevation x inclination
  std::vector<double> rejected;     ///< by elevation: returns with no plane

  std::size_t points = 0;        ///< returns that were measured
  std::size_t out_of_range = 0;  ///< returns nearer or farther than the limits
  Vector3 up;                    ///< as used, in the file's axes
  double noise_m = 0;            ///< the estimated SD of a range, where most returns lie
  std::string shortfall;         ///< why no plane was found; empty if one was
  std::vector<SurfacePoint> surface;
};

/// The slant and tilt of the surfaces in one scan, by elevation. Throws FrameError if the scan was plainly not seen
/// from its viewpoint, or if up is plainly wrong.
AttitudeResult measure_attitude(const Scan& scan, const AttitudeOptions& options = {}, bool keep_surface = false);

}  // namespace sceneprior
