#include "inference/options.hpp"

#include <fmt/format.h>

#include "sceneprior/core/error.hpp"
#include "sceneprior/core/limits.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

Wanted::Wanted(std::string_view list) {
  const std::array flags{&map, &mean, &sd, &interval};
  for (const std::string_view name : split(list, ','))
    *flags[OptionTable::choice_index("map|mean|sd|interval", name)] = true;
}

std::vector<EstimateTable::Kind> Wanted::kinds() const {
  using Kind = EstimateTable::Kind;
  std::vector<Kind> all;
  if (map) all.push_back(Kind::mode);
  if (mean) all.push_back(Kind::mean);
  if (sd) all.push_back(Kind::sd);
  return all;
}

void Wanted::append(Posterior& posterior, const Domain& domain, std::vector<double>& results) const {
  const int dimensions = domain.dimensions();
  if (map) append_first(dimensions, domain.to_value(posterior.mode()), results);
  if (mean || sd) {
    const Spread spread = domain.spread(posterior.moments());
    if (mean) append_first(dimensions, spread.mean, results);
    if (sd) results.push_back(spread.sd);
  }
  if (interval) append_first(dimensions == 1 ? 2 : 1, posterior.interval(), results);
}

void check_combination(const InferenceOptions& options, const PriorInSpace& prior, std::size_t cues) {
  const std::array<std::pair<const char*, bool>, 4> models{{{"--correlation", !options.correlations.empty()},
                                                            {"--causal", options.causal.has_value()},
                                                            {"--outliers", options.outliers.has_value()},
                                                            {"--reversible", !options.reversible.empty()}}};
  for (int first = 0; first < 2; ++first) {
    for (int second = first + 1; second < 4; ++second) {
      if (models[first].second && models[second].second)
        throw UsageError(fmt::format("{} cannot be combined with {}", models[first].first, models[second].first));
    }
  }
  const Space space = prior.space();
  if ((options.causal || options.outliers) && prior.improper()) {
    throw UsageError(fmt::format(
        "{} needs a proper prior, such as --prior gaussian:MEAN,SD; a flat one gives unrelated cues no probability",
        options.causal ? "--causal" : "--outliers"));
  }
  if (options.causal && cues != 2)
    throw UsageError(fmt::format("--causal is for two cues, and the table has {}", cues));
  if (options.outliers && cues > limits::cues_with_outliers)
    throw UsageError(fmt::format("--outliers is for at most {} cues", limits::cues_with_outliers));
  if (!options.correlations.empty() && space != Space::line && space != Space::slant) {
    throw UsageError(
        fmt::format("--correlation is for Gaussian cues, and cannot be combined with --space {}", name_of(space)));
  }
  if (!options.reversible.empty() &&
      (space == Space::line || space == Space::orientation || (space == Space::slant && !options.tilt_deg))) {
    throw UsageError(fmt::format(
        "--reversible cannot be combined with --space {}; it is for attitudes, tilts, directions, or slant with --tilt",
        name_of(space)));
  }
}

OptionTable InferenceOptions::table() {
  return SpaceOptions::table()
      .add({"estimates", "map,mean,sd,interval", "Which estimates to append",
            [this](std::string_view text) { Wanted{text}, estimates = text; }, [this] { return estimates; }})
      .list("correlation", "A,B=RHO", correlations, "Two cues have correlated noise")
      .number("outliers", "EPS", outliers, {0, 0.999},
              "Each cue is an unrelated draw from the prior with this probability")
      .number("causal", "P", causal, {0, 1}, "Two cues share one cause with this prior probability")
      .text("reversible", "NAME", reversible, "This cue cannot tell a tilt from its opposite");
}

}  // namespace sceneprior
