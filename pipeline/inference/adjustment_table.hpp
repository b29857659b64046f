#pragma once

#include "inference/adjustment.hpp"

namespace sceneprior {

struct Person {
  std::string name;
  std::vector<std::string> conditions;
  std::vector<Adjustment> trials;
};

/// The trials of `fit`, in sceneprior's angle convention.
struct Experiment {
  std::vector<Person> people;
  Span range;  ///< the circle, or the part of a line that holds all stimuli and responses
  std::size_t incomplete_rows = 0;

  /// Throws Error, naming the row, for an absurd value, and for an observer with too few trials.
  Experiment(const Table& table, Space space, const FitOptions& options);
};

}  // namespace sceneprior
