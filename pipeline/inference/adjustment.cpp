#include "inference/adjustment.hpp"

#include <algorithm>

#include "inference/quadrature.hpp"

namespace sceneprior {
namespace {

constexpr double rungs_per_octave = 4;
/// Measurements further than this many sigmas from the stimulus are left out.
constexpr double reach = 6;

/// The peak of a Gaussian, or of a von Mises density per radian.
double peak_density(double concentration, bool periodic) {
  if (periodic && concentration < 50) return std::exp(concentration) / (2 * pi * std::cyl_bessel_i(0, concentration));
  const double correction = periodic ? 1 + (1 + 9 / (16 * concentration)) / (8 * concentration) : 1;
  return std::sqrt(concentration / (2 * pi)) / correction;
}

}  // namespace

struct AdjustmentModel::Blended {
  const Rung& rung;
  std::vector<float> x, y;
  int window;  // nodes on each side of a stimulus
  bool periodic;

  /// The first node and the number of nodes that matter for a stimulus. A circle is stored twice over.
  std::pair<int, int> around(double encoded) const {
    if (periodic && 2 * window + 1 >= rung.count) return {0, rung.count};
    const int first = static_cast<int>((encoded - rung.first) / rung.step) - window;
    if (periodic) return {first < 0 ? first + rung.count : first, 2 * window + 1};
    return {std::max(first, 0), std::min(first + 2 * window + 1, rung.count) - std::max(first, 0)};
  }
};

const AdjustmentModel::Rung& AdjustmentModel::rung(int index) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, added] = rungs_.try_emplace(index);
  Rung& made = entry->second;
  if (!added) return made;
  const auto sigma = [&](int side) { return std::exp2((index + side) / rungs_per_octave); };
  const double octaves_finer = std::ceil(std::log2(range_.length() / nodes_ / (sigma(0) * 60 / nodes_)));
  made.step = range_.length() / nodes_ /
              std::exp2(std::max(octaves_finer, range_.periodic ? 0 : std::min(0.0, octaves_finer + 2)));
  const Span own = observer_.span();
  const double low = std::min(range_.low, own.low), high = std::max(range_.high, own.high),
               margin = range_.periodic ? 0 : reach * sigma(1);
  made.first = low - margin;
  made.count = static_cast<int>(std::round((high - low + 2 * margin) / made.step));

  const int stored = (range_.periodic ? 2 : 1) * made.count + quadrature_padding;
  const auto embed = [&](const auto& value, std::vector<float>& x, std::vector<float>& y) {
    for (int node = 0; node < stored; ++node) {
      const Point point =
          node < made.count ? range_.embed(value(node)) : Point{x[node - made.count], y[node - made.count]};
      x.push_back(static_cast<float>(point.a)), y.push_back(static_cast<float>(point.b));
    }
  };
  const auto measurement = [&](int node) { return made.first + node * made.step; };
  embed(measurement, made.measurement_x, made.measurement_y);
  for (int side = 0; side < 2; ++side) {
    std::vector<double>& estimates = estimates_[{index + side, made.first, made.count}];
    if (estimates.empty()) estimates = observer_.estimates(made.first, made.step, made.count, sigma(side));
    embed([&](int node) { return std::isnan(estimates[node]) ? measurement(node) : estimates[node]; },
          made.estimate_x[side], made.estimate_y[side]);
  }
  return made;
}

AdjustmentModel::Blended AdjustmentModel::blend(double sigma) const {
  const double place = std::log2(sigma) * rungs_per_octave;
  const Rung& below = rung(static_cast<int>(std::floor(place)));
  const auto share = static_cast<float>(place - std::floor(place));
  // On a circle the chord is shorter than the arc, so a wide likelihood reaches further.
  const double arc = range_.periodic ? 2 * std::asin(std::min(1.0, reach * sigma * range_.scale() / 2)) / range_.scale()
                                     : reach * sigma;
  Blended blended{below, below.estimate_x[0], below.estimate_y[0], static_cast<int>(arc / below.step) + 2,
                  range_.periodic};
  for (int node = 0; node < below.count; ++node) {
    const float x = blended.x[node] + share * (below.estimate_x[1][node] - blended.x[node]);
    const float y = blended.y[node] + share * (below.estimate_y[1][node] - blended.y[node]);
    const float scale = range_.periodic ? 1 / std::sqrt(x * x + y * y + 1e-12F) : 1;
    blended.x[node] = x * scale, blended.y[node] = y * scale;
  }
  for (std::size_t node = below.count; node < blended.x.size(); ++node)
    blended.x[node] = blended.x[node - below.count], blended.y[node] = blended.y[node - below.count];
  return blended;
}

AdjustmentModel::Prepared AdjustmentModel::prepare(std::span<const Adjustment> trials, std::size_t conditions,
                                                   const std::function<bool(const Adjustment&)>& wanted) const {
  Prepared prepared{std::vector<std::vector<Prepared::Trial>>(conditions)};
  for (const Adjustment& trial : trials) {
    if (!wanted(trial)) continue;
    const double encoded = observer_.encode(trial.stimulus);
    const Point seen = range_.embed(encoded), answer = range_.embed(trial.response);
    prepared.conditions[trial.condition].push_back({encoded,
                                                    {static_cast<float>(seen.a), static_cast<float>(seen.b),
                                                     static_cast<float>(answer.a), static_cast<float>(answer.b)}});
  }
  return prepared;
}

double AdjustmentModel::log_likelihood(const Prepared& trials, std::size_t condition, Noise noise) const {
  const double scale = range_.scale(), sigma = noise.sigma(static_cast<int>(condition)), lapse = noise.lapse();
  const double sensory = 1 / square(sigma * scale), motor = 1 / square(noise.motor_sigma() * scale);
  const Blended blended = blend(sigma);
  const std::vector<float>&x = blended.x, &y = blended.y;
  const double weight = (1 - lapse) * peak_density(sensory, range_.periodic) * blended.rung.step * square(scale);
  std::vector<float> halves(x.size(), static_cast<float>(motor / 2)),
      weights(x.size(), static_cast<float>(weight * peak_density(motor, range_.periodic)));
  // Where estimates lie further apart than the motor noise, each is widened to stand for its share of the way.
  const auto gap = [&](std::size_t node) {
    return (x[node + 1] - x[node]) * (x[node + 1] - x[node]) + (y[node + 1] - y[node]) * (y[node + 1] - y[node]);
  };
  const auto widest = static_cast<float>(1 / (0.4 * motor));
  for (std::size_t node = 0, count = blended.rung.count; node < count; ++node) {
    if (gap(node) <= widest) continue;
    const double widened = 1 / (0.4 * std::min(gap(node), gap(node > 0 ? node - 1 : 1)));
    for (std::size_t copy = node; widened < motor && copy < x.size(); copy += count) {
      halves[copy] = static_cast<float>(widened / 2),
      weights[copy] = static_cast<float>(weight * peak_density(widened, range_.periodic));
    }
  }

  const ResponseNodes nodes{blended.rung.measurement_x.data(),
                            blended.rung.measurement_y.data(),
                            x.data(),
                            y.data(),
                            halves.data(),
                            weights.data()};
  double sum = 0, product = 1;
  for (const Prepared::Trial& trial : trials.conditions[condition]) {
    const auto [first, count] = blended.around(trial.encoded);
    product *=
        response_density(nodes, first, count, static_cast<float>(sensory / 2), trial.points) + lapse / range_.length();
    // One logarithm serves many trials.
    if (product < 1e-150 || product > 1e150) sum += std::log(product), product = 1;
  }
  return sum + std::log(product);
}

double AdjustmentModel::log_likelihood(const Prepared& trials, Noise noise) const {
  double sum = 0;
  for (std::size_t condition = 0; condition < trials.conditions.size(); ++condition)
    sum += log_likelihood(trials, condition, noise);
  return sum;
}

double AdjustmentModel::mean_error(std::span<const double> stimuli, double sigma) const {
  const Blended blended = blend(sigma);
  Point sum;
  for (const double stimulus : stimuli) {
    const double encoded = observer_.encode(stimulus);
    const Point seen = range_.embed(encoded), truth = range_.embed(stimulus);
    const auto [first, count] = blended.around(encoded);
    Point mean;
    double total = 0;
    for (int node = first; node < first + count; ++node) {
      const double distance =
          square(blended.rung.measurement_x[node] - seen.a) + square(blended.rung.measurement_y[node] - seen.b);
      const double weight = std::exp(-distance / 2 / square(sigma * range_.scale()));
      mean.a += weight * blended.x[node], mean.b += weight * blended.y[node], total += weight;
    }
    sum.a += range_.periodic ? (mean.a * truth.a + mean.b * truth.b) / total : mean.a / total - truth.a;
    sum.b += (mean.b * truth.a - mean.a * truth.b) / total;
  }
  return (range_.periodic ? std::atan2(sum.b, sum.a) : sum.a / static_cast<double>(stimuli.size())) / range_.scale();
}

Bounds noise_bounds(Span range, std::size_t conditions) {
  Bounds bounds;
  for (std::size_t sigma = 0; sigma <= conditions; ++sigma)
    bounds.add(std::log(range.length() / 900), std::log(range.length() / 2));
  bounds.add(0.03, 2.7);
  return bounds;
}

Parameters even_noise(std::span<const Adjustment> trials, std::size_t conditions, Span range) {
  std::vector<std::vector<double>> errors(conditions);
  for (const Adjustment& trial : trials)
    errors[trial.condition].push_back(std::abs(range.difference(trial.response, trial.stimulus)));
  Parameters noise;
  for (std::vector<double>& own : errors) {
    // The median error of two equal Gaussian noises is about the SD of one.
    std::ranges::nth_element(own, own.begin() + std::ssize(own) / 2);
    noise.push_back(std::log(std::clamp(own[own.size() / 2], range.length() / 300, range.length() / 5)));
  }
  noise.insert(noise.end(), {std::ranges::min(noise), 0.5});
  return noise;
}

Parameters starting_noise(const AdjustmentModel& model, const AdjustmentModel::Prepared& prepared,
                          std::span<const Adjustment> trials, Span range) {
  const Parameters even = even_noise(trials, prepared.conditions.size(), range);
  Optimum best{even, model.log_likelihood(prepared, {even})};
  for (const auto& [sensory, motor] : {std::pair(0.3, -0.85), {-0.85, 0.3}, {0.75, -0.3}, {-0.35, -0.55}}) {
    Parameters tried = even;
    for (std::size_t index = 0; index + 1 < tried.size(); ++index)
      tried[index] += index + 2 == tried.size() ? motor : sensory;
    if (const double value = model.log_likelihood(prepared, {tried}); value > best.log_likelihood)
      best = {tried, value};
  }
  return best.parameters;
}

}  // namespace sceneprior
