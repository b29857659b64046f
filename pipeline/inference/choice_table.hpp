#pragma once

#include <array>
#include <cmath>

#include "inference/fitting.hpp"
#include "sceneprior/inference/observer.hpp"

namespace sceneprior {

/// All of one person's trials with the same stimuli, condition and question.
struct ChoiceCell {
  int condition;
  bool unity;                       ///< same or different, not smaller or larger
  std::array<double, 2> values;     ///< of the two cues; NaN for one that is absent
  std::vector<double> trials, yes;  ///< by fold; "yes" is larger, or same

  bool has(int cue) const { return !std::isnan(values[cue]); }
};

struct Chooser {
  std::string name;
  std::vector<std::string> conditions;
  std::vector<ChoiceCell> cells;
  /// The place among the parameters of each cue's sigma in each condition; -1 where the cue is never shown.
  std::vector<std::array<int, 2>> sigma_places;
  int sigmas = 0;
  double centre = 0, spread = 1;  ///< of the stimuli
  bool has_unity = false;
};

/// The trials of `fit-cues`.
struct ChoiceExperiment {
  std::array<std::string, 2> cues;
  int reported = 0;
  std::vector<Chooser> people;
  std::size_t incomplete_rows = 0;

  ChoiceExperiment(const Table& table, const CueFitOptions& options);
};

}  // namespace sceneprior
