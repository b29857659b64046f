#include <algorithm>
#include <numeric>
#include <random>

#include "prior/figures.hpp"
#include "prior/smoother.hpp"
#include "sceneprior/core/angles.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/parallel.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

/// The interval joins each side's own, and so keeps their skew (the MOVER of Zou & Donner 2008).
void add_difference(Row& row, const Figure& first, const Figure& second) {
  const double difference = first.value - second.value;
  const Range a = first.interval(), b = second.interval();
  const double below = std::sqrt(square(first.value - a.low) + square(b.high - second.value));
  const double above = std::sqrt(square(a.high - first.value) + square(second.value - b.low));
  const std::string name = first.name + "_difference";
  row.insert(row.end(), {{first.name + "_first", first.value},
                         {first.name + "_second", second.value},
                         {name, difference},
                         {name + "_low", difference - below},
                         {name + "_high", difference + above}});
}

double jensen_shannon_bits(const Eigen::ArrayXd& p, const Eigen::ArrayXd& q) {
  const Eigen::ArrayXd middle = (p + q) / 2;
  return std::max(0.0, (p * (p / middle).log() + q * (q / middle).log()).sum() / (2 * std::numbers::ln2));
}

/// How often a random split of the groups differs as much as the true one. The statistic is the chi-square distance,
/// which is the divergence to second order and needs only the groups' inner products.
double permutation_p(const Eigen::MatrixXd& probabilities, const Eigen::VectorXd& weights, int first_count) {
  constexpr int permutations = 1999;
  const Eigen::VectorXd mean = probabilities * weights / weights.sum();
  const Eigen::MatrixXd scaled = mean.cwiseSqrt().cwiseInverse().asDiagonal() * (probabilities.colwise() - mean);
  const Eigen::MatrixXd products = scaled.transpose() * scaled;
  std::vector<int> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  const auto distance = [&] {
    Eigen::VectorXd first = Eigen::VectorXd::Zero(weights.size());
    for (int index = 0; index < first_count; ++index) first[order[index]] = weights[order[index]];
    const Eigen::VectorXd contrast = first / first.sum() - (weights - first) / (weights - first).sum();
    return contrast.dot(products * contrast);
  };
  const double observed = distance();
  std::mt19937_64 random(1);
  int as_large = 1;
  for (int round = 0; round < permutations; ++round) {
    std::ranges::shuffle(order, random);
    as_large += distance() >= observed * (1 - 1e-9) - 1e-15 ? 1 : 0;
  }
  return as_large / (permutations + 1.0);
}

}  // namespace

Table compare(const Prior& first, const Prior& second, Bands bands) {
  const Layout &layout = first.layout, &other = second.layout;
  if (layout.kind != other.kind) throw Error("an orientation prior cannot be compared with a slant/tilt prior");
  if (layout.orientation != other.orientation || layout.slant != other.slant || layout.tilt != other.tilt) {
    throw Error("the priors have different bins; measure them with the same numbers of bins");
  }
  // One width for both, or the difference in smoothing would count as a difference in scenes. The wider
  // could wipe out the very peaks in which they differ.
  const Smoother smoother(layout, std::min(first.smoothing_deg, second.smoothing_deg));
  Eigen::ArrayXd areas = Eigen::ArrayXd::Ones(static_cast<Eigen::Index>(layout.row_size()));
  if (layout.kind == PriorKind::slant_tilt) {
    const std::vector<double> rings = bin_solid_angles(layout.slant, layout.tilt);
    for (Eigen::Index bin = 0; bin < areas.size(); ++bin) areas[bin] = rings[bin / layout.tilt.count];
  }
  const auto smoothed = [&](const Eigen::VectorXd& mass) -> Eigen::ArrayXd {
    const Eigen::ArrayXd probability = smoother.density(mass / mass.sum()).array() * areas;
    return probability / probability.sum();
  };

  const std::vector<Section> ours = sections_of(layout, bands), theirs = sections_of(other, bands);
  std::vector<Row> rows(ours.size());
  parallel_for(ours.size(), [&](std::size_t index) {
    const auto match = std::ranges::find(theirs, ours[index].label, &Section::label);
    if (match == theirs.end()) return;
    const Replicates a(first, ours[index].shares), b(second, match->shares);
    if (a.count() == 0 || b.count() == 0) return;
    Row& row = rows[index] = ours[index].label;
    const std::vector<Figure> own = figures_of(first, ours[index]), others = figures_of(second, *match);
    for (std::size_t figure = 0; figure < own.size(); ++figure) add_difference(row, own[figure], others[figure]);

    Eigen::MatrixXd groups(areas.size(), a.count() + b.count());
    groups << a.masses(), b.masses();
    const Eigen::VectorXd weights = groups.colwise().sum();
    for (auto group : groups.colwise()) group = smoothed(group);
    row.emplace_back("jensen_shannon_bits", jensen_shannon_bits(smoothed(a.probability()), smoothed(b.probability())));
    row.emplace_back("p_value",
                     std::min(a.count(), b.count()) > 1 ? permutation_p(groups, weights, a.count()) : missing);
  });
  std::erase_if(rows, [](const Row& row) { return row.empty(); });
  if (rows.empty()) throw Error("the priors have no elevation band in common, so there is nothing to compare");
  return Table::of(rows);
}

}  // namespace sceneprior
