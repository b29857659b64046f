#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <unordered_map>

#include "inference/spaces.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/parallel.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

constexpr double impossible = -std::numeric_limits<double>::infinity();

/// The log probability that one column gives each row; NaN where its cell is empty.
struct Factor {
  const Column* column;
  std::vector<double> logs;
};

Factor by_likelihood(const Table& table, const Column& column) {
  Factor factor{&column};
  for (const double likelihood : table.numbers(column)) {
    if (likelihood < 0) table.reject(column, factor.logs.size(), "is negative; give a likelihood, not its logarithm");
    factor.logs.push_back(std::log(likelihood));
  }
  return factor;
}

Factor by_category(const Table& table, const Attribute& attribute) {
  Factor factor{&table.require(column_key(attribute.name))};
  std::unordered_map<std::string, double> logs{{"", missing}};
  std::string names;
  for (const auto& [name, probability] : attribute.categories)
    logs[lower_case(name)] = std::log(probability), names += (names.empty() ? "" : ", ") + name;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto found = logs.find(lower_case(table.label(*factor.column, row)));
    if (found == logs.end())
      table.reject(*factor.column, row,
                   fmt::format("has no probability; --attribute {} knows {}", attribute.name, names));
    factor.logs.push_back(found->second);
  }
  return factor;
}

/// `name` is the attribute's, or empty for the columns that the prior's space suggests.
Factor by_density(const Table& table, const Distribution& distribution, const std::string& name) {
  const bool attitude =
      name.empty() ? table.find("slant") != nullptr && table.find("tilt") != nullptr : table.find(name) == nullptr;
  SpaceOptions options;
  if (distribution.form == Distribution::Form::von_mises)
    options.space = name.ends_with("orientation") ? Space::orientation : Space::direction;
  if (distribution.space == Space::slant_tilt && !attitude)
    options.space =
        (name.empty() ? table.find("tilt") != nullptr : name.ends_with("tilt")) ? Space::tilt : Space::slant;
  const PriorInSpace prior(distribution, options, attitude ? Space::slant_tilt : Space::line);
  const Domain& domain = prior.domain();
  const std::string prefix = name.empty() ? "" : name + "_",
                    usual = prior.space() == Space::line ? "value" : name_of(prior.space());
  const bool both = domain.dimensions() == 2;
  Factor factor{&table.require(both ? prefix + "slant" : name.empty() ? usual : name)};
  const Numbers first = read_values(table, *factor.column, both ? Space::slant : prior.space());
  const Numbers second = both ? read_values(table, table.require(prefix + "tilt"), Space::tilt) : first;
  const RowBands bands = prior.bands_of(table);
  factor.logs.resize(table.rows(), missing);
  const auto weigh = [&](std::size_t row) {
    if (std::isnan(first[row]) != std::isnan(second[row]))
      table.reject(*factor.column, row, "needs a slant and a tilt together; give both or neither");
    if (std::isnan(first[row])) return;
    const Point point = domain.to_point({first[row], second[row]});
    const auto log_density = [&](int band) { return domain.log_density(domain.component({}, band), point).value; };
    const BandBlend blend = bands[row];
    double log = log_density(blend.first);
    if (blend.second_share > 0)
      log = std::log(std::lerp(std::exp(log), std::exp(log_density(blend.second)), blend.second_share));
    const bool outside = both ? std::abs(first[row]) > 90 : domain.confine(point).a != point.a;
    factor.logs[row] = outside ? impossible : log + std::log(domain.density_scale());
  };
  parallel_blocks(table.rows(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) weigh(row);
  });
  return factor;
}

struct Trial {
  std::size_t first_row, readings = 0;
  double best = impossible, total = 0, winners = 0;
};
using Trials = std::unordered_map<std::string, Trial>;

/// A label typed in two ways would split its trial, and a reading that is left alone would win with certainty.
void check_spelling(const Table& table, const Column& column, const Trials& trials) {
  const auto letters = [](const std::string& label) {
    std::string kept = lower_case(label);
    std::erase_if(kept, [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
    return kept;
  };
  if (std::ranges::none_of(trials, [](const auto& entry) { return entry.second.readings == 1; })) return;
  std::unordered_map<std::string, int> alike;
  for (const auto& entry : trials) ++alike[letters(entry.first)];
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string label = table.label(column, row);
    if (trials.at(label).readings == 1 && alike[letters(label)] > 1)
      table.reject(column, row, "is in no other row, and nearly matches another trial; spell each trial in one way");
  }
}

std::vector<std::string> roles_of(const std::vector<Attribute>& attributes) {
  std::vector<std::string> roles{"trial", "interpretation", "likelihood",  "elevation", "nadir_angle",
                                 "slant", "tilt",           "orientation", "direction", "value"};
  for (const Attribute& attribute : attributes) {
    for (const char* suffix : {"", "_slant", "_tilt"}) roles.push_back(column_key(attribute.name) + suffix);
  }
  return roles;
}

}  // namespace

std::vector<double> density_at(const Distribution& prior, const Table& places) {
  std::vector<double> densities = by_density(places, prior, "").logs;
  for (double& density : densities) density = std::exp(density);
  return densities;
}

Table choose(const Table& table, const std::optional<Distribution>& prior, const std::vector<Attribute>& attributes) {
  const Column &trial = table.require("trial"), &interpretation = table.require("interpretation");
  table.check_roles(roles_of(attributes));
  std::vector<Factor> factors;
  if (const Column* likelihood = table.find("likelihood")) factors.push_back(by_likelihood(table, *likelihood));
  if (prior) factors.push_back(by_density(table, *prior, ""));
  for (const Attribute& attribute : attributes) {
    factors.push_back(attribute.density ? by_density(table, *attribute.density, column_key(attribute.name))
                                        : by_category(table, attribute));
  }

  Trials trials;
  std::vector<Trial*> owners(table.rows());
  std::vector<double> posterior(table.rows()), chosen(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string label = table.label(trial, row);
    if (label.empty()) table.reject(trial, row, "names no trial; give every interpretation its trial");
    owners[row] = &trials.try_emplace(label, Trial{row}).first->second;
    ++owners[row]->readings;
    for (const auto& [column, logs] : factors) {
      // A factor for one reading and not for its rival would decide by the units of the density.
      if (std::isnan(logs[row]) != std::isnan(logs[owners[row]->first_row]))
        table.reject(*column, row, "differs from the trial's other rows; fill this column in all of them or in none");
      posterior[row] += std::isnan(logs[row]) ? 0 : logs[row];
    }
    owners[row]->best = std::max(owners[row]->best, posterior[row]);
  }
  check_spelling(table, trial, trials);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    Trial& own = *owners[row];
    if (own.best == impossible)
      table.reject(interpretation, row,
                   "is impossible, as are all the others of its trial; check the likelihoods and the priors");
    own.total += posterior[row] = std::exp(posterior[row] - own.best);
    own.winners += chosen[row] = posterior[row] > 1 - 1e-6 ? 1 : 0;
  }
  for (std::size_t row = 0; row < table.rows(); ++row)
    posterior[row] /= owners[row]->total, chosen[row] /= owners[row]->winners;
  return {{{"posterior", std::move(posterior)}, {"chosen", std::move(chosen)}}};
}

}  // namespace sceneprior
