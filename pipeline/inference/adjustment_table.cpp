#include "inference/adjustment_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sceneprior/core/error.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

Experiment::Experiment(const Table& table, Space space, const FitOptions& options) {
  table.check_roles({"stimulus", "response", "observer", "condition"});
  const Numbers stimuli = read_values(table, table.require("stimulus"), space),
                responses = read_values(table, table.require("response"), space);
  const Labels observers(table, "observer"), conditions(table, "condition");
  const bool periodic = space != Space::line && space != Space::slant;
  range = space == Space::orientation ? Span{0, 180, true}
          : space == Space::tilt      ? Span{-180, 180, true}
                                      : Span{0, 360, periodic};
  const auto converted = [&](double value) {
    const double turned = (options.direction == Turn::clockwise ? -value : value) + options.offset_deg;
    return periodic ? range.low + wrap(turned - range.low, range.length()) : turned;
  };

  // By observer, then by condition.
  std::vector<std::map<int, std::vector<Adjustment>>> sorted(observers.names.size());
  std::vector<double> values;
  double largest = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (std::isnan(stimuli[row]) || std::isnan(responses[row])) {
      ++incomplete_rows;
      continue;
    }
    std::vector<Adjustment>& own = sorted[observers.of_row[row]][conditions.of_row[row]];
    own.push_back({converted(stimuli[row]), converted(responses[row])});
    values.insert(values.end(), {own.back().stimulus, own.back().response});
    largest = std::max({largest, std::abs(stimuli[row]), std::abs(responses[row])});
  }
  if (values.empty()) throw Error(table.source + ": no row has both a stimulus and a response; check the columns");
  if (periodic && largest < 2 * pi + 0.02)
    throw Error(table.source + ": no angle is above 6.3, so they look like radians; give degrees");
  if (!periodic) range = {std::ranges::min(values), std::ranges::max(values)};
  if (!(range.length() > 0))
    throw Error(table.source + ": all stimuli and responses are the same, so there is nothing to fit");

  for (std::size_t observer = 0; observer < sorted.size(); ++observer) {
    Person person{observers.names[observer]};
    for (auto& [condition, trials] : sorted[observer]) {
      if (std::ssize(trials) < options.folds) {
        throw Error(fmt::format(
            "{}: observer '{}' has {} in condition '{}', too few for {} folds; leave them out with --where",
            table.source, person.name, counted(trials.size(), "trial"), conditions.names[condition], options.folds));
      }
      // Folds are dealt in order of stimulus: each covers the range, and the order of the rows plays no part.
      std::ranges::sort(trials, {}, [](const Adjustment& trial) { return std::pair(trial.stimulus, trial.response); });
      for (const Adjustment& trial : trials) {
        person.trials.push_back({trial.stimulus, trial.response, static_cast<int>(person.conditions.size()),
                                 static_cast<int>(person.trials.size()) % options.folds});
      }
      person.conditions.push_back(conditions.names[condition]);
    }
    if (!person.trials.empty()) people.push_back(std::move(person));
  }
}

}  // namespace sceneprior
