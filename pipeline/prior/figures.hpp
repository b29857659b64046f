#pragma once

#include <string>
#include <vector>

#include "prior/replicates.hpp"
#include "sceneprior/prior/summary.hpp"

namespace sceneprior {

/// A part of a prior that gets a row in a summary.
struct Section {
  Row label;
  std::vector<double> shares;
};

std::vector<Section> sections_of(const Layout& layout, Bands bands);

struct Figure {
  std::string name;
  double value;
  Eigen::ArrayXd left_out;  ///< its value without each group in turn
  bool ratio;               ///< its interval is taken on a log scale
  double most;              ///< otherwise it lies between 0 and this

  /// The 95% interval; NaN with too few groups.
  Range interval() const;
};

std::vector<Figure> figures_of(const Tally& tally, const Section& section);

}  // namespace sceneprior
