#pragma once

#include "inference/estimate_table.hpp"

namespace sceneprior {

/// The estimates that `--estimates` asks for.
struct Wanted {
  bool map = false, mean = false, sd = false, interval = false;

  explicit Wanted(std::string_view list);

  void append(Posterior& posterior, const Domain& domain, std::vector<double>& results) const;
  /// Of the estimates that `append` gives in one dimension, less the interval.
  std::vector<EstimateTable::Kind> kinds() const;
};

/// Throws UsageError, naming the options, for a model that does not suit the prior, the cues or another model.
void check_combination(const InferenceOptions& options, const PriorInSpace& prior, std::size_t cues);

}  // namespace sceneprior
