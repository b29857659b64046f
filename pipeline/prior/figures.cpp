#include "prior/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "sceneprior/core/angles.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

/// The probability within `reach` of an angle. A bin on the edge counts by its part inside.
double share_near(std::span<const double> histogram, const Axis& axis, double angle_deg, double reach_deg) {
  double share = 0;
  const double low = (angle_deg - reach_deg - axis.low) / axis.step, high = low + 2 * reach_deg / axis.step;
  for (int bin = static_cast<int>(std::floor(low)); bin < high; ++bin) {
    const int own = !axis.periodic ? bin : bin < 0 ? bin + axis.count : bin;
    if (own >= 0 && own < axis.count) share += histogram[own] * (std::min(high, bin + 1.0) - std::max(low, 1.0 * bin));
  }
  return share;
}

double near(std::span<const double> histogram, double angle_deg, double reach_deg) {
  return share_near(histogram, Axis::orientation(static_cast<int>(histogram.size())), angle_deg, reach_deg);
}

double cardinal_over_oblique(std::span<const double> histogram, double reach_deg) {
  return (near(histogram, 0, reach_deg) + near(histogram, 90, reach_deg)) /
         (near(histogram, 45, reach_deg) + near(histogram, 135, reach_deg));
}

Figure measure(const char* name, const Replicates& replicates,
               const std::function<double(std::span<const double>)>& figure, bool ratio, double most = 1) {
  const auto without = [&](int group) {
    const Eigen::VectorXd probability = replicates.probability(group);
    return probability.any() ? figure({probability.data(), static_cast<std::size_t>(probability.size())}) : missing;
  };
  Figure result{name, without(-1), Eigen::ArrayXd(replicates.count()), ratio, most};
  for (int group = 0; group < replicates.count(); ++group) result.left_out[group] = without(group);
  return result;
}

}  // namespace

Range Figure::interval() const {
  if (left_out.size() < fewest_groups) return {missing, missing};
  const Eigen::ArrayXd values = ratio ? left_out.log().eval() : left_out;
  const double reach = t_quantile(static_cast<double>(left_out.size() - 1)) * jackknife_error(values.transpose())[0];
  return ratio ? Range{value / std::exp(reach), value * std::exp(reach)}
               : Range{std::max(value - reach, 0.0), std::min(value + reach, most)};
}

double cardinal_ratio(std::span<const double> histogram) { return cardinal_over_oblique(histogram, 22.5); }
double peak_to_trough_ratio(std::span<const double> histogram) { return cardinal_over_oblique(histogram, 5); }
double horizontal_to_vertical_ratio(std::span<const double> histogram) {
  return near(histogram, 0, 22.5) / near(histogram, 90, 22.5);
}

std::vector<Section> sections_of(const Layout& layout, Bands bands) {
  std::vector<Section> sections;
  if (layout.kind == PriorKind::slant_tilt) {
    for (const Window window : equal_windows(bands == Bands::all ? layout.rows() : 8)) {
      sections.push_back({{{"elevation_from", window.low_deg},
                           {"elevation_to", window.high_deg},
                           {"nadir_angle_from", window.low_deg + 90},
                           {"nadir_angle_to", window.high_deg + 90}},
                          window.shares(layout.elevation)});
    }
    return sections;
  }
  for (int scale = 0; scale < layout.rows() && layout.wavelengths_px[scale] > 0; ++scale) {
    const std::string name = layout.cycles_per_degree.empty()
                                 ? fmt::format("{:.4g} px", layout.wavelengths_px[scale])
                                 : fmt::format("{:.4g} cpd", layout.cycles_per_degree[scale]);
    sections.push_back({{{"scale", name}}, std::vector<double>(layout.rows())});
    sections.back().shares[scale] = 1;
  }
  sections.push_back({{{"scale", "pooled"}}, std::vector<double>(layout.rows(), 1)});
  return sections;
}

std::vector<Figure> figures_of(const Tally& tally, const Section& section) {
  const Layout& layout = tally.layout;
  const Replicates histograms(tally, section.shares);
  if (layout.kind == PriorKind::orientation) {
    return {measure("cardinal_ratio", histograms, cardinal_ratio, true),
            measure("peak_to_trough", histograms, peak_to_trough_ratio, true),
            measure("horizontal_to_vertical", histograms, horizontal_to_vertical_ratio, true)};
  }
  const auto mean_slant = [&](std::span<const double> histogram) {
    double mean = 0;
    for (std::size_t bin = 0; bin < histogram.size(); ++bin)
      mean += histogram[bin] * layout.slant.centre(static_cast<int>(bin) / layout.tilt.count);
    return mean;
  };
  const Replicates inclinations(tally, section.shares, Replicates::Part::inclination);
  const auto inclined = [&](const char* name, double angle_deg) {
    return measure(
        name, inclinations,
        [&](std::span<const double> histogram) { return share_near(histogram, layout.inclination, angle_deg, 10); },
        false);
  };
  return {measure("mean_slant", histograms, mean_slant, false, 90), inclined("floor", 0), inclined("wall", 90),
          inclined("ceiling", 180)};
}

}  // namespace sceneprior
