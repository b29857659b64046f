#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "inference/choice_models.hpp"
#include "sceneprior/core/angles.hpp"
#include "sceneprior/core/axis.hpp"
#include "sceneprior/core/parallel.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

constexpr std::array strategy_names{"fusion", "best_single_cue", "causal_inference"};

double total(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

struct StrategyFit {
  Optimum best;
  Scores scores;
  std::vector<bool> identified;
  Eigen::MatrixXd covariance;
};

/// The inverse of the curvature at the maximum. A parameter that is fixed or on a bound is held where it is.
Eigen::MatrixXd covariance_at(const LogLikelihood& objective, const Parameters& best, const Bounds& bounds) {
  constexpr double step = 0.01;
  const auto count = std::ssize(best);
  const auto loose = [&](Eigen::Index index) {
    return best[index] - 2 * step > bounds.low[index] && best[index] + 2 * step < bounds.high[index];
  };
  Eigen::MatrixXd curvature = 1e-6 * Eigen::MatrixXd::Identity(count, count);
  for (Eigen::Index row = 0; row < count; ++row) {
    for (Eigen::Index column = 0; column <= row && loose(row); ++column) {
      const auto at = [&](double along_row, double along_column) {
        Parameters moved = best;
        moved[row] += along_row * step, moved[column] += along_column * step;
        return objective(moved);
      };
      if (loose(column))
        curvature(column, row) = curvature(row, column) -=
            (at(1, 1) - at(1, -1) - at(-1, 1) + at(-1, -1)) / square(2 * step);
    }
  }
  return curvature.ldlt().solve(Eigen::MatrixXd::Identity(count, count));
}

StrategyFit fit_strategy(const Chooser& person, Strategy strategy, int reported, int folds,
                         const Parameters& single_cues) {
  const ChoiceModel model(person, strategy, reported);
  const Bounds bounds = model.bounds();
  const LogLikelihood objective = [&](const Parameters& parameters) { return model.log_likelihood(parameters); };
  Parameters start = model.start();
  std::copy_n(single_cues.begin(), std::min<std::size_t>(single_cues.size(), person.sigmas + 2), start.begin());
  StrategyFit fit{maximize(objective, start, bounds, 0.4, 1e-3), Scores(person.conditions.size())};
  // The best single cue switches with the order of the sigmas, which leaves several maxima.
  if (const Optimum other = maximize(objective, model.start(), bounds, 0.6, 1e-3);
      other.log_likelihood > fit.best.log_likelihood)
    fit.best = other;
  fit.covariance = covariance_at(objective, fit.best.parameters, bounds);
  for (Eigen::Index index = 0; index < fit.covariance.rows(); ++index)
    fit.identified.push_back(fit.covariance(index, index) > 0 && fit.covariance(index, index) < 1);
  for (int fold = 0; fold < folds && strategy != Strategy::free_weights; ++fold) {
    const Parameters trained =
        maximize([&](const Parameters& parameters) { return model.log_likelihood(parameters, fold); },
                 fit.best.parameters, bounds, 0.1, 3e-3)
            .parameters;
    for (int condition = 0; condition < person.conditions.size(); ++condition)
      fit.scores.totals[condition] += model.log_likelihood(trained, fold, true, condition);
  }
  for (const ChoiceCell& cell : person.cells) fit.scores.trials[cell.condition] += total(cell.trials);
  return fit;
}

/// Fusion's prediction from the single-cue trials, beside what the two-cue trials show, with 95% intervals.
Row weights_and_thresholds(const Chooser& person, int condition, const StrategyFit& fit) {
  const ChoiceModel model(person, Strategy::free_weights, 0);
  const Parameters& best = fit.best.parameters;
  Row row;
  // Each interval is even on a scale where the estimate is near normal, and is carried back from there.
  const auto add = [&](const std::string& name, const std::vector<std::pair<int, double>>& gradient, double value,
                       const auto& back) {
    double variance = 0;
    for (const auto& [first, by_first] : gradient) {
      if (first < 0 || !fit.identified[first]) value = missing;
      for (const auto& [second, by_second] : gradient)
        variance += first < 0 || second < 0 ? 0 : by_first * by_second * fit.covariance(first, second);
    }
    const double reach = 1.96 * std::sqrt(variance);
    row.insert(row.end(),
               {{name, back(value)}, {name + "_low", back(value - reach)}, {name + "_high", back(value + reach)}});
  };
  const auto from_log = [](double value) { return std::exp(value); };
  const auto [a, b] = person.sigma_places[condition];
  const double sigma_a = model.sigma(best, condition, 0), sigma_b = model.sigma(best, condition, 1),
               weight = 1 / (1 + square(sigma_a / sigma_b));
  const int own = static_cast<int>(model.own(2 * condition));
  add("predicted_weight", {{a, -2}, {b, 2}}, 2 * std::log(sigma_b / sigma_a),
      [](double odds) { return 1 / (1 + std::exp(-odds)); });
  add("observed_weight", {{own, 1}}, best[own], std::identity());
  add("predicted_threshold", {{a, weight}, {b, 1 - weight}}, std::log(sigma_a * std::sqrt(weight)), from_log);
  add("observed_threshold", {{own + 1, 1}}, std::log(model.width(best, 2 * condition + 1)), from_log);
  return row;
}

Row describe(const ChoiceExperiment& experiment, const Chooser& person, int condition, Strategy strategy,
             const StrategyFit& fit) {
  const ChoiceModel model(person, strategy, experiment.reported);
  const Parameters& best = fit.best.parameters;
  const bool causal = strategy == Strategy::causal_inference;
  Row row{{"observer", person.name},
          {"condition", person.conditions[condition]},
          {"model", strategy_names[static_cast<int>(strategy)]}};
  std::string unidentified;
  const auto add = [&](const std::string& name, bool applies, std::size_t place, const auto& value) {
    row.emplace_back(name, applies ? value() : missing);
    if (applies && !fit.identified[place]) unidentified += name + " ";
  };
  for (int cue = 0; cue < 2; ++cue) {
    const int place = person.sigma_places[condition][cue];
    add(experiment.cues[cue] + "_sigma", place >= 0, place, [&] { return model.sigma(best, condition, cue); });
  }
  add("bias", true, person.sigmas, [&] { return model.bias(best); });
  row.emplace_back("lapse", model.lapse(best));
  add("p_common", causal, model.own(0), [&] { return 1 / (1 + std::exp(-best[model.own(0)])); });
  add("prior_sd", causal, model.own(1), [&] { return model.width(best, 1); });
  add("criterion", !causal && person.has_unity, model.own(0), [&] { return model.width(best, 0); });
  row.insert(row.end(), {{"heldout_log_likelihood", fit.scores.totals[condition] / fit.scores.trials[condition]},
                         {"trials", fit.scores.trials[condition]},
                         {"unidentified", std::string(trimmed(unidentified))}});
  return row;
}

/// What a cell's proportion is plotted against: each cue alone, the mean of both, or their conflict.
std::vector<std::pair<std::string, double>> curves_of(const ChoiceExperiment& experiment, const ChoiceCell& cell) {
  if (!cell.has(0) || !cell.has(1))
    return {{experiment.cues[cell.has(0) ? 0 : 1] + " alone", cell.values[cell.has(0) ? 0 : 1]}};
  const double conflict = cell.values[1] - cell.values[0];
  if (cell.unity) return {{"same", conflict}};
  return {{"both", std::midpoint(cell.values[0], cell.values[1])}, {"both, by conflict", conflict}};
}

Table list_curves(const ChoiceExperiment& experiment, const std::vector<std::array<StrategyFit, 4>>& fits) {
  // Stimuli that take many values are pooled in bins.
  std::map<std::string, std::set<double>> values;
  for (const Chooser& person : experiment.people) {
    for (const ChoiceCell& cell : person.cells) {
      for (const auto& [task, value] : curves_of(experiment, cell)) values[task].insert(value);
    }
  }
  const auto binned = [&](const std::string& task, double value) {
    const std::set<double>& all = values[task];
    const Axis bins{*all.begin(), (*all.rbegin() - *all.begin()) / 15, 15};
    return all.size() <= 25 ? value : bins.centre(bins.bin(value));
  };
  std::vector<Row> rows;
  for (std::size_t index = 0; index < fits.size(); ++index) {
    const Chooser& person = experiment.people[index];
    for (int strategy = 0; strategy < strategy_names.size(); ++strategy) {
      const std::vector<double> chances = ChoiceModel(person, static_cast<Strategy>(strategy), experiment.reported)
                                              .probabilities(fits[index][strategy].best.parameters);
      std::map<std::tuple<int, std::string, double>, Vector3> sums;
      for (std::size_t place = 0; place < chances.size(); ++place) {
        const ChoiceCell& cell = person.cells[place];
        for (const auto& [task, value] : curves_of(experiment, cell)) {
          Vector3& sum = sums[{cell.condition, task, binned(task, value)}];
          sum = sum + Vector3{total(cell.trials), total(cell.yes), total(cell.trials) * chances[place]};
        }
      }
      for (const auto& [key, sum] : sums) {
        rows.push_back({{"observer", person.name},
                        {"condition", person.conditions[std::get<0>(key)]},
                        {"model", strategy_names[strategy]},
                        {"task", std::get<1>(key)},
                        {"stimulus", std::get<2>(key)},
                        {"observed", sum.y / sum.x},
                        {"predicted", sum.z / sum.x},
                        {"trials", sum.x}});
      }
    }
  }
  return Table::of(rows);
}

}  // namespace

OptionTable CueFitOptions::table() {
  return OptionTable()
      .text("cues", "A,B", cues, "The columns with each cue's stimulus, empty where the cue is absent")
      .text("report", "NAME", report, "The cue that is judged when both are shown (default: the first)")
      .text("larger", "VALUE", larger,
            "The response that means right or larger (default: the greater number, or such a word)")
      .text("same", "VALUE", same, "The response that means same (default: 1, or such a word)")
      .text("unity-task", "VALUE", unity_task, "What the column task holds in same/different trials")
      .number("folds", "N", folds, {2, 100}, "Of the cross-validation");
}

Fitted fit_cues(const Table& trials, const CueFitOptions& options) {
  validated(options);
  const ChoiceExperiment experiment(trials, options);
  const std::vector<Chooser>& people = experiment.people;
  std::vector<std::array<StrategyFit, 4>> fits(people.size());
  const auto run = [&](std::size_t person, std::size_t strategy) {
    fits[person][strategy] = fit_strategy(people[person], static_cast<Strategy>(strategy), experiment.reported,
                                          options.folds, fits[person].back().best.parameters);
  };
  parallel_for(people.size(),
               [&](std::size_t person) { run(person, static_cast<std::size_t>(Strategy::free_weights)); });
  parallel_for(people.size() * strategy_names.size(),
               [&](std::size_t task) { run(task / strategy_names.size(), task % strategy_names.size()); });

  std::vector<Row> rows;
  std::vector<std::vector<double>> scores(strategy_names.size());
  for (std::size_t index = 0; index < people.size(); ++index) {
    for (int condition = 0; condition < people[index].conditions.size(); ++condition) {
      const Row measured = weights_and_thresholds(people[index], condition, fits[index].back());
      for (int strategy = 0; strategy < strategy_names.size(); ++strategy) {
        Row& row = rows.emplace_back(
            describe(experiment, people[index], condition, static_cast<Strategy>(strategy), fits[index][strategy]));
        row.insert(row.end() - 1, measured.begin(), measured.end());
        if (condition == 0) scores[strategy].push_back(fits[index][strategy].scores.mean());
      }
    }
  }
  std::vector<Row> labels(strategy_names.size());
  std::ranges::transform(strategy_names, labels.begin(), [](const char* name) { return Row{{"model", name}}; });
  Fitted fitted{Table::of(rows), compare_models(labels, scores), list_curves(experiment, fits)};
  fitted.notes = notes_on(fitted.fits, trials, people.size(), experiment.incomplete_rows);
  fitted.notes.push_back(fmt::format("Causal inference judges {} when both cues are shown; --report names the other.",
                                     experiment.cues[experiment.reported]));
  return fitted;
}

}  // namespace sceneprior
