#pragma once

#include "inference/adjustment_table.hpp"

namespace sceneprior {

/// A prior whose log is a short Fourier series.
Belief free_belief(const Parameters& coefficients, Span range);

struct FreeFit {
  Parameters coefficients;
  std::vector<Parameters> noise;  ///< by person
};

/// One prior for everyone, and each person's noise, from the trials outside one fold (all of them for -1).
FreeFit fit_free_prior(const Experiment& experiment, NeuralCode code, Estimator estimator, int harmonics, int left_out);

}  // namespace sceneprior
