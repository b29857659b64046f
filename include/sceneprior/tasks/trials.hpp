#pragma once

#include <string>
#include <vector>

#include "sceneprior/inference/inference.hpp"

namespace sceneprior {

/// What `map` takes.
struct MapSettings {
  std::string prior = "uniform";
  InferenceOptions inference;
  TableOptions reading;

  OptionTable table();
};

struct Mapped {
  std::size_t trials = 0;
  std::string description;
};

/// CSV to CSV, on all threads and in flat memory. Nothing is written unless every row is sound.
Mapped map_file(const std::string& path, const std::string& output, const MapSettings& settings);

/// What `choose` takes.
struct ChooseSettings {
  std::string prior;
  std::vector<std::string> attributes;  ///< NAME=PRIOR, or NAME=VALUE:P,VALUE:P...
  TableOptions reading;

  OptionTable table();
  /// The files that these name.
  std::vector<std::string> inputs() const;
};

Table read_interpretations(const std::string& path, const TableOptions& options);

/// The table with `posterior` and `chosen` appended.
Table run_choose(Table interpretations, const ChooseSettings& settings);

/// Throws Error if a table written to `output` would replace one of `inputs`, or a prior.
void check_table_output(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace sceneprior
