#include <random>

#include "prior/smoother.hpp"
#include "sceneprior/core/angles.hpp"
#include "sceneprior/prior/summary.hpp"
#include "support/distance.hpp"
#include "support/files.hpp"

using namespace sceneprior;
using namespace sceneprior::testing;

namespace {

/// Images with a few edges each, drawn from 1 + strength * cos(4 angle).
Tally sample(int images, double strength, std::mt19937_64& random) {
  Tally tally{{.wavelengths_px = {5}, .orientation = Axis::orientation(180)}};
  std::discrete_distribution<int> law(180, -0.5, 179.5,
                                      [&](double angle) { return 1 + strength * std::cos(radians(4 * angle)); });
  for (int image = 0; image < images; ++image) {
    std::vector<std::int64_t> votes(180);
    for (int edge = 0; edge < 12; ++edge) votes[law(random)] += 1 + static_cast<int>(random() % 9);
    const std::uint64_t hash = random();
    tally.add(static_cast<int>(hash % group_count), sums_of_votes({votes}));
    tally.sources.push_back({.name = std::to_string(hash), .hash = hash});
  }
  return tally;
}

}  // namespace

TEST_CASE("smoothing on the sphere equals a plain sum over all pairs of bins", "[prior]") {
  const Layout layout{.kind = PriorKind::slant_tilt, .slant = Axis::slant(15), .tilt = Axis::tilt(24)};
  const Eigen::VectorXd probability =
      Eigen::VectorXd::LinSpaced(360, 0, 999).array().sin().pow(20).matrix().normalized().cwiseAbs2();
  const std::vector<double> areas = bin_solid_angles(layout.slant, layout.tilt);
  const auto place = [&](int bin) { return on_sphere({layout.slant.centre(bin / 24), layout.tilt.centre(bin % 24)}); };
  Eigen::VectorXd expected = Eigen::VectorXd::Constant(360, density_floor / (2 * pi)), kernel(360);
  for (int from = 0; from < 360; ++from) {
    double mass = 0;
    for (int to = 0; to < 360; ++to)
      mass += areas[to / 24] * (kernel[to] = std::exp((dot(place(from), place(to)) - 1) / square(radians(9))));
    expected += (1 - density_floor) * probability[from] / mass * kernel;
  }
  CHECK((Smoother(layout, 9).density(probability) - expected).cwiseAbs().maxCoeff() < 1e-10);
}

TEST_CASE("the density integrates to 1, and more data is smoothed less", "[prior]") {
  std::mt19937_64 random(1);
  const Prior few = make_prior(sample(10, 0.6, random)), many = make_prior(sample(3000, 0.6, random)),
              lone = make_prior(sample(1, 0.6, random));
  CHECK_THAT(total(few.density), WithinAbs(1, 1e-12));
  CHECK(many.weight[0] == 3000);
  CHECK(many.smoothing_deg < few.smoothing_deg);
  CHECK(lone.smoothing_choice == "default");
  CHECK(std::isnan(lone.density_low[0]));
  CHECK(std::ranges::min(lone.density) > 0);
}

TEST_CASE("intervals cover the truth, and the test errs about one time in twenty", "[prior]") {
  std::mt19937_64 random(2);
  const double truth = (1 + 0.4 * 2 / pi) / (1 - 0.4 * 2 / pi);
  int covered = 0, difference_covered = 0, alarms = 0;
  for (int round = 0; round < 100; ++round) {
    const Prior prior = make_prior(sample(20, 0.4, random), {5}), other = make_prior(sample(12, 0.4, random), {5});
    const Table summary = summarize(prior), comparison = compare(prior, other);
    const auto holds = [](const Table& table, const std::string& name, double value) {
      return table.require(name + "_low").numbers.back() <= value &&
             value <= table.require(name + "_high").numbers.back();
    };
    covered += holds(summary, "cardinal_ratio", truth);
    difference_covered += holds(comparison, "cardinal_ratio_difference", 0);
    alarms += comparison.require("p_value").numbers.back() <= 0.05;
  }
  CHECK(covered >= 88);
  CHECK(difference_covered >= 88);
  CHECK(alarms <= 11);
  const Prior flat = make_prior(sample(60, 0, random)), peaked = make_prior(sample(60, 0.8, random));
  CHECK(compare(flat, peaked).require("p_value").numbers.back() < 0.002);
  CHECK_THAT(compare(flat, flat).require("jensen_shannon_bits").numbers.back(), WithinAbs(0, 1e-12));
}

TEST_CASE("merging is exact in any order, and refuses what would be wrong", "[prior]") {
  std::mt19937_64 random(3);
  const Tally a = sample(30, 0.3, random), b = sample(5, 0.3, random), c = sample(70, 0.3, random);
  Tally forwards = a, backwards = c, other = b;
  merge_into(forwards, b), merge_into(forwards, c), merge_into(backwards, b), merge_into(backwards, a);
  CHECK(forwards.sums == backwards.sums);
  CHECK(make_prior(forwards).density == make_prior(backwards).density);
  for (Source& source : other.sources) source.name.insert(0, "/mounted/elsewhere/");
  CHECK_THROWS_WITH(merge_into(forwards, other), ContainsSubstring("count twice"));
  other.provenance.options["bandwidth"] = "2";
  CHECK_THROWS_WITH(merge_into(forwards, other), ContainsSubstring("--bandwidth"));
}
