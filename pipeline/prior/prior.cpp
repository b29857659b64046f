#include "sceneprior/prior/prior.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "prior/replicates.hpp"
#include "prior/smoother.hpp"
#include "sceneprior/core/angles.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/parallel.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

std::vector<double> to_vector(const Eigen::VectorXd& values) { return {values.begin(), values.end()}; }

/// The parts of a prior that have a density each: all scales together, or each band.
std::vector<std::vector<double>> density_parts(const Layout& layout) {
  if (layout.kind == PriorKind::orientation) return {{}};
  std::vector parts(layout.rows(), std::vector<double>(layout.rows()));
  for (int band = 0; band < layout.rows(); ++band) parts[band][band] = 1;
  return parts;
}

/// The width, from a ladder of half-octaves, under which the other groups best predict each fold of groups.
double best_width(const Tally& tally) {
  const Layout& layout = tally.layout;
  const bool circle = layout.kind == PriorKind::orientation;
  struct Fold {
    Eigen::VectorXd training, held_out;
  };
  std::vector<Fold> folds;
  for (const std::vector<double>& part : density_parts(layout)) {
    const Replicates replicates(tally, part);
    const Eigen::MatrixXd& masses = replicates.masses();
    const int count = std::min(replicates.count(), circle ? group_count : 8);
    const Eigen::VectorXd total = masses.rowwise().sum();
    for (int fold = 0; fold < count && count > 1; ++fold) {
      const Eigen::VectorXd held_out =
          masses(Eigen::placeholders::all, Eigen::seq(fold, Eigen::placeholders::last, count)).rowwise().sum();
      folds.push_back(
          {circle ? replicates.probability(fold) : Eigen::VectorXd((total - held_out) / (total - held_out).sum()),
           held_out});
    }
  }
  const auto score = [&](double width_deg) {
    const Smoother smoother(layout, width_deg);
    std::vector<double> scores(folds.size());
    parallel_for(folds.size(), [&](std::size_t fold) {
      scores[fold] = folds[fold].held_out.dot(smoother.density(folds[fold].training).array().log().matrix());
    });
    return std::accumulate(scores.begin(), scores.end(), 0.0);
  };

  const double narrowest = circle ? layout.orientation.step / 2 : 0.7 * layout.slant.step, widest = circle ? 48 : 25;
  double best = default_smoothing_deg, best_score = score(best);
  for (const double factor : {1 / std::numbers::sqrt2, std::numbers::sqrt2}) {
    // The circle is cheap enough to search whole; on the sphere the walk stops at the first step down.
    double width = default_smoothing_deg * factor;
    while (factor < 1 ? width >= narrowest : width <= widest) {
      const double value = score(width);
      if (value <= best_score && !circle) break;
      if (value > best_score) best = width, best_score = value;
      width *= factor;
    }
  }
  return best;
}

Band density_with_band(const Replicates& replicates, const Smoother& smoother) {
  const Eigen::Index size = replicates.masses().rows();
  Band band{std::vector<double>(size), std::vector(size, missing), std::vector(size, missing)};
  if (replicates.count() == 0) return band;
  const Eigen::ArrayXd density = smoother.density(replicates.probability());
  band.density = to_vector(density);
  if (replicates.count() < fewest_groups) return band;
  Eigen::ArrayXXd logs(size, replicates.count());
  for (int group = 0; group < replicates.count(); ++group)
    logs.col(group) = smoother.density(replicates.probability(group)).array().log();
  const Eigen::ArrayXd factor = (t_quantile(replicates.count() - 1) * jackknife_error(logs)).exp();
  band.low = to_vector(density / factor);
  band.high = to_vector(density * factor);
  return band;
}

/// Scales each row to sum to 1, and returns what they summed to, in views or steradians.
std::vector<double> normalise_rows(std::vector<double>& values, int rows) {
  std::vector<double> weights(rows);
  Eigen::Map<Eigen::MatrixXd> matrix(values.data(), std::ssize(values) / rows, rows);
  for (int row = 0; row < rows; ++row) {
    const double sum = matrix.col(row).sum();
    if (sum > 0) matrix.col(row) /= sum;
    weights[row] = sum / units_per_weight;
  }
  return weights;
}

}  // namespace

OptionTable SmoothingOptions::table() {
  return OptionTable().number("smoothing", "DEG", width_deg, {0, 90},
                              "The SD of the density's kernel (default: the best on held-out groups)");
}

Prior make_prior(Tally tally, const SmoothingOptions& options) {
  validated(options);
  Prior prior{std::move(tally)};
  const Layout& layout = prior.layout;
  std::ranges::sort(prior.sources, {},
                    [](const Source& source) { return std::tie(source.name, source.scan, source.hash); });

  std::vector<double> total(layout.size());
  for (const std::vector<std::int64_t>& sums : prior.sums)
    std::ranges::transform(sums, total, total.begin(), std::plus<double>());
  const auto at = [&](std::size_t index) { return total.begin() + static_cast<std::ptrdiff_t>(index); };
  prior.probability.assign(at(0), at(layout.inclination_start()));
  prior.weight = normalise_rows(prior.probability, layout.rows());
  if (std::ranges::max(prior.weight) == 0) throw Error("no input gave anything to measure, so there is no prior");
  if (layout.kind == PriorKind::slant_tilt) {
    prior.inclination_probability.assign(at(layout.inclination_start()), at(layout.rejected_start()));
    normalise_rows(prior.inclination_probability, layout.rows());
    prior.rejected_solid_angle.assign(at(layout.rejected_start()), total.end());
    for (double& rejected : prior.rejected_solid_angle) rejected /= units_per_weight;
  } else {
    for (double& views : prior.weight) views = std::round(views);
  }

  const bool choose = !options.width_deg && prior.groups_used() >= fewest_groups;
  prior.smoothing_deg = choose ? best_width(prior) : options.width_deg.value_or(default_smoothing_deg);
  prior.smoothing_choice = choose ? "held-out" : options.width_deg ? "given" : "default";
  const Smoother smoother(layout, prior.smoothing_deg);
  const std::vector<std::vector<double>> parts = density_parts(layout);
  for (std::vector<double>* array : {&prior.density, &prior.density_low, &prior.density_high})
    array->resize(parts.size() * layout.row_size());
  parallel_for(parts.size(), [&](std::size_t part) {
    const Band band = density_with_band(Replicates(prior, parts[part]), smoother);
    std::ranges::copy(band.density, &prior.density[part * layout.row_size()]);
    std::ranges::copy(band.low, &prior.density_low[part * layout.row_size()]);
    std::ranges::copy(band.high, &prior.density_high[part * layout.row_size()]);
  });
  return prior;
}

Band pooled_density(const Prior& prior, const std::vector<double>& row_shares) {
  return density_with_band(Replicates(prior, row_shares), Smoother(prior.layout, prior.smoothing_deg));
}

std::vector<double> pooled_probability(const Prior& prior, const std::vector<double>& row_shares) {
  return to_vector(Replicates(prior, row_shares).probability());
}

std::vector<double> Window::shares(const Axis& elevation) const {
  std::vector<double> inside(elevation.count);
  const auto height = [](double low, double high) { return std::sin(radians(high)) - std::sin(radians(low)); };
  for (int band = 0; band < elevation.count; ++band) {
    const double low = std::max(low_deg, elevation.edge(band)), high = std::min(high_deg, elevation.edge(band + 1));
    if (high - low > 1e-9) inside[band] = height(low, high) / height(elevation.edge(band), elevation.edge(band + 1));
  }
  return inside;
}

std::vector<Window> equal_windows(int count) {
  std::vector<Window> windows(count);
  const Axis axis = Axis::elevation(count);
  for (int band = 0; band < count; ++band) windows[band] = {axis.edge(band), axis.edge(band + 1)};
  return windows;
}

std::vector<double> bin_solid_angles(const Axis& slant, const Axis& tilt) {
  std::vector<double> areas(slant.count);
  const auto height = [&](int edge) { return std::cos(radians(std::clamp(slant.edge(edge), 0.0, 90.0))); };
  for (int bin = 0; bin < slant.count; ++bin) areas[bin] = (height(bin) - height(bin + 1)) * radians(tilt.step);
  return areas;
}

}  // namespace sceneprior
