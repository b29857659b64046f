#include "attitude/cell_grid.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "sceneprior/core/parallel.hpp"

namespace sceneprior {
namespace {

/// The arc that leaves out the widest empty one, in sectors.
std::pair<int, int> used_arc(const std::vector<bool>& used) {
  int widest = 0, after_widest = 0;
  for (int index = 0, empty = 0; index < 2 * Sightings::sectors; ++index) {
    empty = used[index % Sightings::sectors] ? 0 : empty + 1;
    if (empty > widest) widest = empty, after_widest = index + 1;
  }
  if (widest < Sightings::sectors / 8) return {0, Sightings::sectors};
  return {(after_widest - 1) % Sightings::sectors, Sightings::sectors - widest + 2};
}

struct RowPlan {
  GridShape shape;
  int first_strip, strips_per_row;
};

RowPlan plan_grid(const Sightings& sightings, Spacing spacing, std::optional<double> cell_rad) {
  const std::vector<std::uint32_t>& starts = sightings.starts;
  const int first_strip = static_cast<int>(std::ranges::upper_bound(starts, 0U) - starts.begin()) - 1;
  const int strips = static_cast<int>(std::ranges::lower_bound(starts, starts.back()) - starts.begin()) - first_strip;
  const auto [first_sector, sectors] = used_arc(sightings.sector_used);
  const double sector_rad = 2 * pi / Sightings::sectors, arc = sectors * sector_rad;

  // A cell spans a step each way and is at most three times as long as wide. Dense scans get larger cells: their
  // noise calls for patches of many points anyway, and this bounds memory.
  const double distinct = static_cast<double>(sightings.all.size()) / spacing.copies;
  const double area = std::max(TUNE("PPC", 2) * spacing.azimuth_rad * spacing.elevation_rad,
                               arc * strips * Sightings::strip_rad / std::max(TUNE("CELLS", 300e3), distinct / 12));
  double height = std::max({spacing.elevation_rad, spacing.azimuth_rad / 3, std::min(std::sqrt(area), area / spacing.azimuth_rad)});
  const int strips_per_row = std::max(1, static_cast<int>(std::lround(cell_rad.value_or(height * 1.02) / Sightings::strip_rad)));
  height = strips_per_row * Sightings::strip_rad;
  const double width = cell_rad.value_or(std::max({spacing.azimuth_rad, height / 3, area / height}));

  const int columns = std::max(1, static_cast<int>(arc / width));
  return {{.columns = columns,
           .rows = (strips + strips_per_row - 1) / strips_per_row,
           .first_azimuth_rad = first_sector * sector_rad - pi,
           .first_elevation_rad = first_strip * Sightings::strip_rad - pi / 2,
           .column_rad = arc / columns,
           .row_rad = height,
           .closed = sectors == Sightings::sectors},
          first_strip,
          strips_per_row};
}

std::span<Sighting> without_repeats(std::span<Sighting> row) {
  const int bits = std::bit_width(row.size()) + 1;
  std::vector<std::uint32_t> slots(std::size_t{1} << bits);
  std::uint32_t kept = 0;
  for (const Sighting point : row) {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(point);
    std::size_t slot = ((halves[0] ^ halves[1] * 0xC2B2AE3D27D4EB4FU) * 0x9E3779B97F4A7C15U) >> (64 - bits);
    while (slots[slot] != 0 && row[slots[slot] - 1] != point) slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] != 0) continue;
    row[kept] = point;
    slots[slot] = ++kept;
  }
  return row.first(kept);
}

void add_row(const RowPoints& points, int row, CellGrid& grid, std::vector<std::array<double, moment_count>>& sums) {
  constexpr float most = std::numeric_limits<float>::max();
  Cell* cells = &grid.cells[grid.shape.at(row)];
  std::fill_n(cells, grid.shape.columns, Cell{{most, most, most, most}, 0, 0});
  sums.assign(grid.shape.columns, {});
  const float* nearness = points.nearness.data();
  for (int index = 0; index < points.count; ++index) {
    const double x = points.x[index], y = points.y[index], z = points.z[index], w = nearness[index];
    const std::array<double, moment_count> products{x * x, x * y, x * z, y * y, y * z, z * z, x * w, y * w, z * w, w * w};
    std::array<double, moment_count>& sum = sums[points.column[index]];
#pragma GCC unroll 10
    for (int moment = 0; moment < moment_count; ++moment) sum[moment] += products[moment];

    Cell& cell = cells[points.column[index]];
    const std::array<float, 4> sides{points.azimuth[index], -points.azimuth[index], points.z[index], -points.z[index]};
    for (int side = 0; side < 4; ++side) cell.least[side] = std::min(cell.least[side], sides[side]);
    const std::uint32_t rival = cell.count++ == 0 ? index : cell.nearest;
    cell.nearest = nearness[index] > nearness[rival] ? index : rival;
  }
  for (int moment = 0; moment < moment_count; ++moment) {
    double* out = grid.moments.row(row, moment);
    for (int column = 0; column < grid.shape.columns; ++column) out[column] = sums[column][moment];
    grid.shape.fill_halo(out, 0.0);
  }
}

}  // namespace

CellGrid make_cell_grid(Sightings sightings, Spacing spacing, std::optional<double> cell_rad) {
  const RowPlan plan = plan_grid(sightings, spacing, cell_rad);
  CellGrid grid{plan.shape, spacing, std::move(sightings.all), std::vector<std::span<Sighting>>(plan.shape.rows),
                Buffer<Cell>(plan.shape.size()), MomentGrid(plan.shape)};
  parallel_blocks(grid.shape.rows, rows_per_task(grid.shape), [&](std::size_t begin, std::size_t end) {
    RowPoints points;
    std::vector<std::array<double, moment_count>> sums;
    for (int row = static_cast<int>(begin); row < end; ++row) {
      const auto start = [&](int index) {
        return grid.storage.data() + sightings.starts[std::min(plan.first_strip + index * plan.strips_per_row, Sightings::strips)];
      };
      grid.returns[row] = {start(row), start(row + 1)};
      if (spacing.copies > 1) grid.returns[row] = without_repeats(grid.returns[row]);
      grid.unpack(row, points);
      add_row(points, row, grid, sums);
    }
  });
  return grid;
}

}  // namespace sceneprior
