#pragma once

#include <array>

namespace sceneprior {

/// A column's name says which convention its tilts follow, so a table cannot be read in the wrong one.
struct TiltColumn {
  const char* name;
  double offset_deg;  ///< added to ours
};

inline constexpr std::array<TiltColumn, 3> tilt_columns{{{"tilt", 0}, {"tilt_syns", 90}, {"tilt_burge", 180}}};

}  // namespace sceneprior
