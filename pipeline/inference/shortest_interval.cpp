#include "inference/shortest_interval.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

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
    for (const float value : pieces[0].values)
      knots.push_back({origin + static_cast<double>(knots.size()) * pieces[0].step, value});
    return;
  }
  const auto by_place = [](const Knot& a, const Knot& b) { return a.x < b.x; };
  for (const DensityPiece& piece : pieces) {
    const auto before = std::ssize(knots);
    // A knot just outside each end keeps a piece from leaking into a gap.
    for (int node = -1, last = static_cast<int>(piece.values.size()) - 1; node <= last + 1; ++node) {
      const double x = piece.first + std::clamp(1.0 * node, -1e-6, last + 1e-6) * piece.step;
      knots.push_back({periodic ? origin + wrap(x - origin, 2 * pi) : x});
    }
    std::sort(knots.begin() + before, knots.end(), by_place);
    std::inplace_merge(knots.begin(), knots.begin() + before, knots.end(), by_place);
  }
  for (const DensityPiece& piece : pieces) {
    const std::vector<float>& values = piece.values;
    const double scale = piece.share / piece.step /
                         (std::reduce(values.begin(), values.end(), 0.0) - (values.front() + values.back()) / 2);
    const auto last = static_cast<double>(values.size() - 1);
    for (Knot& knot : knots) {
      const double place =
          (periodic ? wrap(knot.x - piece.first + 1e-12, 2 * pi) - 1e-12 : knot.x - piece.first) / piece.step;
      if (place < -1e-7 || place > last + 1e-7) continue;
      const auto node = static_cast<std::size_t>(std::clamp(place, 0.0, last - 1));
      knot.density += scale * (values[node] + (place - static_cast<double>(node)) * (values[node + 1] - values[node]));
    }
  }
}

}  // namespace

std::array<double, 2> shortest_interval(std::span<const DensityPiece> pieces, bool periodic) {
  thread_local std::vector<Knot> memory;
  std::vector<Knot>& knots = memory;
  merge(pieces, periodic, knots);
  const std::size_t count = knots.size();
  for (std::size_t knot = 0; periodic && knot <= count; ++knot)
    knots.push_back({knots[knot].x + 2 * pi, knots[knot].density});
  for (std::size_t knot = 1; knot < knots.size(); ++knot) {
    const Knot& last = knots[knot - 1];
    knots[knot].below = last.below + (knots[knot].x - last.x) * (knots[knot].density + last.density) / 2;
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
  // The shortest interval touches an end, or has equal densities at both of its own.
  std::size_t upper = 0;
  double last_below = 0, last_excess = 0;
  for (std::size_t knot = 0; knot <= count && knot < knots.size(); ++knot) {
    std::size_t lower = knot > 0 ? knot - 1 : 0, from = upper;
    const Knot low = knots[knot].below <= latest ? knots[knot] : locate(latest, lower),
               high = locate(low.below + mass, upper);
    const double excess = low.density - high.density;
    offer(low, high);
    if (last_excess < 0 && excess > 0) {
      const double below = std::lerp(last_below, low.below, last_excess / (last_excess - excess));
      offer(locate(below, lower), locate(below + mass, from));
    }
    if (knots[knot].below > latest) break;
    last_below = low.below, last_excess = excess;
  }
  return best;
}

}  // namespace sceneprior
