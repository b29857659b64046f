#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "inference/fitting.hpp"
#include "inference/observer.hpp"

namespace sceneprior {

struct Adjustment {
  double stimulus, response;
  int condition;  ///< among the observer's own
  int fold;
};

/// One person's parameters: the logs of each condition's sigma and of the motor sigma, and the root of the lapse
/// rate, times three so that it moves about as much as the others.
struct Noise {
  const Parameters& values;

  double sigma(int condition) const { return std::exp(values[condition]); }
  double motor_sigma() const { return std::exp(values[values.size() - 2]); }
  double lapse() const { return square(values.back() / 3); }
};

/// The likelihood of responses under one observer. Its estimates are tabulated on a ladder of sigmas as they are
/// needed, and serve every person and thread.
class AdjustmentModel {
 public:
  /// Stimuli and responses lie in `range`, which is covered by at least `nodes` measurements.
  AdjustmentModel(Belief belief, NeuralCode code, Estimator estimator, Span range, int nodes = 180)
      : observer_(std::move(belief), code, estimator), range_(range), nodes_(nodes) {}

  /// Trials as the likelihood needs them, by condition.
  struct Prepared {
    struct Trial {
      double encoded;
      std::array<float, 4> points;
    };
    std::vector<std::vector<Trial>> conditions;
  };
  Prepared prepare(std::span<const Adjustment> trials, std::size_t conditions,
                   const std::function<bool(const Adjustment&)>& wanted) const;

  double log_likelihood(const Prepared& trials, std::size_t condition, Noise noise) const;
  double log_likelihood(const Prepared& trials, Noise noise) const;

  /// The mean error of the estimates for some stimuli, taken together.
  double mean_error(std::span<const double> stimuli, double sigma) const;

 private:
  /// Measurements that are evenly spaced and fine enough for two neighbouring rungs, with the estimates on each.
  struct Rung {
    double first, step;
    int count;
    std::vector<float> measurement_x, measurement_y;
    std::array<std::vector<float>, 2> estimate_x, estimate_y;
  };
  struct Blended;

  const Rung& rung(int index) const;
  Blended blend(double sigma) const;

  Observer observer_;
  Span range_;
  int nodes_;
  mutable std::mutex mutex_;
  mutable std::map<int, Rung> rungs_;
  mutable std::map<std::tuple<int, double, int>, std::vector<double>> estimates_;
};

Bounds noise_bounds(Span range, std::size_t conditions);

/// The responses' scatter, split evenly between the senses and the hand.
Parameters even_noise(std::span<const Adjustment> trials, std::size_t conditions, Span range);

/// The best of a few other ways to split it.
Parameters starting_noise(const AdjustmentModel& model, const AdjustmentModel::Prepared& prepared,
                          std::span<const Adjustment> trials, Span range);

}  // namespace sceneprior
