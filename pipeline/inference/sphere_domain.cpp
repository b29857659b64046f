#include "inference/sphere_domain.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "inference/log_curve.hpp"
#include "inference/quadrature.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

/// Nodes more than this many nats below the peak are left out.
constexpr double depth = 14;
constexpr float nothing = std::numeric_limits<float>::lowest();

/// The nodes that resolve one component, and a log density at each.
class Patch {
 public:
  struct Ring {
    double slant, weight;  ///< the weight is in steradians a node
    double sine;           ///< of the slant
    double odd, even;      ///< the sine and the versine of its offset from the anchor
    float top;
  };

  void lay_out(const Component& component, const LogSurface& prior, double refinement) {
    const double kappa = std::max(component.concentration, 1e-12), sd = 1 / std::sqrt(kappa),
                 centre = component.centre.a;
    anchor = {std::min(centre, pi / 2), component.centre.b};
    const double beyond = centre - anchor.a, centre_sine = std::sin(centre);
    const double drop = (depth + prior.highest() - prior.at(anchor.a, anchor.b).value) / kappa;
    const double reach = 2 * std::asin(std::sqrt(std::min(1.0, square(std::sin(beyond / 2)) + drop / 2)));
    const double low = std::max(-anchor.a, beyond - reach), high = std::min(pi / 2 - anchor.a, beyond + reach);
    const double slant_scale = 1 / (1 / sd + kappa * std::sin(beyond));
    const int panels =
        static_cast<int>(std::min(256.0, refinement * (high - low) / std::min(radians(8), 3 * slant_scale)) + 1);
    lay_out_rings(low, high, panels);

    const double across = std::max(std::sin(anchor.a + low) * centre_sine, 1e-300);
    const double tilt_reach = reach < std::min(centre, pi - centre) && beyond == 0
                                  ? std::asin(std::sin(reach) / centre_sine)
                                  : 2 * std::asin(std::sqrt(std::min(1.0, drop / 2 / across)));
    const double wanted = sd / std::sqrt(std::max(std::sin(anchor.a + high) * centre_sine, 1e-300)) / refinement;
    table_ = wanted >= prior.coarse().step_rad && refinement == 1 ? &LogSurface::coarse
             : wanted >= prior.fine().step_rad                    ? &LogSurface::fine
                                                                  : nullptr;
    const int turn = table_ != nullptr ? (prior.*table_)().count : static_cast<int>(std::min(2 * pi / wanted + 1, 2e9));
    tilt_step = 2 * pi / turn;
    const int half = static_cast<int>(std::min(tilt_reach / tilt_step + 1.5, 2048.0));
    whole = 2 * half + 1 >= turn;
    count = whole ? turn : 2 * half + 1;
    const double nearest = table_ != nullptr ? std::floor((anchor.b - prior.first_tilt_rad()) / tilt_step + 0.5) : 0;
    first_offset_ =
        (table_ != nullptr ? prior.first_tilt_rad() + nearest * tilt_step - anchor.b : 0) - (count >> 1) * tilt_step;
    first_column_ = static_cast<int>(wrap(nearest - (count >> 1), turn));
    pitch_ = count + quadrature_padding;
    if (logs_.size() < (rings.size() + 2) * pitch_) logs_.resize((rings.size() + 2) * pitch_);
    if (odd.size() < pitch_) odd.resize(pitch_), even.resize(pitch_), indices.resize(pitch_), lines_.resize(4 * pitch_);
  }

  /// Sets the logs to those of a component, which may be another than the one laid out, less what it returns.
  double fill(const Component& component, const LogSurface& prior) {
    const double kappa = component.concentration, beyond = component.centre.a - anchor.a;
    const double beyond_sine = std::sin(beyond), beyond_cosine = std::cos(beyond),
                 centre_sine = std::sin(component.centre.a);
    const double turned = wrap_signed(anchor.b - component.centre.b, 2 * pi);
    expand_offsets({static_cast<float>(first_offset_), static_cast<float>(tilt_step), count, true}, odd.data(),
                   even.data());
    const double turned_even = 2 * square(std::sin(turned / 2)), turned_odd = std::sin(turned);
    for (int node = 0; turned != 0 && node < count; ++node)
      even[node] = static_cast<float>(turned_even + even[node] * (1 - turned_even) + odd[node] * turned_odd);

    top = nothing;
    int prepared = -1;
    for (std::size_t index = 0; index < rings.size(); ++index) {
      Ring& ring = rings[index];
      const auto [below, share] = prior.ring_below(ring.slant);
      const auto t = static_cast<float>(share), u = 1 - t;
      Blend blend{.weights = {u * u * (1 + 2 * t), u * u * t, t * t * (1 + 2 * u), -t * t * u},
                  .used = 4,
                  .constant = static_cast<float>(-kappa * (ring.even * beyond_cosine - ring.odd * beyond_sine)),
                  .by_even = static_cast<float>(-kappa * ring.sine * centre_sine)};
      if (table_ == nullptr && std::exchange(prepared, below) != below) interpolate_lines(prior, below);
      for (int line = 0; line < 4; ++line) {
        blend.lines[line] =
            table_ != nullptr ? (prior.*table_)().line(2 * below + line) + first_column_ : &lines_[line * pitch_];
      }
      ring.top = blend_logs(blend, odd.data(), even.data(), count, logs(index));
      top = std::max(top, ring.top);
    }
    return component.log_peak - 2 * kappa * square(std::sin(beyond / 2));
  }

  float* logs(std::size_t ring) { return &logs_[(ring + 1) * pitch_]; }
  double tilt(int node) const { return anchor.b + first_offset_ + node * tilt_step; }

  Point anchor;
  std::vector<Ring> rings;
  double slant_step = 0, tilt_step = 0;
  int count = 0;
  bool whole = false;
  float top = 0;
  std::vector<float> odd, even;
  std::vector<int> indices;

 private:
  void lay_out_rings(double low, double high, int panels) {
    constexpr std::array places{0.0694318442029737, 0.3300094782075719, 0.6699905217924281, 0.9305681557970263};
    constexpr std::array weights{0.1739274225687269, 0.3260725774312731, 0.3260725774312731, 0.1739274225687269};
    const double width = (high - low) / panels, anchor_sine = std::sin(anchor.a), anchor_cosine = std::cos(anchor.a);
    const double step_sine = std::sin(width / 2), step_cosine = std::cos(width / 2);
    slant_step = width / 3;
    rings.resize(4 * static_cast<std::size_t>(panels));
    for (int node = 0; node < 4; ++node) {
      // Half the offset is turned on from panel to panel.
      double offset = low + places[node] * width, sine = std::sin(offset / 2), cosine = std::cos(offset / 2);
      for (int panel = 0; panel < panels; ++panel, offset += width) {
        const double odd_part = 2 * sine * cosine, even_part = 2 * sine * sine,
                     slant_sine = anchor_sine * (1 - even_part) + anchor_cosine * odd_part;
        rings[4 * panel + node] = {anchor.a + offset, weights[node] * width * slant_sine, slant_sine, odd_part,
                                   even_part};
        cosine = cosine * step_cosine - std::exchange(sine, sine * step_cosine + cosine * step_sine) * step_sine;
      }
    }
  }

  void interpolate_lines(const LogSurface& prior, int ring) {
    for (int node = 0; node < count; ++node) {
      const auto [first, share] = prior.tilts_around(tilt(node));
      for (int line = 0; line < 4; ++line)
        lines_[line * pitch_ + node] =
            static_cast<float>(catmull_rom(prior.fine().line(2 * ring + line) + first, share).value);
    }
  }

  const LogSurface::Rings& (LogSurface::*table_)() const = nullptr;
  double first_offset_ = 0;
  int first_column_ = 0;
  std::size_t pitch_ = 0;
  std::vector<float> logs_, lines_;
};

Patch& scratch_patch() {
  thread_local Patch patch;
  return patch;
}

/// The nodes near the top that are no lower than any of their eight neighbours.
void add_starts(Patch& patch, double log_offset, std::vector<Start>& starts) {
  constexpr std::ptrdiff_t most = 8;
  const auto before = std::ssize(starts);
  const int count = patch.count;
  for (std::size_t ring = 0; ring < patch.rings.size(); ++ring) {
    if (patch.rings[ring].top < patch.top - 0.7F) continue;
    float* logs = patch.logs(ring);
    logs[-1] = nothing;
    for (const int node :
         std::span(patch.indices.data(), find_crests(logs, patch.top - 0.7F, count, patch.indices.data()))) {
      bool highest = true;
      for (std::size_t other = ring > 0 ? ring - 1 : 0; other < std::min(ring + 2, patch.rings.size()); ++other) {
        for (const int beside : {node - 1, node, node + 1}) {
          if (patch.whole || (beside >= 0 && beside < count))
            highest &= patch.logs(other)[(beside + count) % count] <= logs[node];
        }
      }
      if (highest)
        starts.push_back({{patch.rings[ring].slant, patch.tilt(node)},
                          {patch.slant_step, patch.tilt_step},
                          log_offset + logs[node]});
    }
  }
  if (std::ssize(starts) > before + most) {
    std::ranges::nth_element(starts.begin() + before, starts.begin() + before + most, starts.end(), std::greater(),
                             &Start::log_height);
    starts.resize(before + most);
  }
}

}  // namespace

std::array<double, 2> SphereDomain::to_value(Point point) const {
  const double tilt = wrap_signed(degrees(point.b), 360);
  return {std::min(degrees(point.a), 90.0), tilt < -179.99999 ? 180 : tilt};
}

Component SphereDomain::component(const Kernel& kernel, int band) const {
  const Vector3 pull = kernel.pull;
  return {{std::atan2(std::sqrt(square(pull.x) + square(pull.y)), pull.z), std::atan2(pull.y, pull.x)},
          norm(pull),
          kernel.log_peak,
          band};
}

Integral SphereDomain::integrate(const Component& component, std::vector<Start>* starts) const {
  Patch& patch = scratch_patch();
  patch.lay_out(component, bands_[component.band], 1);
  const double log_offset = patch.fill(component, bands_[component.band]);
  if (starts != nullptr) add_starts(patch, log_offset, *starts);

  // The mean is summed in the anchor's own axes, where a narrow posterior loses no digits.
  const double sine = std::sin(patch.anchor.a), cosine = std::cos(patch.anchor.a);
  double mass = 0, shortfall = 0, outwards = 0, sideways = 0;
  for (std::size_t index = 0; index < patch.rings.size(); ++index) {
    const Patch::Ring& ring = patch.rings[index];
    if (ring.top < patch.top - depth) continue;
    const auto [total, odd, even] =
        exp_sums(patch.logs(index), patch.top, patch.odd.data(), patch.even.data(), patch.count);
    mass += ring.weight * total;
    shortfall += ring.weight * (total * ring.even + even * ring.sine * sine);
    outwards += ring.weight * (total * ring.odd - even * ring.sine * cosine);
    sideways += ring.weight * odd * ring.sine;
  }
  const double along = 1 - shortfall / mass, level = along * sine + outwards / mass * cosine;
  const double tilt_sine = std::sin(patch.anchor.b), tilt_cosine = std::cos(patch.anchor.b);
  return {log_offset + patch.top + std::log(mass * patch.tilt_step),
          {level * tilt_cosine - sideways / mass * tilt_sine, level * tilt_sine + sideways / mass * tilt_cosine,
           along * cosine - outwards / mass * sine}};
}

Jet SphereDomain::log_density(const Component& component, Point point) const {
  const Jet prior = bands_[component.band].at(point.a, point.b);
  const double half_a = (point.a - component.centre.a) / 2, half_b = (point.b - component.centre.b) / 2;
  const double a_odd = 2 * std::sin(half_a) * std::cos(half_a), a_even = 2 * square(std::sin(half_a));
  const double b_odd = 2 * std::sin(half_b) * std::cos(half_b), b_even = 2 * square(std::sin(half_b));
  const double kappa = component.concentration, scale = kappa * std::sin(component.centre.a);
  const double sine = scale * std::sin(point.a), cosine = scale * std::cos(point.a);
  return {component.log_peak + prior.value - kappa * a_even - sine * b_even,
          prior.a - kappa * a_odd - cosine * b_even,
          prior.b - sine * b_odd,
          prior.aa - kappa * (1 - a_even) + sine * b_even,
          prior.ab - cosine * b_odd,
          prior.bb - sine * (1 - b_even)};
}

Spread SphereDomain::spread(Vector3 moments) const {
  const Attitude mean = from_sphere(moments);
  // A mean that faces the viewer has no tilt.
  const bool facing = square(moments.x) + square(moments.y) < square(shortest_mean_vector / 10);
  return {facing ? std::array{0.0, 0.0} : to_value({radians(mean.slant_deg), radians(mean.tilt_deg)}),
          degrees(std::sqrt(std::max(0.0, -std::log(norm(moments)))))};
}

std::array<double, 2> SphereDomain::interval(std::span<const Component> parts,
                                             std::span<const double> /*shares*/) const {
  // Each part's nodes carry its own mass, and are filed by the level of the whole posterior there.
  // A float's exponent and five leading bits serve as its logarithm.
  constexpr int levels = 1024;
  constexpr float faintest = 1e-6F;
  const auto level_of = [](float density) { return std::bit_cast<int>(density) >> 18; };
  Patch& patch = scratch_patch();
  std::vector<double> tops;
  for (const Component& part : parts) {
    patch.lay_out(part, bands_[part.band], 1);
    tops.push_back(patch.fill(part, bands_[part.band]));
    tops.back() += patch.top;
  }
  const double top = std::ranges::max(tops) + std::log(static_cast<double>(parts.size())) + 0.5;
  std::array<double, levels> masses{}, areas{};
  thread_local std::vector<float> own_memory, others_memory;
  std::vector<float>&own = own_memory, &others = others_memory;
  const auto same_kernel = [](const Component& a, const Component& b) {
    return a.centre.a == b.centre.a && a.centre.b == b.centre.b && a.concentration == b.concentration;
  };
  for (std::size_t index = 0; index < parts.size(); ++index) {
    // The two bands of one kernel share their nodes.
    const Component& part = parts[index];
    if (std::ranges::any_of(parts.first(index), std::bind_front(same_kernel, part))) continue;
    patch.lay_out(part, bands_[part.band], 2);
    const std::size_t pitch = patch.count + quadrature_padding;
    own.assign(patch.rings.size() * pitch, 0), others.assign(own.size(), 0);
    for (std::size_t other = 0; other < parts.size(); ++other) {
      const auto level = static_cast<float>(top - patch.fill(parts[other], bands_[parts[other].band]));
      const bool is_own = same_kernel(parts[other], part);
      for (std::size_t ring = 0; ring < patch.rings.size(); ++ring) {
        if (patch.rings[ring].top > level - depth)
          add_exp(patch.logs(ring), level, patch.count, &(is_own ? own : others)[ring * pitch]);
      }
    }
    for (std::size_t ring = 0; ring < patch.rings.size(); ++ring) {
      const double area = patch.rings[ring].weight * patch.tilt_step;
      for (std::size_t node = ring * pitch, end = node + patch.count; node < end; ++node) {
        if (own[node] < faintest) continue;
        const float density = own[node] + others[node];
        const int level = std::clamp(level_of(1) - level_of(density), 0, levels - 1);
        masses[level] += area * own[node], areas[level] += area * (own[node] / density);
      }
    }
  }
  double wanted = 0, area = 0;
  for (const double mass : masses) wanted += 0.95 * mass;
  for (int level = 0; level < levels && wanted > 0; ++level) {
    if (masses[level] > 0) area += areas[level] * std::min(1.0, wanted / masses[level]);
    wanted -= masses[level];
  }
  return {degrees(2 * std::asin(std::sqrt(area / (4 * pi))))};
}

std::vector<std::array<double, 2>> SphereDomain::grid(std::span<const Component> parts) const {
  // One even grid, so that it can be reshaped and drawn: fine enough for the narrowest part, within reason.
  const double narrowest = degrees(1 / std::sqrt(std::ranges::max(parts, {}, &Component::concentration).concentration));
  const int per_degree = static_cast<int>(std::clamp(std::ceil(1 / narrowest), 1.0, 8.0));
  const Axis slant = Axis::slant(90 * per_degree), tilt = Axis::tilt(360 * per_degree);
  std::vector<std::array<double, 2>> values;
  for (int bin = 0; bin < slant.count * tilt.count; ++bin)
    values.push_back({slant.centre(bin / tilt.count), tilt.centre(bin % tilt.count)});
  return values;
}

}  // namespace sceneprior
