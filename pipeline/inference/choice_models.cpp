#include "inference/choice_models.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "inference/log_curve.hpp"
#include "sceneprior/core/angles.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

/// The normal distribution function, to 1e-9, from a table of cubics: the fits spend most of their time here.
class NormalTable {
 public:
  NormalTable() {
    const auto value = [](int knot) { return std::erfc(-(1.0 * knot / per_unit - reach) / std::numbers::sqrt2) / 2; };
    const auto slope = [](int knot) {
      return std::exp(-square(1.0 * knot / per_unit - reach) / 2) / std::sqrt(2 * pi) / per_unit;
    };
    for (int knot = 0; knot < std::ssize(cubics_); ++knot)
      cubics_[knot] = hermite_cubic(value(knot), slope(knot), value(knot + 1), slope(knot + 1));
  }

  double operator()(double z) const {
    const double place = std::min(std::max(0.0, (z + reach) * per_unit), 2.0 * reach * per_unit);
    const auto knot = static_cast<int>(place);
    const auto& [a, b, c, d] = cubics_[knot];
    const double t = place - knot;
    return a + t * b + t * t * (c + t * d);
  }

 private:
  static constexpr int per_unit = 32, reach = 8;
  std::array<std::array<double, 4>, 2 * reach * per_unit + 1> cubics_{};
};

const NormalTable& normal_table() {
  static const NormalTable table;
  return table;
}

/// The observer of Kording et al. (2007), with a Gaussian prior at 0. Measurement x is of the reported cue, and y of
/// the other. For each y, the answers depend on x through bounds, so only y needs a grid.
class CausalObserver {
 public:
  CausalObserver(double sigma_x, double sigma_y, double prior_sd, double prior_log_odds, Range stimuli)
      : sigma_x_(sigma_x) {
    const double x2 = square(sigma_x), y2 = square(sigma_y), p2 = square(prior_sd), joint = x2 * y2 + x2 * p2 + y2 * p2;
    // The log odds of one cause are level + xy x y - xx x^2 - yy y^2.
    level_ = prior_log_odds + std::log((x2 + p2) * (y2 + p2) / joint) / 2;
    xy_ = p2 / joint, xx_ = ((p2 + y2) / joint - 1 / (x2 + p2)) / 2, yy_ = ((p2 + x2) / joint - 1 / (y2 + p2)) / 2;
    const double fused_x = y2 * p2 / joint, fused_y = x2 * p2 / joint, alone_x = p2 / (x2 + p2);

    // The estimate, averaged over one cause and two, changes sign between where each of the two does.
    const double high = std::max(std::abs(stimuli.low), std::abs(stimuli.high)) + reach * sigma_y;
    step_ = high / (knots - 1);
    for (int knot = 0; knot < knots; ++knot) {
      const double y = knot * step_;
      double low = -fused_y / fused_x * y, top = 0, x = std::max(low, knot > 0 ? criteria_[knot - 1] : 0);
      for (int round = 0; round < 40 && knot > 0; ++round) {
        const double common = 1 / (1 + std::exp(xx_ * x * x + yy_ * y * y - xy_ * x * y - level_)),
                     pull = (fused_x - alone_x) * x + fused_y * y;
        const double estimate = alone_x * x + common * pull;
        (estimate > 0 ? top : low) = x;
        const double next =
            x - estimate / (alone_x + common * (fused_x - alone_x + (1 - common) * (xy_ * y - 2 * xx_ * x) * pull));
        if (std::abs(next - x) < 1e-7 * sigma_x) break;
        x = next > low && next < top ? next : std::midpoint(low, top);
      }
      criteria_[knot] = x;
    }
    const double spacing = 0.75 / std::clamp(std::max(sigma_x / sigma_y, sigma_y / sigma_x), 1.5, 6.0);
    double total = 0;
    for (int node = -static_cast<int>(reach / spacing); node * spacing <= reach; ++node) {
      total += nodes_.emplace_back(node * spacing * sigma_y, std::exp(-square(node * spacing) / 2)).second;
    }
    for (auto& node : nodes_) node.second /= total;
  }

  double says_larger(double own, double other) const {
    const double per_step = 1 / step_, per_sigma = 1 / sigma_x_;
    double sum = 0;
    for (const auto& [offset, weight] : nodes_) {
      const double y = other + offset, place = std::min(std::abs(y) * per_step, knots - 1.000001);
      const auto knot = static_cast<int>(place);
      const double criterion = criteria_[knot] + (place - knot) * (criteria_[knot + 1] - criteria_[knot]);
      sum += weight * below_((own + std::copysign(criterion, y)) * per_sigma);
    }
    return sum;
  }

  double says_same(double own, double other) const {
    const double per_sigma = 1 / sigma_x_, per_xx = 1 / xx_;
    double sum = 0;
    for (const auto& [offset, weight] : nodes_) {
      const double y = other + offset, centre = xy_ * y * per_xx / 2,
                   squared_half = square(centre) + (level_ - yy_ * y * y) * per_xx;
      if (squared_half <= 0) continue;
      const double half = std::sqrt(squared_half);
      sum += weight * (below_((centre + half - own) * per_sigma) - below_((centre - half - own) * per_sigma));
    }
    return sum;
  }

 private:
  static constexpr int knots = 64;
  static constexpr double reach = 4.5;

  const NormalTable& below_ = normal_table();
  double sigma_x_, level_, xy_, xx_, yy_, step_;
  std::array<double, knots> criteria_{};  // on x, for y from 0 up; they are negative there, and odd in y
  std::vector<std::pair<double, double>> nodes_;
};

}  // namespace

Parameters ChoiceModel::start() const {
  Parameters values(person_.sigmas, -0.7);
  values.insert(values.end(), {0, 0.4});
  if (strategy_ == Strategy::causal_inference) values.insert(values.end(), {0, 0.5});
  if (strategy_ == Strategy::fusion || strategy_ == Strategy::best_single_cue) values.push_back(0);
  for (std::size_t condition = 0; strategy_ == Strategy::free_weights && condition < person_.conditions.size();
       ++condition)
    values.insert(values.end(), {0.5, -0.7});
  return values;
}

Bounds ChoiceModel::bounds() const {
  const Parameters usual = start();
  Bounds bounds{usual, usual};
  const auto loosen = [&](std::size_t index, double low, double high) {
    bounds.low[index] = low, bounds.high[index] = high;
  };
  loosen(person_.sigmas, -3, 3), loosen(person_.sigmas + 1, 0.03, 2.1);
  for (const ChoiceCell& cell : person_.cells) {
    const bool both = cell.has(0) && cell.has(1);
    if (strategy_ == Strategy::free_weights && both) {
      if (!cell.unity) loosen(own(2 * cell.condition + 1), -5, 3);
      if (!cell.unity && cell.values[0] != cell.values[1]) loosen(own(2 * cell.condition), -1, 2);
      continue;
    }
    for (int cue = 0; cue < 2; ++cue) {
      if (cell.has(cue)) loosen(person_.sigma_places[cell.condition][cue], -5, 3);
    }
    if (strategy_ == Strategy::causal_inference && both) loosen(own(0), -6, 6), loosen(own(1), -2, 3);
    if (strategy_ != Strategy::causal_inference && cell.unity) loosen(own(0), -4, 3);
  }
  return bounds;
}

double ChoiceModel::sigma(const Parameters& parameters, int condition, int cue) const {
  const int place = person_.sigma_places[condition][cue];
  return place < 0 ? missing : person_.spread * std::exp(parameters[place]);
}

std::vector<double> ChoiceModel::probabilities(const Parameters& parameters) const {
  const NormalTable& below = normal_table();
  const double neutral = bias(parameters), lapses = lapse(parameters);
  std::vector<double> result;
  result.reserve(person_.cells.size());
  for (auto first = person_.cells.begin(), last = first; first != person_.cells.end(); first = last) {
    const int condition = first->condition;
    Range stimuli{0, 0};
    for (; last != person_.cells.end() && last->condition == condition; ++last) {
      if (const double value = last->values[1 - reported_] - neutral; last->has(1 - reported_))
        stimuli = {std::min(stimuli.low, value), std::max(stimuli.high, value)};
    }
    const std::array sigmas{sigma(parameters, condition, 0), sigma(parameters, condition, 1)};
    const double apart = std::hypot(sigmas[0], sigmas[1]), criterion = width(parameters, 0);
    double weight = square(sigmas[1] / apart), threshold = sigmas[0] * sigmas[1] / apart;
    if (strategy_ == Strategy::best_single_cue)
      weight = sigmas[0] < sigmas[1] ? 1 : 0, threshold = std::min(sigmas[0], sigmas[1]);
    if (strategy_ == Strategy::free_weights)
      weight = parameters[own(2 * condition)], threshold = width(parameters, 2 * condition + 1);
    std::optional<CausalObserver> causal;
    if (strategy_ == Strategy::causal_inference && !std::isnan(apart))
      causal.emplace(sigmas[reported_], sigmas[1 - reported_], width(parameters, 1), parameters[own(0)], stimuli);

    for (const ChoiceCell& cell : std::span(first, last)) {
      const std::array value{cell.values[0] - neutral, cell.values[1] - neutral};
      const int only = cell.has(0) ? 0 : 1;
      double yes = 0.5;
      if (!cell.has(0) || !cell.has(1)) {
        yes = below(value[only] / sigmas[only]);
      } else if (causal) {
        yes = cell.unity ? causal->says_same(value[reported_], value[1 - reported_])
                         : causal->says_larger(value[reported_], value[1 - reported_]);
      } else if (!cell.unity) {
        yes = below((weight * value[0] + (1 - weight) * value[1]) / threshold);
      } else if (strategy_ != Strategy::free_weights) {
        yes = below((criterion - (value[0] - value[1])) / apart) - below((-criterion - (value[0] - value[1])) / apart);
      }
      result.push_back(lapses / 2 + (1 - lapses) * yes);
    }
  }
  return result;
}

double ChoiceModel::log_likelihood(const Parameters& parameters, int fold, bool held_out, int condition) const {
  const std::vector<double> chances = probabilities(parameters);
  const auto counted_in = [&](const std::vector<double>& by_fold) {
    const double in_fold = fold < 0 ? 0 : by_fold[fold];
    return held_out ? in_fold : std::reduce(by_fold.begin(), by_fold.end()) - in_fold;
  };
  double sum = 0;
  for (std::size_t index = 0; index < chances.size(); ++index) {
    const ChoiceCell& cell = person_.cells[index];
    if (condition >= 0 && cell.condition != condition) continue;
    const double yes = counted_in(cell.yes), no = counted_in(cell.trials) - yes;
    sum += (yes > 0 ? yes * std::log(chances[index]) : 0) + (no > 0 ? no * std::log(1 - chances[index]) : 0);
  }
  return sum;
}

}  // namespace sceneprior
