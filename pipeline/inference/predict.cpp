#include <algorithm>
#include <numeric>

#include "inference/observer.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/parallel.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

/// The estimates of one observer over trials, by integrating over the measurement.
class Trials {
 public:
  Trials(const Observer& observer, double sigma) : observer_(observer), span_(observer.span()), sigma_(sigma) {
    // A MAP estimate jumps between peaks, and the error that this leaves is in proportion to the step.
    const double steps = std::ceil(span_.length() / std::min(span_.length() / 7200, sigma / 8));
    step_ = std::max(span_.length() / steps, span_.periodic ? 0 : sigma / 600);
    reach_ = static_cast<long>(std::min(7 * sigma / step_, span_.periodic ? steps / 2 : 1e9));
    whole_turn_ = span_.periodic && 7 * sigma / step_ >= steps / 2 ? static_cast<long>(steps) : 0;
    // With little noise, neighbouring stimuli share no measurements, and there is nothing to keep.
    if (steps > 50'000) return;
    kept_.resize(static_cast<std::size_t>(span_.length() / step_) + 2 * reach_ + 4);
    parallel_blocks(kept_.size(), 1024, [&](std::size_t begin, std::size_t end) {
      std::ranges::copy(nodes(static_cast<long>(begin) - reach_ - 1, end - begin), &kept_[begin]);
    });
  }

  struct Outcome {
    double bias, sd;
  };

  Outcome at(double stimulus) const {
    const double encoded =
        observer_.encode(span_.periodic ? span_.low + wrap(stimulus - span_.low, span_.length()) : stimulus);
    const long first = std::lround((encoded - span_.low) / step_) - reach_,
               count = whole_turn_ > 0 ? whole_turn_ : 2 * reach_ + 1;
    const std::vector<Node> own = kept_.empty() ? nodes(first, count) : std::vector<Node>();
    const Point centre = span_.embed(encoded), truth = span_.embed(stimulus);
    const double half_concentration = 0.5 / square(sigma_ * span_.scale());
    double total = 0, squares = 0;
    Point offset;
    for (const Node& node : kept_.empty() ? std::span(own) : std::span(kept_).subspan(first + reach_ + 1, count)) {
      const double weight = std::exp(-half_concentration *
                                     (square(node.measurement.a - centre.a) + square(node.measurement.b - centre.b)));
      const Point error{node.estimate.a - truth.a, node.estimate.b - truth.b};
      total += weight, offset.a += weight * error.a, offset.b += weight * error.b,
          squares += weight * (square(error.a) + square(error.b));
    }
    offset = {offset.a / total, offset.b / total};
    // On the unit circle, this variance is 1 - R^2.
    const double variance = std::max(0.0, squares / total - square(offset.a) - square(offset.b));
    if (span_.periodic && variance > 1 - 1e-11) return {missing, missing};
    return {span_.difference(span_.value_of({truth.a + offset.a, truth.b + offset.b}), stimulus),
            std::sqrt(span_.periodic ? -std::log1p(-variance) : variance) / span_.scale()};
  }

  /// How fast the mean estimate follows the stimulus.
  double gain(double stimulus) const {
    const double nudge = std::min(sigma_ / 8, span_.length() / 2000);
    const double low = span_.periodic ? stimulus - nudge : std::max(stimulus - nudge, span_.low);
    const double high = span_.periodic ? stimulus + nudge : std::min(stimulus + nudge, span_.high);
    return 1 + span_.difference(at(high).bias, at(low).bias) / (high - low);
  }

  /// The stimulus whose mean estimate is `wanted`, searching from `start`; NaN if there is none.
  double matching(double wanted, double start) const {
    const auto excess = [&](double stimulus) { return span_.difference(stimulus + at(stimulus).bias, wanted); };
    double low = span_.periodic ? start - span_.length() / 4 : span_.low,
           high = span_.periodic ? start + span_.length() / 4 : span_.high;
    double guess = start;
    for (int round = 0; round < 40; ++round) {
      const double error = excess(guess);
      if (!(std::abs(error) > 1e-6 * span_.length())) return std::isnan(error) ? missing : guess;
      (error > 0 ? high : low) = guess;
      const double newton = guess - error / gain(guess);
      guess = newton > low && newton < high ? newton : std::midpoint(low, high);
    }
    return missing;
  }

 private:
  struct Node {
    Point measurement, estimate;
  };

  std::vector<Node> nodes(long first, std::size_t count) const {
    const double start = span_.low + static_cast<double>(first) * step_;
    std::vector<Node> made;
    for (const double estimate : observer_.estimates(start, step_, count, sigma_)) {
      const double measurement = start + static_cast<double>(made.size()) * step_;
      made.push_back({span_.embed(measurement), span_.embed(std::isnan(estimate) ? measurement : estimate)});
    }
    return made;
  }

  const Observer& observer_;
  Span span_;
  double sigma_, step_;
  long reach_, whole_turn_;
  std::vector<Node> kept_;
};

}  // namespace

OptionTable PredictOptions::table() {
  return OptionTable()
      .number("sigma", "S", sigma, {1e-4, 1e9}, "The sensory noise")
      .choice("encoding", code_names, encoding, "Efficient encoding spends its precision where the prior is high")
      .choice("estimator", estimator_names, estimator, "The posterior's mode or its mean")
      .number("versus-sigma", "S", versus_sigma, {1e-4, 1e9}, "Add the bias relative to a stimulus with this noise")
      .number("step", "S", step, {1e-9, 1e9}, "Between stimuli (default: 180 of them)")
      .add(ObserverSpace::table());
}

Table predict(const Distribution& prior, const PredictOptions& options) {
  validated(options);
  if (!options.sigma) throw UsageError("predict needs --sigma, the sensory noise");
  const Observer observer(Belief::of(prior, options), options.encoding, options.estimator);
  const Span span = observer.span();
  const double step = options.step.value_or(span.length() / 180), steps = span.length() / step;
  if (steps > 1e5) throw UsageError("--step gives more than 100,000 stimuli; make it larger");
  const Trials trials(observer, *options.sigma);
  const std::optional<Trials> other =
      options.versus_sigma ? std::optional<Trials>(std::in_place, observer, *options.versus_sigma) : std::nullopt;

  std::vector<Row> rows(
      static_cast<std::size_t>(span.periodic ? std::ceil(steps - 1e-9) : std::floor(steps + 1e-9) + 1));
  parallel_for(rows.size(), [&](std::size_t index) {
    const double stimulus = std::min(span.low + step * static_cast<double>(index), span.high),
                 gain = trials.gain(stimulus);
    const auto [bias, sd] = trials.at(stimulus);
    rows[index] = {
        {"stimulus", stimulus}, {"bias", bias}, {"sd", sd}, {"threshold", gain > 1e-6 ? sd / gain : missing}};
    if (!other) return;
    rows[index].emplace_back("relative_bias", span.difference(bias, other->at(stimulus).bias));
    rows[index].emplace_back("matching_shift", other->matching(stimulus + bias, stimulus) - stimulus);
  });
  return Table::of(rows);
}

}  // namespace sceneprior
