#include "orientation/compression.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "orientation/edge_field.hpp"
#include "sceneprior/core/angles.hpp"

namespace sceneprior {
namespace {

constexpr int block_side = 8;

/// A block's first cosine coefficients, across and down. They are the last that a coarse quantiser sets to zero.
std::array<float, 2> first_harmonics(const Image& luma, int left, int top) {
  static const auto wave = [] {
    std::array<float, block_side> taps{};
    for (int place = 0; place < block_side; ++place)
      taps[place] = static_cast<float>(255 * std::cos(pi * (place + 0.5) / block_side) / std::sqrt(32.0));
    return taps;
  }();
  std::array<float, 2> sums{};
  std::array<float, block_side> row{};
  for (int y = 0; y < block_side; ++y) {
    luma.read(left, top + y, row);
    for (int x = 0; x < block_side; ++x) sums[0] += row[x] * wave[x], sums[1] += row[x] * wave[y];
  }
  return sums;
}

/// The evidence that coefficients are multiples of one step.
struct Lattice {
  int step, hits = 0, misses = 0, zeros = 0;
  std::uint32_t multiples = 0;  ///< a bit for each that was seen

  void add(float coefficient) {
    const float size = std::abs(coefficient), spacing = static_cast<float>(step);
    const int multiple = static_cast<int>(size / spacing + 0.5F);
    // Zero is a multiple of every step. The slack is for rounding to 8 bits, and for a second, finer JPEG.
    const float slack = std::min(2.0F, spacing / 5);
    const bool zero = size < 2, hit = !zero && std::abs(size - static_cast<float>(multiple) * spacing) <= slack;
    ++(zero ? zeros : hit ? hits : misses);
    if (hit) multiples |= 1U << std::min(multiple, 31);
  }
  bool refuted() const { return misses > 4 + hits / 4; }
  /// A pattern that repeats from block to block fits some step too, but has few multiples of it and few zeros.
  bool shown() const { return hits >= 24 && (multiples & 2U) != 0 && (std::popcount(multiples) >= 3 || zeros > hits); }
};

}  // namespace

Image with_earlier_jpeg(Image image) {
  constexpr int most_blocks = 512, coarsest_step = 60;
  // In JPEG's usual tables, steps near the finest wavelength are this much larger than those of the first harmonics.
  constexpr float growth = 1.6F;
  const int across = image.width() / block_side, blocks = across * (image.height() / block_side);
  const std::optional<Image> luma = image.luma();
  if (!luma) return image;

  std::array<std::vector<Lattice>, 2> lattices;
  const int finest_step = std::max(4, static_cast<int>(1.5F * image.quantisation.jpeg_step / growth));
  for (int step = coarsest_step; step >= finest_step; --step)
    lattices[0].push_back({step}), lattices[1].push_back({step});
  for (int tried = 0; tried < std::min(blocks, most_blocks) && !lattices[0].empty() && !lattices[1].empty(); ++tried) {
    const int block = static_cast<int>(wrap(tried * std::numbers::phi, 1) * blocks);
    const auto harmonics = first_harmonics(*luma, block % across * block_side, block / across * block_side);
    for (int axis = 0; axis < 2 && std::isfinite(harmonics[0]); ++axis) {
      for (Lattice& lattice : lattices[axis]) lattice.add(harmonics[axis]);
      std::erase_if(lattices[axis], std::mem_fn(&Lattice::refuted));
    }
  }
  std::array<int, 2> steps{};
  for (int axis = 0; axis < 2; ++axis) {
    const auto coarsest = std::ranges::find_if(lattices[axis], &Lattice::shown);
    if (coarsest == lattices[axis].end()) return image;
    steps[axis] = coarsest->step;
  }
  image.quantisation.jpeg_step = growth * static_cast<float>(steps[0] + steps[1]) / 2;
  return image;
}

bool too_compressed(const Image& image, int depth, std::uint32_t threshold) {
  // A plain pattern takes few bits too, and where it fills the picture with this much contrast it survives.
  constexpr float safe_contrast = 0.3F;
  return std::ldexp(image.quantisation.bits_per_pixel, 2 * depth) < 1 &&
         threshold < edge_sample::rank_of(safe_contrast * safe_contrast);
}

}  // namespace sceneprior
