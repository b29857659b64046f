#include "inference/observer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sceneprior/core/error.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

/// Straight lines between evenly spaced values, at `share` of the way along.
double along(const std::vector<double>& values, double share) {
  const auto last = static_cast<double>(values.size() - 1);
  const double place = std::clamp(share, 0.0, 1.0) * last;
  const auto below = static_cast<std::size_t>(std::min(place, last - 1));
  return std::lerp(values[below], values[below + 1], place - static_cast<double>(below));
}

}  // namespace

OptionTable ObserverSpace::table() {
  return SpaceOptions::table()
      .number("elevation", "DEG", elevation_deg, {-90, 90},
              "With a slant/tilt prior: the elevation of the sight line (default: all pooled)")
      .numbers("range", "LOW,HIGH", range,
               "The stimuli, on a line whose prior has no ends (default: four SDs each way)");
}

Belief Belief::of(const Distribution& distribution, const ObserverSpace& options, std::optional<Range> stimuli) {
  const auto prior =
      std::make_shared<PriorInSpace>(distribution, options, options.range.empty() ? Space::orientation : Space::line);
  if (prior->space() == Space::slant_tilt)
    throw UsageError("an observer here has one dimension; give --space slant or --space tilt");
  const std::optional<BandBlend> bands =
      options.elevation_deg ? prior->at_elevation(*options.elevation_deg) : prior->pooled();
  if (!bands) throw Error(fmt::format("--elevation {:g} is {}", *options.elevation_deg, prior->unmeasured()));
  const CurvePrior& curve = prior->curve();
  Span span{curve.low, curve.high, curve.periodic};
  if (!options.range.empty()) {
    if (curve.bounded() || options.range[0] >= options.range[1])
      throw UsageError("--range is LOW,HIGH, rising, and only for a line whose prior has no ends");
    span = {options.range[0], options.range[1]};
  } else if (!curve.bounded()) {
    if (curve.sd == 0 && !stimuli)
      throw UsageError("a flat prior on a line has no range of its own; give --range LOW,HIGH");
    span =
        curve.sd > 0 ? Span{curve.mean - 4 * curve.sd, curve.mean + 4 * curve.sd} : Span{stimuli->low, stimuli->high};
  }
  return {{prior, &prior->domain()},
          *bands,
          span,
          std::clamp(std::min(curve.resolution, curve.sd > 0 ? curve.sd / 8 : curve.resolution), span.length() / 2048,
                     span.length() / 180)};
}

Belief Belief::of(const std::function<double(double)>& log_density, Span span, double resolution) {
  const CurvePrior curve{span.low, span.high, span.periodic, resolution, 1, [log_density](int) { return log_density; }};
  return {std::make_shared<CurveDomain>(curve), {}, span, resolution};
}

std::vector<double> Belief::densities(int steps) const {
  const Component first = domain->component({}, bands.first),
                  second = domain->component({}, bands.second_share > 0 ? bands.second : bands.first);
  std::vector<double> values(steps + 1);
  for (int step = 0; step <= steps; ++step) {
    const Point point = domain->to_point({span.low + span.length() * step / steps});
    values[step] = std::exp(domain->log_density(first, point).value);
    if (bands.second_share > 0)
      values[step] = std::lerp(values[step], std::exp(domain->log_density(second, point).value), bands.second_share);
    values[step] = std::max(values[step] * domain->density_scale(), 1e-300);
  }
  return values;
}

Observer::Observer(Belief belief, NeuralCode code, Estimator estimator)
    : belief_(std::move(belief)), estimator_(estimator) {
  if (code == NeuralCode::uniform) return;
  const Span span = belief_.span;
  const int steps = 8 * static_cast<int>(std::round(span.length() / belief_.resolution));
  std::vector<double> logs = belief_.densities(steps);
  cumulative_.assign(1, 0);
  for (int step = 0; step < steps; ++step) cumulative_.push_back(cumulative_.back() + logs[step] + logs[step + 1]);
  for (double& share : cumulative_) share /= cumulative_[steps];
  for (double& value : logs) value = std::log(value);

  // Encoded values are spread evenly. The mean needs only that; the mode is taken in the stimulus's own measure,
  // which weighs each encoded value by the prior's density.
  const LogCurve log_prior(span.low, span.length() / steps, logs, false);
  auto log_weight = [this, log_prior](double encoded) {
    return estimator_ == Estimator::map ? log_prior.at(decode(encoded)).value : 0;
  };
  encoded_ = std::make_unique<CurveDomain>(
      CurvePrior{span.low, span.high, span.periodic, belief_.resolution, 1, [log_weight](int) { return log_weight; }});
  for (int step = 0; step <= steps && estimator == Estimator::mean; ++step)
    stimuli_.push_back(span.embed(decode(span.low + span.length() * step / steps)));
}

double Observer::encode(double stimulus) const {
  if (cumulative_.empty()) return stimulus;
  const double share = (stimulus - span().low) / span().length();
  return span().low + span().length() * along(cumulative_, span().periodic ? wrap(share, 1) : share);
}

double Observer::decode(double encoded) const {
  const double raw = (encoded - span().low) / span().length(),
               share = span().periodic ? wrap(raw, 1) : std::clamp(raw, 0.0, 1.0);
  const auto above = std::clamp<std::ptrdiff_t>(std::ranges::upper_bound(cumulative_, share) - cumulative_.begin(), 1,
                                                std::ssize(cumulative_) - 1);
  const double within =
      (share - cumulative_[above - 1]) / std::max(cumulative_[above] - cumulative_[above - 1], 1e-300);
  return span().low +
         span().length() * (static_cast<double>(above - 1) + within) / static_cast<double>(cumulative_.size() - 1);
}

std::vector<double> Observer::estimates(double first, double step, std::size_t count, double sigma) const {
  const Domain& domain = encoded_ ? *encoded_ : *belief_.domain;
  Posterior posterior(domain);
  std::vector<double> values(count);
  for (std::size_t index = 0; index < count; ++index) {
    const Kernel cue = domain.cue({first + step * static_cast<double>(index)}, sigma);
    if (!stimuli_.empty()) {
      const Point mean = encoded_->average(domain.component(cue, 0), stimuli_);
      values[index] =
          span().periodic && std::hypot(mean.a, mean.b) < shortest_mean_vector ? missing : span().value_of(mean);
      continue;
    }
    posterior.compute({&cue, 1}, encoded_ ? BandBlend() : belief_.bands, estimator_ == Estimator::map);
    values[index] = estimator_ == Estimator::map ? domain.to_value(posterior.mode())[0]
                                                 : domain.spread(posterior.moments()).mean[0];
    if (encoded_) values[index] = decode(values[index]);
  }
  return values;
}

}  // namespace sceneprior
