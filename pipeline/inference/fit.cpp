#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "inference/free_prior.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/parallel.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

template <typename Enum>
std::vector<Enum> chosen(std::string_view list, const char* names) {
  std::vector<Enum> values;
  for (const std::string_view name : split(list, ','))
    values.push_back(static_cast<Enum>(OptionTable::choice_index(names, name)));
  if (values.empty()) throw UsageError("name at least one");
  return values;
}

struct PersonFit {
  Parameters noise;
  Scores scores;
  std::vector<bool> identified;  ///< each condition's sigma, then the motor sigma
};

/// One prior, encoding and estimator.
struct Candidate {
  std::string prior;
  NeuralCode code;
  Estimator estimator;
  std::optional<Belief> belief;  ///< none for the free prior
  std::vector<FreeFit> free_fits;
  /// A fixed prior has one model. The free prior has one from all trials, then one without each fold.
  std::deque<AdjustmentModel> models;
  std::vector<PersonFit> people;

  Row label() const {
    return {{"prior", prior},
            {"encoding", OptionTable::choice_name(code_names, static_cast<int>(code))},
            {"estimator", OptionTable::choice_name(estimator_names, static_cast<int>(estimator))}};
  }
  std::vector<double> scores() const {
    std::vector<double> means(people.size());
    std::ranges::transform(people, means.begin(), [](const PersonFit& person) { return person.scores.mean(); });
    return means;
  }
  double total() const {
    const std::vector<double> means = scores();
    return std::reduce(means.begin(), means.end());
  }
};

PersonFit fit_person(const Candidate& candidate, const Experiment& experiment, std::size_t index, int folds) {
  const Person& person = experiment.people[index];
  const std::size_t conditions = person.conditions.size();
  const Bounds bounds = noise_bounds(experiment.range, conditions);
  const AdjustmentModel& model = candidate.models[0];
  const AdjustmentModel::Prepared all =
      model.prepare(person.trials, conditions, [](const Adjustment&) { return true; });
  const LogLikelihood objective = [&](const Parameters& noise) { return model.log_likelihood(all, {noise}); };
  const Optimum best = maximize(objective,
                                candidate.belief ? starting_noise(model, all, person.trials, experiment.range)
                                                 : candidate.free_fits[0].noise[index],
                                bounds, 0.3);

  PersonFit fit{best.parameters, Scores(conditions)};
  for (std::size_t sigma = 0; sigma <= conditions; ++sigma) {
    fit.identified.push_back(best.parameters[sigma] < bounds.high[sigma] - 0.05 &&
                             rules_out(objective, best, bounds, sigma, -std::numbers::ln2));
  }
  for (int fold = 0; fold < folds; ++fold) {
    const AdjustmentModel& own = candidate.belief ? model : candidate.models[fold + 1];
    const auto part = [&](bool held_out) {
      return own.prepare(person.trials, conditions,
                         [&](const Adjustment& trial) { return (trial.fold == fold) == held_out; });
    };
    const AdjustmentModel::Prepared training = part(false), held_out = part(true);
    const Parameters noise =
        maximize([&](const Parameters& tried) { return own.log_likelihood(training, {tried}); },
                 candidate.belief ? best.parameters : candidate.free_fits[fold + 1].noise[index], bounds, 0.1, 5e-3)
            .parameters;
    for (std::size_t condition = 0; condition < conditions; ++condition) {
      fit.scores.trials[condition] += static_cast<double>(held_out.conditions[condition].size());
      fit.scores.totals[condition] += own.log_likelihood(held_out, condition, {noise});
    }
  }
  return fit;
}

/// "observer, condition", then the candidate's label, then `rest`.
Row labelled(const Person& person, std::size_t condition, const Candidate& candidate, const Row& rest) {
  Row row{{"observer", person.name}, {"condition", person.conditions[condition]}};
  for (const Row& part : {candidate.label(), rest}) row.insert(row.end(), part.begin(), part.end());
  return row;
}

Table list_fits(const std::deque<Candidate>& candidates, const Experiment& experiment) {
  std::vector<Row> rows;
  for (std::size_t index = 0; index < experiment.people.size(); ++index) {
    const Person& person = experiment.people[index];
    for (int condition = 0; condition < person.conditions.size(); ++condition) {
      for (const Candidate& candidate : candidates) {
        const auto& [values, scores, identified] = candidate.people[index];
        const Noise noise{values};
        const std::string unidentified =
            std::string(identified[condition] ? "" : "sigma ") + (identified.back() ? "" : "motor_sigma");
        rows.push_back(labelled(person, condition, candidate,
                                {{"sigma", noise.sigma(condition)},
                                 {"motor_sigma", noise.motor_sigma()},
                                 {"lapse", noise.lapse()},
                                 {"heldout_log_likelihood", scores.totals[condition] / scores.trials[condition]},
                                 {"trials", scores.trials[condition]},
                                 {"unidentified", std::string(trimmed(unidentified))}}));
      }
    }
  }
  return Table::of(rows);
}

/// Observed and predicted mean errors in twelve bins of the stimulus.
void add_curves(const Candidate& candidate, const Experiment& experiment, std::vector<Row>& rows) {
  const Span range = experiment.range;
  const Axis bins{range.low, range.length() / 12, 12};
  for (std::size_t index = 0; index < experiment.people.size(); ++index) {
    const Person& person = experiment.people[index];
    std::map<std::pair<int, int>, std::pair<std::vector<double>, Point>> groups;
    for (const Adjustment& trial : person.trials) {
      auto& [stimuli, sum] = groups[{trial.condition, bins.bin(trial.stimulus)}];
      const Point error =
          range.periodic ? range.embed(trial.response - trial.stimulus) : Point{trial.response - trial.stimulus};
      stimuli.push_back(trial.stimulus), sum.a += error.a, sum.b += error.b;
    }
    for (const auto& [key, group] : groups) {
      const auto& [stimuli, sum] = group;
      const auto count = static_cast<double>(stimuli.size());
      rows.push_back(labelled(person, key.first, candidate,
                              {{"stimulus", bins.centre(key.second)},
                               {"observed", range.periodic ? range.value_of(sum) : sum.a / count},
                               {"predicted", candidate.models[0].mean_error(
                                                 stimuli, Noise{candidate.people[index].noise}.sigma(key.first))},
                               {"trials", count}}));
    }
  }
}

Table prior_table(const Belief& belief, Space space) {
  constexpr int steps = 180;
  std::vector<double> densities = belief.densities(steps), values;
  if (belief.span.periodic) densities.pop_back();
  for (int step = 0; step < densities.size(); ++step)
    values.push_back(belief.span.low + belief.span.length() * step / steps);
  return {{{space == Space::line ? "value" : name_of(space), std::move(values)}, {"density", std::move(densities)}}};
}

}  // namespace

OptionTable FitOptions::table() {
  return OptionTable()
      .add({"encoding", "uniform,efficient", "The encodings to try",
            [this](std::string_view text) { chosen<NeuralCode>(text, code_names), encodings = text; },
            [this] { return encodings; }})
      .add({"estimator", "map,mean", "The estimators to try",
            [this](std::string_view text) { chosen<Estimator>(text, estimator_names), estimators = text; },
            [this] { return estimators; }})
      .number("offset", "DEG", offset_deg, {-360, 360},
              "Where the table's 0 lies in sceneprior's angles; 90 if it is vertical")
      .choice("direction", "counterclockwise|clockwise", direction, "The way that the table's angles grow")
      .number("folds", "N", folds, {2, 100}, "Of the cross-validation")
      .number("harmonics", "N", harmonics, {1, 12}, "In the log of the free prior")
      .add(ObserverSpace::table());
}

Fitted fit(const Table& trials, const std::vector<Distribution>& priors, bool free_prior, const FitOptions& given) {
  validated(given);
  if (priors.empty() && !free_prior) throw UsageError("fit needs at least one --prior");
  FitOptions options = given;
  for (const Distribution& prior : priors) options.space = options.space ? options.space : prior.space;
  options.space = options.space.value_or(options.range.empty() ? Space::orientation : Space::line);
  if (options.space == Space::slant_tilt)
    throw UsageError("an observer here has one dimension; give --space slant or --space tilt");
  const Experiment experiment(trials, *options.space, options);

  std::deque<Candidate> candidates;
  for (std::size_t index = 0; index < priors.size() + (free_prior ? 1 : 0); ++index) {
    const bool fixed = index < priors.size();
    const std::optional<Belief> belief =
        fixed ? std::optional(Belief::of(priors[index], options, Range{experiment.range.low, experiment.range.high}))
              : std::nullopt;
    if (belief && belief->span.length() > 100 * experiment.range.length()) {
      throw UsageError(priors[index].name +
                       " is over 100 times as wide as the trials; give --range, or the prior uniform");
    }
    std::string name = fixed ? priors[index].name : "free";
    if (std::ranges::count(candidates, name, &Candidate::prior) > 0) name += fmt::format(" ({})", index + 1);
    for (const NeuralCode code : chosen<NeuralCode>(options.encodings, code_names)) {
      for (const Estimator estimator : chosen<Estimator>(options.estimators, estimator_names)) {
        candidates.emplace_back(name, code, estimator, belief, std::vector<FreeFit>(fixed ? 0 : options.folds + 1));
      }
    }
  }

  const std::size_t splits = options.folds + 1, people = experiment.people.size();
  parallel_for(candidates.size() * splits, [&](std::size_t task) {
    Candidate& candidate = candidates[task / splits];
    if (candidate.belief) return;
    candidate.free_fits[task % splits] = fit_free_prior(experiment, candidate.code, candidate.estimator,
                                                        options.harmonics, static_cast<int>(task % splits) - 1);
  });
  for (Candidate& candidate : candidates) {
    const auto add = [&](const Belief& belief) {
      candidate.models.emplace_back(belief, candidate.code, candidate.estimator, experiment.range);
    };
    if (candidate.belief) add(*candidate.belief);
    for (const FreeFit& free : candidate.free_fits) add(free_belief(free.coefficients, experiment.range));
    candidate.people.resize(people);
  }
  parallel_for(candidates.size() * people, [&](std::size_t task) {
    Candidate& candidate = candidates[task % candidates.size()];
    candidate.people[task / candidates.size()] =
        fit_person(candidate, experiment, task / candidates.size(), options.folds);
  });

  Fitted fitted{list_fits(candidates, experiment)};
  std::vector<Row> labels, curves;
  std::vector<std::vector<double>> scores;
  for (const Candidate& candidate : candidates) {
    labels.push_back(candidate.label()), scores.push_back(candidate.scores());
    const auto own = [&](const Candidate& other) { return std::pair(other.prior == candidate.prior, other.total()); };
    if (&*std::ranges::max_element(candidates, {}, own) != &candidate) continue;
    add_curves(candidate, experiment, curves);
    if (!candidate.belief)
      fitted.free_prior =
          prior_table(free_belief(candidate.free_fits[0].coefficients, experiment.range), *options.space);
  }
  // Under a flat prior, every encoding and estimator is the same model.
  const auto flat = std::ranges::find(candidates, "uniform", &Candidate::prior);
  fitted.comparison = compare_models(labels, scores, flat != candidates.end() ? flat->scores() : std::vector<double>());
  fitted.curves = Table::of(curves);
  fitted.notes = notes_on(fitted.fits, trials, people, experiment.incomplete_rows);
  return fitted;
}

}  // namespace sceneprior
