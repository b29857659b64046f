#include <algorithm>
#include <limits>
#include <memory>

#include "attitude/block_fit.hpp"
#include "attitude/planes.hpp"
#include "sceneprior/core/parallel.hpp"

namespace sceneprior {
namespace {

constexpr float never = std::numeric_limits<float>::infinity();
constexpr double largest_cell_rad = radians(9);
/// A block whose normal is expected to be this good is not traded for a larger one.
const float good_enough = square(radians(TUNE("TARGET", 0.5)));

struct Level {
  GridShape shape;
  std::size_t first = 0;               ///< where its cells start in the arrays that all levels share
  int column_shift = 0, row_shift = 0;  ///< from a cell of the level below to its parent here
};

/// Each level doubles the cells: both ways when they are about square, else only the narrow way.
std::vector<Level> plan_levels(const GridShape& finest, bool adaptive) {
  std::vector<Level> levels{{finest}};
  while (adaptive) {
    const GridShape& fine = levels.back().shape;
    Level level{fine, levels.back().first + fine.size(), fine.column_rad < 1.5 * fine.row_rad, fine.row_rad < 1.5 * fine.column_rad};
    level.shape.columns = (fine.columns + level.column_shift) >> level.column_shift;
    level.shape.rows = (fine.rows + level.row_shift) >> level.row_shift;
    level.shape.column_rad *= 1 << level.column_shift;
    level.shape.row_rad *= 1 << level.row_shift;
    if (std::max(level.shape.column_rad, level.shape.row_rad) > largest_cell_rad) break;
    levels.push_back(level);
  }
  return levels;
}

MomentGrid coarser(const MomentGrid& fine, const Level& level) {
  MomentGrid grid(level.shape);
  parallel_blocks(level.shape.rows, rows_per_task(level.shape), [&](std::size_t begin, std::size_t end) {
    const int pairs = level.column_shift == 1 ? fine.shape.columns / 2 : 0;
    for (int row = static_cast<int>(begin); row < end; ++row) {
      for (int moment = 0; moment < moment_count; ++moment) {
        double* sums = grid.row(row, moment);
        std::fill_n(sums, level.shape.columns, 0.0);
        for (int child = row << level.row_shift; child < std::min((row + 1) << level.row_shift, fine.shape.rows); ++child) {
          const double* parts = fine.row(child, moment);
          for (int column = 0; column < pairs; ++column) sums[column] += parts[2 * column] + parts[2 * column + 1];
          for (int column = pairs; column < level.shape.columns; ++column) sums[column] += parts[pairs + column];
        }
        level.shape.fill_halo(sums, 0.0);
      }
    }
  });
  return grid;
}

class PatchPyramid {
 public:
  PatchPyramid(const CellGrid& grid, const RangeNoise& noise, bool adaptive)
      : noise_(noise), levels_(plan_levels(grid.shape, adaptive)) {
    const std::size_t size = levels_.back().first + levels_.back().shape.size();
    planes_ = Buffer<Plane>(size);
    blocks_ = Buffer<std::int32_t>(size);
    errors_ = Buffer<float>(size);
    Buffer<float> noise_errors(size), misfits(size);
    const auto errors_of = [&](const Level& level, int row) {
      const std::size_t start = level.first + level.shape.at(row);
      return BlockErrors{&noise_errors[start], &misfits[start]};
    };

    MomentGrid moments;
    for (const Level& level : levels_) {
      if (level.first > 0) moments = coarser(moments.sums.size() > 0 ? moments : grid.moments, level);
      const GridShape& shape = level.shape;
      parallel_blocks(shape.rows, rows_per_task(shape), [&](std::size_t begin, std::size_t end) {
        RowFits fits(shape);
        for (int row = static_cast<int>(begin); row < end; ++row) {
          fits.fit(level.first > 0 ? moments : grid.moments, row);
          Plane* planes = &planes_[level.first + shape.at(row)];
          const BlockErrors errors = errors_of(level, row);
          judge_row(fits, shape.columns, noise, planes, errors);
          shape.fill_halo(planes, {}), shape.fill_halo(errors.noise, never), shape.fill_halo(errors.misfit, 0.0F);
        }
      });
    }

    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      const GridShape& shape = level->shape;
      parallel_blocks(shape.rows, rows_per_task(shape), [&](std::size_t begin, std::size_t end) {
        for (int row = static_cast<int>(begin); row < end; ++row) {
          const Choices choices = choices_of(*level, row);
          std::fill_n(choices.error, shape.pitch() - GridShape::halo, never);
          std::fill_n(choices.block, shape.pitch() - GridShape::halo, 0);
          for (int other = std::max(row - 1, 0); other < std::min(row + 2, shape.rows); ++other) {
            offer_blocks(errors_of(*level, other), static_cast<std::int32_t>(level->first + shape.at(other)), shape.columns,
                         block_stride(shape, other), other == row, choices);
          }
          if (level != levels_.rbegin()) inherit(level[-1], row, shape.columns, choices);
          shape.fill_halo(choices.error, never), shape.fill_halo(choices.block, 0);
        }
      });
    }
  }

  void normals_of(int row, const RowPoints& points, RowNormals normals) const {
    const std::size_t start = levels_[0].shape.at(row);
    const float clean = square(radians(TUNE("CLEAN", 2)));
    for (int index = 0; index < points.count; ++index) {
      const std::size_t cell = start + points.column[index];
      const Sighting point{points.x[index], points.y[index], points.z[index], points.nearness[index]};
      std::int32_t block = blocks_[cell];
      if (!(errors_[cell] < clean && std::abs(miss(block, point)) < planes_[block].tolerance)) block = best_nearby(row, cell, point);
      const Plane plane = block >= 0 ? planes_[block] : Plane{std::numeric_limits<float>::quiet_NaN()};
      normals.x[index] = plane.a_x, normals.y[index] = plane.a_y, normals.z[index] = plane.a_z;
      if (normals.patch_rad != nullptr && block >= 0) normals.patch_rad[index] = width_rad(block);
    }
  }

 private:
  Choices choices_of(const Level& level, int row) {
    return {&errors_[level.first + level.shape.at(row)], &blocks_[level.first + level.shape.at(row)]};
  }

  void inherit(const Level& parent, int row, int columns, Choices choices) {
    const Choices above = choices_of(parent, row >> parent.row_shift);
    const float gain = TUNE("GAIN", 1);
    for (int column = 0, shift = parent.column_shift; column < columns; ++column) {
      const float own = choices.error[column], other = above.error[column >> shift] * gain;
      const std::int32_t take = -static_cast<std::int32_t>((own > good_enough) & (other < own));
      choices.block[column] = (above.block[column >> shift] & take) | (choices.block[column] & ~take);
      choices.error[column] = std::max(std::min(own, good_enough), std::min(own, other));
    }
  }

  float miss(std::int32_t block, Sighting point) const {
    const Plane& plane = planes_[block];
    return point.nearness - (plane.a_x * point.x + plane.a_y * point.y + plane.a_z * point.z);
  }

  /// A cell on an edge holds returns of both sides, so each return there picks among the planes of the cells around.
  std::int32_t best_nearby(int row, std::size_t cell, Sighting point) const {
    const GridShape& shape = levels_[0].shape;
    const float noise = noise_.variances()[RangeNoise::place(point.nearness)] * square(square(point.nearness));
    static const float k = TUNE("MISS", 0.25);
    float least = never;
    std::int32_t best = -1;
    for (int down = row > 0 ? -1 : 0; down <= (row + 1 < shape.rows ? 1 : 0); ++down) {
      for (std::size_t other = cell + down * shape.pitch() - 1, end = other + 3; other < end; ++other) {
        if (!(errors_[other] < least)) continue;
        const std::int32_t block = blocks_[other];
        const float off = miss(block, point);
        const float cost = errors_[other] * (1 + k * off * off / noise) * (other == cell ? 1 : 2);
        if (std::abs(off) < planes_[block].tolerance && cost < least) least = cost, best = block;
      }
    }
    return best;
  }

  float width_rad(std::size_t block) const {
    const GridShape& shape = std::ranges::upper_bound(levels_, block, {}, &Level::first)[-1].shape;
    return static_cast<float>(3 * std::sqrt(shape.column_rad * shape.row_rad));
  }

  const RangeNoise& noise_;
  std::vector<Level> levels_;
  Buffer<Plane> planes_;         // by block, which is numbered as its centre cell
  Buffer<std::int32_t> blocks_;  // each cell's choice
  Buffer<float> errors_;         // and the squared error expected of it
};

}  // namespace

NormalSource angular_patches(const CellGrid& grid, const RangeNoise& noise, bool adaptive) {
  return std::bind_front(&PatchPyramid::normals_of, std::make_shared<const PatchPyramid>(grid, noise, adaptive));
}

}  // namespace sceneprior
