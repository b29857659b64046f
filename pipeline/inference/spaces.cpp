#include "inference/spaces.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "inference/sphere_domain.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

using Form = Distribution::Form;
using LogDensity = std::function<double(double)>;

/// About three square degrees. A band with less holds a few stray returns, which are no distribution.
constexpr double least_band_sr = 1e-3;

/// The density of one band; past the last, that of all of them pooled by solid angle.
LogSurface surface_of(const Distribution& prior, int band) {
  if (prior.form != Form::attitudes) {
    const Axis slant = Axis::slant(prior.form == Form::isotropic ? 360 : 4), tilt = Axis::tilt(4);
    std::vector<double> density(static_cast<std::size_t>(slant.count) * tilt.count, 1);
    for (int bin = 0; bin < density.size() && prior.form == Form::isotropic; ++bin)
      density[bin] = std::cos(radians(slant.centre(bin / tilt.count)));
    return {slant, tilt, density};
  }
  const std::size_t size = static_cast<std::size_t>(prior.slant.count) * prior.tilt.count;
  const std::vector<double> areas = bin_solid_angles(prior.slant, prior.tilt);
  std::vector<double> pooled(size);
  for (std::size_t own = 0; own < prior.bands.size(); ++own) {
    if (prior.band_weights[own] == 0 || (own != band && band < prior.bands.size())) continue;
    const double* density = &prior.density[own * size];
    double total = 0;
    for (std::size_t bin = 0; bin < size; ++bin) total += density[bin] * areas[bin / prior.tilt.count];
    for (std::size_t bin = 0; bin < size && total > 0; ++bin)
      pooled[bin] += prior.band_weights[own] * density[bin] / total;
  }
  return {prior.slant, prior.tilt, pooled};
}

LogSurface product(const LogSurface& first, const LogSurface& second) {
  const Axis slant = Axis::slant(180), tilt = Axis::tilt(360);
  std::vector<double> density(static_cast<std::size_t>(slant.count) * tilt.count);
  for (int bin = 0; bin < density.size(); ++bin) {
    const double a = radians(slant.centre(bin / tilt.count)), b = radians(tilt.centre(bin % tilt.count));
    density[bin] = std::exp(first.at(a, b).value + second.at(a, b).value);
  }
  return {slant, tilt, density};
}

/// Slant along one great circle, or the marginal of slant or of tilt.
LogDensity section_of(const LogSurface& whole, Space space, std::optional<double> tilt_deg) {
  const auto surface = std::make_shared<LogSurface>(whole);
  if (tilt_deg) {
    return [surface, axis = radians(*tilt_deg)](double slant) {
      return surface->at(radians(std::abs(slant)), axis + (slant < 0 ? pi : 0)).value;
    };
  }
  const Axis slants = Axis::slant(90), tilts = Axis::tilt(144);
  std::vector<double> by_slant(slants.count), by_tilt(tilts.count);
  for (int bin = 0; bin < slants.count * tilts.count; ++bin) {
    const double slant = radians(slants.centre(bin / tilts.count)),
                 density = std::exp(surface->at(slant, radians(tilts.centre(bin % tilts.count))).value);
    by_slant[bin / tilts.count] += density;
    by_tilt[bin % tilts.count] += density * std::sin(slant);
  }
  if (space == Space::tilt)
    return [curve = LogCurve(tilts.centre(0), tilts.step, floored_logs(by_tilt), true)](double tilt) {
      return curve.at(tilt).value;
    };
  by_slant.insert(by_slant.begin(), by_slant.front());
  by_slant.push_back(square(by_slant.back()) / by_slant[slants.count - 1]);
  return [curve = LogCurve(slants.centre(-1), slants.step, floored_logs(by_slant), false)](double slant) {
    return curve.at(slant).value + std::log(std::max(std::sin(radians(slant)), 1e-4));
  };
}

/// A table's log density, and its finest step. Evenly spaced values are joined smoothly, and others by straight lines.
std::pair<LogDensity, double> interpolate(const Distribution& table, double period) {
  std::vector<double> values = table.values, density = table.density;
  if (period > 0) values.push_back(values.front() + period);
  std::vector<double> steps(values.size());
  std::adjacent_difference(values.begin(), values.end(), steps.begin());
  const auto [finest, coarsest] = std::ranges::minmax(std::span(steps).subspan(1));
  if (coarsest < 1.02 * finest) {
    const double step = (values.back() - values.front()) / static_cast<double>(values.size() - 1);
    return {[curve = LogCurve(values.front(), step, floored_logs(density), period > 0)](double x) {
              return curve.at(x).value;
            },
            step};
  }
  if (period > 0) density.push_back(density.front());
  return {[values, density, period, floor = 1e-30 * std::ranges::max(density)](double x) {
            x = period > 0 ? values.front() + wrap(x - values.front(), period)
                           : std::clamp(x, values.front(), values.back());
            const auto above = std::clamp<std::ptrdiff_t>(std::ranges::upper_bound(values, x) - values.begin(), 1,
                                                          std::ssize(values) - 1);
            return std::log(std::max(floor, std::lerp(density[above - 1], density[above],
                                                      (x - values[above - 1]) / (values[above] - values[above - 1]))));
          },
          finest / 2};
}

bool suits(const Distribution& prior, Space space) {
  const bool turns = space == Space::direction || space == Space::tilt,
             straight = space == Space::line || space == Space::slant;
  switch (prior.form) {
    case Form::uniform: return true;
    case Form::gaussian: return straight;
    case Form::von_mises: return turns || space == Space::orientation;
    case Form::isotropic:
    case Form::attitudes: return space == Space::slant || space == Space::tilt || space == Space::slant_tilt;
    default:
      return prior.space == space ||
             (turns && suits({.form = Form::von_mises}, *prior.space) && prior.space != Space::orientation) ||
             (straight && suits({.form = Form::gaussian}, *prior.space));
  }
}

CurvePrior curve_of(const Distribution& prior, Space space, std::optional<double> tilt_deg) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  CurvePrior curve = space == Space::line          ? CurvePrior{-endless, endless, false, endless}
                     : space == Space::orientation ? CurvePrior{0, 180, true, 1}
                     : space == Space::direction   ? CurvePrior{0, 360, true, 2}
                     : space == Space::tilt        ? CurvePrior{-180, 180, true, 2}
                                                   : CurvePrior{tilt_deg ? -90.0 : 0.0, 90, false, 0.5};
  LogDensity log_density = [](double) { return 0.0; };
  if (prior.form == Form::gaussian || prior.form == Form::von_mises) curve.mean = prior.mean, curve.sd = prior.sd;
  if (prior.form == Form::cardinal) {
    log_density = [](double angle) { return std::log(2 - std::abs(std::sin(radians(2 * angle)))); };
    curve.resolution = 0.25;
  }
  if (prior.form == Form::curve) {
    double step = 0;
    std::tie(log_density, step) = interpolate(prior, curve.periodic ? curve.high - curve.low : 0);
    curve.resolution = std::min(curve.resolution, step / 2);
    if (!curve.periodic) curve.low = prior.values.front(), curve.high = prior.values.back();
  }
  curve.log_density = [log_density](int) { return log_density; };
  if (prior.form == Form::attitudes || prior.form == Form::isotropic) {
    curve.bands = static_cast<int>(prior.bands.size()) + 1;
    curve.log_density = [prior, space, tilt_deg](int band) {
      return section_of(surface_of(prior, band), space, tilt_deg);
    };
  }
  return curve;
}

CurvePrior product(CurvePrior prior, const CurvePrior& likelihood) {
  prior.low = std::max(prior.low, likelihood.low), prior.high = std::min(prior.high, likelihood.high);
  if (!(prior.low < prior.high)) throw Error("the likelihood and the prior have no values in common");
  prior.resolution = std::min(prior.resolution, likelihood.resolution);
  prior.log_density = [first = prior.log_density, second = likelihood.log_density(0)](int band) -> LogDensity {
    return [own = first(band), second](double x) { return own(x) + second(x); };
  };
  return prior;
}

}  // namespace

std::string name_of(Space space) { return OptionTable::choice_name(space_names, static_cast<int>(space)); }

OptionTable SpaceOptions::table() {
  return OptionTable()
      .add({"space", space_names, "What is estimated (default: the prior's space)",
            [this](std::string_view text) {
              space = static_cast<Space>(OptionTable::choice_index(space_names, column_key(text)));
            },
            [this] { return space ? name_of(*space) : ""; }})
      .number("tilt", "DEG", tilt_deg, {-360, 360}, "With --space slant: signed slant along this tilt axis");
}

Numbers read_values(const Table& table, const Column& column, Space space) {
  Numbers values = table.numbers(column);
  const double most = space == Space::line ? 1e100 : space == Space::slant ? 180 : largest_angle_deg;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::abs(values[row]) > most) {
      table.reject(column, row,
                   fmt::format("is absurd; give {} from {:g} to {:g}, or leave the cell empty",
                               space == Space::line ? "a number" : "degrees", -most, most));
    }
  }
  return values;
}

PriorInSpace::PriorInSpace(const Distribution& prior, const SpaceOptions& options, Space otherwise,
                           const std::optional<Distribution>& likelihood)
    : name_(prior.name),
      space_(options.space.value_or(
          prior.space.value_or(likelihood && likelihood->space ? *likelihood->space : otherwise))) {
  if (options.tilt_deg && space_ != Space::slant) throw UsageError("--tilt is for --space slant");
  if (prior.form == Form::von_mises && !suits(prior, space_))
    throw UsageError("a von Mises prior needs --space orientation, direction or tilt");
  for (const Distribution* given : {&prior, likelihood ? &*likelihood : &prior}) {
    if (!suits(*given, space_)) {
      throw UsageError(fmt::format("{} is over {}, and cannot serve --space {}", given->name,
                                   name_of(given->space.value_or(Space::direction)), name_of(space_)));
    }
  }
  bands_ = prior.bands;
  for (const double weight : prior.band_weights)
    measured_.push_back(weight > std::min(least_band_sr, 0.01 * std::ranges::max(prior.band_weights)));
  if (space_ != Space::slant_tilt) {
    curve_ = curve_of(prior, space_, options.tilt_deg);
    if (likelihood) curve_ = product(curve_, curve_of(*likelihood, space_, options.tilt_deg));
    domain_ = std::make_unique<CurveDomain>(curve_);
    return;
  }
  domain_ = std::make_unique<SphereDomain>(bands_.size() + 1, [prior, likelihood](int band) {
    return likelihood ? product(surface_of(prior, band), surface_of(*likelihood, 0)) : surface_of(prior, band);
  });
}

std::optional<BandBlend> PriorInSpace::at_elevation(double elevation_deg) const {
  if (bands_.empty()) return pooled();
  const auto filled = [&](int band) { return band >= 0 && band < std::ssize(bands_) && measured_[band]; };
  int own =
      static_cast<int>(std::ranges::upper_bound(bands_, elevation_deg, {}, &Window::low_deg) - bands_.begin()) - 1;
  // The upper edge of the highest band that was measured still belongs to it.
  if (!filled(own) && filled(own - 1)) --own;
  if (!filled(own) || elevation_deg > bands_[own].high_deg) return std::nullopt;
  const auto centre = [&](int band) { return std::midpoint(bands_[band].low_deg, bands_[band].high_deg); };
  const int other = elevation_deg < centre(own) ? own - 1 : own + 1;
  if (!filled(other) || bands_[std::max(own, other)].low_deg - bands_[std::min(own, other)].high_deg > 1e-3)
    return BandBlend{own};
  return BandBlend{own, other, (elevation_deg - centre(own)) / (centre(other) - centre(own))};
}

std::string PriorInSpace::unmeasured() const {
  std::vector<std::string> spans;
  for (std::size_t band = 0, first = 0; band < bands_.size(); ++band) {
    const bool goes_on =
        band + 1 < bands_.size() && measured_[band + 1] && bands_[band + 1].low_deg - bands_[band].high_deg < 1e-3;
    if (measured_[band] && !goes_on)
      spans.push_back(fmt::format("{:g} to {:g}", bands_[first].low_deg, bands_[band].high_deg));
    if (!measured_[band] || !goes_on) first = band + 1;
  }
  return fmt::format("an elevation at which {} measured nothing, or next to nothing; it covers {}", name_,
                     fmt::join(spans, " and "));
}

RowBands PriorInSpace::bands_of(const Table& table) const {
  const Column* elevation = bands_.empty() ? nullptr : table.find("elevation");
  const Column* column = elevation != nullptr || bands_.empty() ? elevation : table.find("nadir_angle");
  if (column == nullptr) return {pooled()};
  std::vector<BandBlend> blends(table.rows(), pooled());
  const Numbers angles = table.numbers(*column);
  for (std::size_t row = 0; row < angles.size(); ++row) {
    if (std::isnan(angles[row])) continue;
    const double elevation_deg = angles[row] - (elevation != nullptr ? 0 : 90);
    if (std::abs(elevation_deg) > 90)
      table.reject(*column, row, elevation != nullptr ? "must be from -90 to 90" : "must be from 0 to 180");
    const std::optional<BandBlend> blend = at_elevation(elevation_deg);
    if (!blend)
      table.reject(*column, row,
                   "is " + unmeasured() + "; use another prior, or leave the cell empty to pool all bands");
    blends[row] = *blend;
  }
  return {pooled(), std::move(blends)};
}

}  // namespace sceneprior
