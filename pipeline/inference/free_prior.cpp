#include "inference/free_prior.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace sceneprior {

Belief free_belief(const Parameters& coefficients, Span range) {
  const auto log_density = [coefficients, range](double value) {
    // A line is half a period, and takes cosines alone.
    const double angle = (value - range.low) * range.scale() / (range.periodic ? 1 : 2), first_cosine = std::cos(angle),
                 first_sine = std::sin(angle);
    double sum = 0, cosine = 1, sine = 0;
    for (std::size_t term = 0; term < coefficients.size(); ++term) {
      const bool is_sine = range.periodic && term % 2 == 1;
      if (!is_sine)
        std::tie(cosine, sine) =
            std::pair(cosine * first_cosine - sine * first_sine, sine * first_cosine + cosine * first_sine);
      sum += coefficients[term] * (is_sine ? sine : cosine);
    }
    return sum;
  };
  return Belief::of(log_density, range, range.length() / 90);
}

FreeFit fit_free_prior(const Experiment& experiment, NeuralCode code, Estimator estimator, int harmonics,
                       int left_out) {
  const std::vector<Person>& people = experiment.people;
  const auto training = [&](const AdjustmentModel& model, const Person& person) {
    return model.prepare(person.trials, person.conditions.size(),
                         [&](const Adjustment& trial) { return trial.fold != left_out; });
  };
  // A smooth prior can be searched for on a coarser grid than it is judged on.
  const auto model_of = [&](const Parameters& coefficients) {
    return AdjustmentModel(free_belief(coefficients, experiment.range), code, estimator, experiment.range, 90);
  };
  const std::size_t terms = 2 * static_cast<std::size_t>(harmonics);
  FreeFit fit{Parameters(terms), std::vector<Parameters>(people.size())};

  const auto fit_noise = [&](bool afresh) {
    const AdjustmentModel model = model_of(fit.coefficients);
    double total = 0;
    for (std::size_t index = 0; index < people.size(); ++index) {
      const Person& person = people[index];
      const AdjustmentModel::Prepared trials = training(model, person);
      const Optimum best =
          maximize([&](const Parameters& noise) { return model.log_likelihood(trials, {noise}); },
                   afresh ? starting_noise(model, trials, person.trials, experiment.range) : fit.noise[index],
                   noise_bounds(experiment.range, person.conditions.size()), afresh ? 0.3 : 0.1, 0.01);
      fit.noise[index] = best.parameters, total += best.log_likelihood;
    }
    return total;
  };
  // A stronger prior with less sensory noise gives much the same biases, so the search for the prior may also move
  // everyone's sensory and motor noise together. Without that, the two searches would creep along this ridge.
  const auto shifted = [&](const Parameters& searched, std::size_t person) {
    Parameters noise = fit.noise[person];
    const Bounds bounds = noise_bounds(experiment.range, noise.size() - 2);
    for (std::size_t index = 0; index + 1 < noise.size(); ++index) {
      noise[index] = std::clamp(noise[index] + searched[terms + (index + 2 == noise.size() ? 1 : 0)], bounds.low[index],
                                bounds.high[index]);
    }
    return noise;
  };
  const auto objective = [&](const Parameters& searched) {
    const AdjustmentModel model = model_of({searched.begin(), searched.end() - 2});
    double total = 0;
    // A weak pull to flat, which grows with the harmonic, keeps the prior smooth where responses say little.
    for (std::size_t term = 0; term < terms; ++term)
      total -= square(searched[term] * static_cast<double>((term >> 1) + 1)) / 8;
    for (std::size_t person = 0; person < people.size(); ++person)
      total += model.log_likelihood(training(model, people[person]), {shifted(searched, person)});
    return total;
  };

  // Under a flat prior the two kinds of noise cannot be told apart, so they start equal.
  for (std::size_t index = 0; index < people.size(); ++index)
    fit.noise[index] = even_noise(people[index].trials, people[index].conditions.size(), experiment.range);
  double reached = -std::numeric_limits<double>::infinity();
  for (int round = 0; round < 4; ++round) {
    Parameters start = fit.coefficients;
    start.resize(terms + 2);
    const Parameters found = maximize(objective, start, {Parameters(terms + 2, -4), Parameters(terms + 2, 4)},
                                      round == 0 ? 0.25 : 0.08, round == 0 ? 0.03 : 0.01)
                                 .parameters;
    for (std::size_t person = 0; person < people.size(); ++person) fit.noise[person] = shifted(found, person);
    fit.coefficients.assign(found.begin(), found.end() - 2);
    const double before = std::exchange(reached, fit_noise(round == 0));
    if (reached - before < 1 + 0.1 * static_cast<double>(people.size())) break;
  }
  return fit;
}

}  // namespace sceneprior
