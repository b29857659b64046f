#pragma once

#include "inference/choice_table.hpp"

namespace sceneprior {

/// `free_weights` is no theory: it measures the weight and the threshold in each condition, and ignores same/different
/// trials.
enum class Strategy { fusion, best_single_cue, causal_inference, free_weights };

/// One person's choices under one strategy.
///
/// The parameters are the logs of the sigmas over the stimuli's spread, the bias, and the root of the lapse rate; then
/// the strategy's own: the log of a same/different criterion; or the log odds of one cause and the log of the prior's
/// SD; or, for each condition, a weight and the log of a threshold.
class ChoiceModel {
 public:
  ChoiceModel(const Chooser& person, Strategy strategy, int reported)
      : person_(person), strategy_(strategy), reported_(reported) {}

  Parameters start() const;
  /// Parameters on which no trial bears are fixed.
  Bounds bounds() const;
  /// The probability of "larger" or "same" in each cell.
  std::vector<double> probabilities(const Parameters& parameters) const;
  /// Of the trials in one fold, or with `held_out` false of all the others; in one condition, or in all for -1.
  double log_likelihood(const Parameters& parameters, int fold = -1, bool held_out = false, int condition = -1) const;

  double sigma(const Parameters& parameters, int condition, int cue) const;
  double bias(const Parameters& parameters) const {
    return person_.centre + person_.spread * parameters[person_.sigmas];
  }
  double lapse(const Parameters& parameters) const {
    return parameters[person_.sigmas + 1] * parameters[person_.sigmas + 1] / 9;
  }
  /// The place of one of the strategy's own parameters, and its value if it is the log of a width.
  std::size_t own(int index) const { return person_.sigmas + 2 + index; }
  double width(const Parameters& parameters, int index) const {
    return person_.spread * std::exp(parameters[own(index)]);
  }

 private:
  const Chooser& person_;
  Strategy strategy_;
  int reported_;
};

}  // namespace sceneprior
