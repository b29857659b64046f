#include "inference/shortest_interval.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "sceneprior/core/angles.hpp"

namespace sceneprior {
namespace {

struct Knot {
  double x, density = 0, below = 0;
};

/// The sum of the pieces at all of their nodes, in order. A circle is cut where the first piece starts.
void merge(std::span<const DensityPiece> pieces, bool periodic, std::vector<Knot>& knots) {
  const double origin = pieces[0].first;
  knots.clear();
  if (pieces.size() == 1) {
    const DensityPiece& piece = pieces[0];
    knots.resize(piece.values.size());
    for (int node = 0; node < std::ssize(knots); ++node) knots[node] = {origin + node * piece.step, piece.values[node]};
    return;
  }
  const auto by_place = [](const Knot& a, const Knot& b) { return a.x < b.x; };
  const double turn = periodic ? 2 * pi : 0;
  const auto start_of = [&](const DensityPiece& piece) {
    return periodic ? origin + wrap(piece.first - origin, turn) : piece.first;
  };
  for (const DensityPiece& piece : pieces) {
    const auto before = std::ssize(knots);
    const double start = start_of(piece);
    // A knot just outside each end keeps a piece from leaking into a gap.
    for (int node = -1, last = static_cast<int>(piece.values.size()) - 1; node <= last + 1; ++node) {
      const double x = start + std::clamp(1.0 * node, -1e-6, last + 1e-6) * piece.step;
      knots.push_back({x >= origin + turn ? x - turn : x < origin ? x + turn : x});
    }
    // On a circle, a piece falls into a few rising runs.
    for (auto run = knots.begin() + before; run != knots.end();) {
      const auto end = std::is_sorted_until(run, knots.end(), by_place);
      std::inplace_merge(knots.begin(), run, end, by_place);
      run = end;
    }
    // Pieces often share their nodes.
    knots.erase(
        std::ranges::unique(knots, [&](const Knot& a, const Knot& b) { return b.x - a.x < 1e-9 * piece.step; }).begin(),
        knots.end());
  }
  for (const DensityPiece& piece : pieces) {
    const std::vector<float>& values = piece.values;
    const double per_step = 1 / piece.step, start = start_of(piece) - 1e-7 * piece.step,
                 scale = piece.share * per_step /
                         (std::reduce(values.begin(), values.end(), 0.0) - (values.front() + values.back()) / 2);
    const int last = static_cast<int>(values.size()) - 1;
    for (Knot& knot : knots) {
      const double place = (knot.x - start + (knot.x < start ? turn : 0)) * per_step;
      if (place < 0 || place > last + 2e-7) continue;
      const int node = std::min(static_cast<int>(place), last - 1);
      knot.density += scale * (values[node] + (place - node) * (values[node + 1] - values[node]));
    }
  }
}

}  // namespace

std::array<double, 2> shortest_interval(std::span<const DensityPiece> pieces, bool periodic) {
  thread_local std::vector<Knot> memory;
  std::vector<Knot>& knots = memory;
  merge(pieces, periodic, knots);
  const std::size_t count = knots.size();
  if (periodic) knots.resize(2 * count + 1);
  double below_last = 0;
  for (std::size_t knot = 1; knot < knots.size(); ++knot) {
    if (knot >= count) knots[knot] = {knots[knot - count].x + 2 * pi, knots[knot - count].density};
    const Knot& last = knots[knot - 1];
    knots[knot].below = below_last += (knots[knot].x - last.x) * (knots[knot].density + last.density) / 2;
  }
  const double mass = 0.95 * knots[periodic ? count : count - 1].below;

  // The place below which `below` lies, searching on from `knot`.
  const auto locate = [&](double below, std::size_t& knot) {
    while (knot + 2 < knots.size() && knots[knot + 1].below < below) ++knot;
    const Knot &a = knots[knot], &b = knots[knot + 1];
    const double rest = std::max(0.0, below - a.below), slope = (b.density - a.density) / std::max(b.x - a.x, 1e-300);
    const double density = std::sqrt(std::max(0.0, square(a.density) + 2 * slope * rest));
    return Knot{std::min(b.x, a.x + 2 * rest / std::max(a.density + density, 1e-300)), density, below};
  };
  const double latest = knots.back().below - mass;
  std::array<double, 2> best{0, std::numeric_limits<double>::infinity()};
  const auto offer = [&](const Knot& low, const Knot& high) {
    if (high.x - low.x < best[1] - best[0]) best = {low.x, high.x};
  };
  // Whole knots give a width that is enough. Most starts cannot beat it, and need no closer look.
  const std::size_t starts = std::min(count + 1, knots.size());
  const auto pass = [&](const auto& visit) {
    for (std::size_t knot = 0, upper = 0; knot < starts && (knot == 0 || knots[knot - 1].below <= latest); ++knot) {
      const double wanted = std::min(knots[knot].below, latest) + mass;
      while (upper + 2 < knots.size() && knots[upper + 1].below < wanted) ++upper;
      visit(knot, upper);
    }
  };
  double enough = std::numeric_limits<double>::infinity();
  pass([&](std::size_t knot, std::size_t upper) {
    if (knots[knot].below <= latest) enough = std::min(enough, knots[upper + 1].x - knots[knot].x);
  });

  // The shortest interval touches an end, or has equal densities at both of its own.
  const auto starting_at = [&](std::size_t knot, std::size_t upper) {
    std::size_t lower = knot > 0 ? knot - 1 : 0;
    const Knot low = knots[knot].below <= latest ? knots[knot] : locate(latest, lower);
    return std::pair(low, locate(low.below + mass, upper));
  };
  std::size_t last_upper = 0;
  pass([&](std::size_t knot, std::size_t upper) {
    std::size_t lower = knot > 0 ? knot - 1 : 0, from = std::exchange(last_upper, upper);
    if (knots[from].x - knots[knot].x > enough) return;
    const auto [low, high] = starting_at(knot, upper);
    offer(low, high);
    const double excess = low.density - high.density;
    if (excess <= 0) return;
    const auto [last_low, last_high] = starting_at(lower, from);
    if (const double last_excess = last_low.density - last_high.density; last_excess < 0) {
      const double below = std::lerp(last_low.below, low.below, last_excess / (last_excess - excess));
      offer(locate(below, lower), locate(below + mass, from));
    }
  });
  return best;
}

}  // namespace sceneprior
