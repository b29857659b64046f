#include "inference/curve_domain.hpp"

#include <algorithm>
#include <cmath>

#include "inference/quadrature.hpp"
#include "inference/shortest_interval.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

/// The prior is tabulated from four times its resolution down to a sixteenth of it.
constexpr int table_levels = 7, resolution_level = 2;
/// Nodes more than this many nats below the peak are left out.
constexpr double depth = 16;

/// Gregory's end weights, 3/8, 7/6 and 23/24, as logarithms.
void weigh_ends(float* logs, int count, bool low, bool high) {
  for (int node = 0; const float weight : {-0.98082925F, 0.15415068F, -0.04255961F}) {
    if (low) logs[node] += weight;
    if (high) logs[count - 1 - node] += weight;
    ++node;
  }
}

}  // namespace

struct CurveDomain::Nodes {
  double anchor, first, step;  // node i lies at first + i * step
  double unit;                 // of `odd` and `even`, which are taken from the anchor
  double log_offset;           // to add to `logs`
  int count;
  bool whole, at_low, at_high;
  float top;
  float *logs, *odd, *even;
  int* indices;
};

CurveDomain::CurveDomain(CurvePrior prior)
    : prior_(std::move(prior)),
      periodic_(prior_.periodic),
      scale_(periodic_ ? 2 * pi / (prior_.high - prior_.low) : 1),
      low_(prior_.low * scale_),
      high_(prior_.high * scale_),
      bands_(prior_.bands, [this](int band) { return make_band(band); }) {
  if (prior_.bounded()) {
    steps_ = static_cast<int>(std::clamp(
        std::ceil((prior_.high - prior_.low) / prior_.resolution / (1 << resolution_level) - 1e-6), 16.0, 2048.0));
    step_ = (high_ - low_) / steps_;
  }
  if (prior_.sd > 0) {
    const Kernel bump = cue({prior_.mean}, prior_.sd);
    base_ = {bump.pull, -integrate(component(bump, 0), nullptr).log_mass};
  }
}

CurveDomain::Band CurveDomain::make_band(int band) const {
  constexpr int knots_per_step = 4 << resolution_level;
  const std::function<double(double)> log_density = prior_.log_density(band);
  const double knot_step = step_ / knots_per_step;
  std::vector<double> logs(steps_ * knots_per_step + (periodic_ ? 0 : 1));
  for (std::size_t knot = 0; knot < logs.size(); ++knot)
    logs[knot] = log_density((low_ + static_cast<double>(knot) * knot_step) / scale_);
  const double top = std::ranges::max(logs);
  double total = periodic_ ? 0 : -(std::exp(logs.front() - top) + std::exp(logs.back() - top)) / 2;
  for (double& log : logs) log = std::max(log - top, -700.0), total += std::exp(log);

  // A smooth prior needs fewer nodes than its table has.
  double bend = 0;
  for (std::size_t knot = 1; knot + 1 < logs.size(); ++knot)
    bend = std::max(bend, std::abs(logs[knot - 1] - 2 * logs[knot] + logs[knot + 1]));
  int coarsest = 0;
  while (coarsest < resolution_level && bend * square(knots_per_step >> coarsest) > 0.04) ++coarsest;

  Band made{coarsest, LogCurve(low_, knot_step, std::move(logs), periodic_), -std::log(total * knot_step)};
  made.curve.shift(made.highest);
  for (int level = 0; level < table_levels; ++level) {
    std::vector<float>& values =
        made.levels.emplace_back((periodic_ ? 2 : 1) * (steps_ << level) + 1 + quadrature_padding);
    for (std::size_t node = 0; node < values.size(); ++node) {
      values[node] = static_cast<float>(made.curve.at(low_ + static_cast<double>(node) * step_ / (1 << level)).value);
    }
  }
  return made;
}

std::array<double, 2> CurveDomain::to_value(Point point) const {
  if (!periodic_) return {point.a};
  // Orientations and directions start at 0, and tilts end at 180. Rounding must not print the end that is left out.
  const double period = prior_.high - prior_.low, raw = point.a * period * (0.5 / pi);
  // Nearly always one turn is enough, and takes no division.
  const double turned = raw + (raw < -1e-5 ? period : 0),
               value = turned >= -1e-5 && turned < period - 1e-5 ? turned : wrap(raw + 1e-5, period) - 1e-5;
  const double tidy = std::abs(value) <= 1e-5 ? 0 : value;
  return {prior_.low < 0 && tidy > period / 2 ? (tidy > period / 2 + 1e-5 ? tidy - period : period / 2) : tidy};
}

Kernel CurveDomain::cue(std::array<double, 2> value, double sigma) const {
  const double concentration = 1 / square(sigma * scale_), angle = value[0] * scale_;
  return {periodic_ ? Vector3{concentration * std::cos(angle), concentration * std::sin(angle)}
                    : Vector3{value[0], concentration}};
}

Kernel CurveDomain::times(const Kernel& first, const Kernel& second) const {
  if (periodic_) return times_on_sphere(first, second);
  const double precision = first.pull.y + second.pull.y, share = precision > 0 ? second.pull.y / precision : 0;
  const double gap = second.pull.x - first.pull.x;
  return {{std::lerp(first.pull.x, second.pull.x, share), precision},
          first.log_peak + second.log_peak - first.pull.y * share * gap * gap / 2};
}

Kernel CurveDomain::reversed(const Kernel& kernel) const {
  return {periodic_ ? -1 * kernel.pull : Vector3{-kernel.pull.x, kernel.pull.y}, kernel.log_peak};
}

Component CurveDomain::component(const Kernel& likelihood, int band) const {
  const Kernel kernel = prior_.sd > 0 ? times(base_, likelihood) : likelihood;
  if (!periodic_) return {{kernel.pull.x}, kernel.pull.y, kernel.log_peak, band};
  const double concentration = norm(kernel.pull), angle = std::atan2(kernel.pull.y, kernel.pull.x);
  if (!(concentration > 1e-100)) return {{}, 0, kernel.log_peak, band};
  // The angle is taken from the start of the tables.
  return {{angle < low_ ? angle + 2 * pi : angle},
          concentration,
          kernel.log_peak,
          band,
          {kernel.pull.x / concentration, kernel.pull.y / concentration}};
}

CurveDomain::Nodes CurveDomain::sample(const Component& component, double refinement, int least_level) const {
  const Band* band = prior_.bounded() ? &bands_[component.band] : nullptr;
  const double kappa = std::max(component.concentration, 1e-300), sd = 1 / std::sqrt(kappa);
  Nodes nodes{.anchor = confine(component.centre).a};
  const double beyond = nodes.anchor - component.centre.a;
  const double drop = depth + (band != nullptr ? band->highest - band->curve.at(nodes.anchor).value : 0);
  double reach = 2 * drop / (std::sqrt(square(kappa * beyond) + 2 * drop * kappa) + kappa * std::abs(beyond));
  // On a circle that is a chord; this bounds its arc.
  if (periodic_) reach *= 1 + 0.143 * std::min(square(reach), 4.0);
  nodes.whole = periodic_ && reach + 2 * step_ >= pi;
  nodes.at_low = !periodic_ && nodes.anchor - reach <= low_;
  nodes.at_high = !periodic_ && nodes.anchor + reach >= high_;
  // The trapezoid rule is all but exact with a node for each SD, except where an end of the line cuts the peak.
  const double wanted = (nodes.at_low || nodes.at_high ? 1 / (4 / sd + 4 * kappa * std::abs(beyond)) : sd) / refinement;
  int level =
      std::max(least_level, band == nullptr || nodes.at_low || nodes.at_high ? resolution_level : band->coarsest_level);
  while (level < table_levels && step_ > wanted * (1 << level)) ++level;

  const float* prior_logs = nullptr;
  if (band != nullptr && level < table_levels) {
    const int steps = steps_ << level;
    nodes.step = step_ / (1 << level);
    // A turn is added so that truncation rounds down.
    const auto node_below = [&](double offset) {
      return static_cast<int>((nodes.anchor + offset - low_) / nodes.step + 2 * steps) - 2 * steps;
    };
    const int first = nodes.at_low ? 0 : nodes.whole ? node_below(-pi) + 1 : node_below(-reach);
    nodes.count = nodes.whole ? steps : (nodes.at_high ? steps : node_below(reach) + 1) - first + 1;
    nodes.first = low_ + first * nodes.step;
    prior_logs = &band->levels[level][first + (first < 0 ? steps : 0) + (first < -steps ? steps : 0)];
  } else {
    nodes.first = std::max(nodes.anchor - reach, periodic_ ? -4 * pi : low_);
    const double span = (nodes.at_high ? high_ - nodes.anchor : reach) + (nodes.at_low ? nodes.anchor - low_ : reach);
    nodes.count = static_cast<int>(std::clamp(span / wanted + 2, 8.0, 4096.0));
    nodes.step = span / (nodes.count - 1);
  }

  thread_local std::vector<float> memory;
  thread_local std::vector<int> indices;
  const std::size_t room = nodes.count + quadrature_padding;
  if (indices.size() < room) memory.resize(4 * room + 1), indices.resize(room);
  nodes.logs = memory.data() + 1, nodes.odd = nodes.logs + room, nodes.even = nodes.odd + room,
  nodes.indices = indices.data();
  if (prior_logs == nullptr) {
    float* values = nodes.even + room;
    for (int node = 0; node < nodes.count; ++node)
      values[node] = band != nullptr ? static_cast<float>(band->curve.at(nodes.first + node * nodes.step).value) : 0;
    prior_logs = values;
  }
  nodes.unit = periodic_ ? 1 : nodes.step;
  const auto single = [](double value) { return static_cast<float>(value); };
  const double first_offset =
      band != nullptr && (level < table_levels || nodes.at_low) ? nodes.first - nodes.anchor : -reach;
  expand_offsets({single(first_offset / nodes.unit), single(nodes.step / nodes.unit), nodes.count, periodic_},
                 nodes.odd, nodes.even);
  nodes.top =
      blend_logs({{prior_logs}, {1}, 1, 0, single(-kappa * beyond * nodes.unit), single(-kappa * square(nodes.unit))},
                 nodes.odd, nodes.even, nodes.count, nodes.logs);
  nodes.log_offset = component.log_peak - kappa * square(beyond) / 2;
  return nodes;
}

Integral CurveDomain::integrate(const Component& component, std::vector<Start>* starts) const {
  if (!prior_.bounded()) {
    const double variance = 1 / component.concentration;
    if (starts != nullptr) starts->push_back({component.centre, {std::sqrt(variance)}, component.log_peak});
    return {component.log_peak + std::log(2 * pi * variance) / 2, {component.centre.a, variance}};
  }
  const Nodes nodes = sample(component, 1);
  float* logs = nodes.logs;
  if (starts != nullptr) {
    logs[-1] = std::numeric_limits<float>::lowest();
    const int found = find_crests(logs, nodes.top - 0.5F, nodes.count, nodes.indices);
    for (const int node : std::span(nodes.indices, found)) {
      // A parabola through three nodes leaves Newton's method little to do.
      const bool inner = node > 0 && node + 1 < nodes.count;
      const double slope = inner ? (logs[node + 1] - logs[node - 1]) / 2.0 : 0;
      const double shift = inner ? slope / (2.0 * logs[node] - logs[node - 1] - logs[node + 1]) : 0;
      starts->push_back({confine({nodes.first + (node + shift) * nodes.step}),
                         {nodes.step},
                         nodes.log_offset + logs[node] + slope * shift / 2});
    }
  }
  weigh_ends(logs, nodes.count, nodes.at_low, nodes.at_high);
  const auto [total, odd_sum, even_sum] = exp_sums(logs, nodes.top, nodes.odd, nodes.even, nodes.count);
  const double log_mass = nodes.log_offset + nodes.top + std::log(total * nodes.step), odd = 1.0 * odd_sum / total,
               even = 1.0 * even_sum / total;
  if (!periodic_)
    return {log_mass, {nodes.anchor + odd * nodes.unit, std::max(0.0, 2 * even - square(odd)) * square(nodes.unit)}};
  const double cosine = component.direction.a, sine = component.direction.b;
  return {log_mass, {(1 - even) * cosine - odd * sine, (1 - even) * sine + odd * cosine}};
}

Point CurveDomain::average(const Component& component, std::span<const Point> function) const {
  const Nodes nodes = sample(component, 1, resolution_level);
  weigh_ends(nodes.logs, nodes.count, nodes.at_low, nodes.at_high);
  exp_all(nodes.logs, nodes.top, nodes.count, nodes.odd);
  const auto last = static_cast<double>(function.size() - 1);
  const double per_unit = last / (high_ - low_), step = nodes.step * per_unit;
  double place = periodic_ ? wrap((nodes.first - low_) * per_unit, last) : (nodes.first - low_) * per_unit, total = 0;
  Point sum;
  for (const double weight : std::span(nodes.odd, nodes.count)) {
    const auto below = static_cast<std::ptrdiff_t>(std::clamp(place, 0.0, last - 1));
    const double upper = weight * (place - static_cast<double>(below)), lower = weight - upper;
    sum.a += lower * function[below].a + upper * function[below + 1].a;
    sum.b += lower * function[below].b + upper * function[below + 1].b;
    total += weight, place += step;
    if (periodic_ && place >= last) place -= last;
  }
  return {sum.a / total, sum.b / total};
}

Jet CurveDomain::log_density(const Component& component, Point point) const {
  const Slope prior = prior_.bounded() ? bands_[component.band].curve.at(point.a) : Slope();
  const double half = (point.a - component.centre.a) / 2, kappa = component.concentration;
  const double sine = periodic_ ? std::sin(half) : half, cosine = periodic_ ? std::cos(half) : 1,
               even = 2 * sine * sine;
  return {.value = component.log_peak + prior.value - kappa * even,
          .a = prior.first - 2 * kappa * sine * cosine,
          .aa = prior.second - kappa * (periodic_ ? 1 - even : 1)};
}

Vector3 CurveDomain::mix(std::span<const Integral> parts, std::span<const double> shares) const {
  Vector3 moments = Domain::mix(parts, shares);
  for (std::size_t part = 0; part < parts.size() && !periodic_; ++part)
    moments.y += shares[part] * square(parts[part].moments.x - moments.x);
  return moments;
}

Spread CurveDomain::spread(Vector3 moments) const {
  if (!periodic_) return {{moments.x}, std::sqrt(moments.y)};
  const double squared_length = dot(moments, moments);
  if (squared_length < square(shortest_mean_vector)) return {{missing}, missing};
  return {to_value({std::atan2(moments.y, moments.x)}), std::sqrt(std::max(0.0, -std::log(squared_length))) / scale_};
}

std::array<double, 2> CurveDomain::interval(std::span<const Component> parts, std::span<const double> shares) const {
  if (!prior_.bounded() && parts.size() == 1) {
    const double reach = 1.959963984540054 / std::sqrt(parts[0].concentration);
    return {parts[0].centre.a - reach, parts[0].centre.a + reach};
  }
  thread_local std::vector<DensityPiece> pieces;
  pieces.resize(parts.size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const Nodes nodes = sample(parts[part], 16, resolution_level + 1);
    exp_all(nodes.logs, nodes.top, nodes.count, nodes.odd);
    DensityPiece& piece = pieces[part];
    piece.first = nodes.first, piece.step = nodes.step, piece.share = shares[part];
    piece.values.assign(nodes.odd, nodes.odd + nodes.count);
    if (nodes.whole) piece.values.push_back(piece.values[0]);
  }
  const auto [low, high] = shortest_interval(pieces, periodic_);
  return {to_value({low})[0], to_value({high})[0]};
}

std::vector<std::array<double, 2>> CurveDomain::grid(std::span<const Component> parts) const {
  std::vector<std::array<double, 2>> values;
  for (const Component& part : parts) {
    const Nodes nodes = sample(part, 16, resolution_level + 1);
    for (int node = 0; node < nodes.count; ++node)
      values.push_back(to_value(confine({nodes.first + node * nodes.step})));
  }
  std::ranges::sort(values);
  values.erase(
      std::ranges::unique(values, [](auto a, auto b) { return b[0] - a[0] <= 1e-12 * std::abs(b[0]); }).begin(),
      values.end());
  return values;
}

}  // namespace sceneprior
