#pragma once

#include "inference/estimate_table.hpp"

namespace sceneprior {

/// Of a pair, only what the space has: one angle or two, an interval's ends or its radius.
inline void append_first(int count, std::array<double, 2> values, std::vector<double>& results) {
  for (int index = 0; index < count; ++index) results.push_back(values[index]);
}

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
