#include "orientation/filter_level.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sceneprior/core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "orientation/filter_level.cpp"
#include <hwy/foreach_target.h>

#include "orientation/edge_sample-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sceneprior::HWY_NAMESPACE {
namespace {

constexpr int group = GaborBank::group;
/// A tile's rows and their filtered copies stay in the fastest caches. Sizes are in samples, two pixels apart.
constexpr int tile_columns = 240, tile_rows = 192;

constexpr int round_up(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

/// The bank's taps, each repeated across a vector and laid out in the order of use, with contrast scaled in.
struct Taps {
  static constexpr int down_size = (2 * group + 1) * float_lanes;

  Taps(const GaborBank& bank, float reference) : radius(bank.radius) {
    const float gain = 1 / std::sqrt(bank.unit_energy);
    const std::size_t offsets = radius + 1;
    down = Buffer<float>(bank.pairs.size() / group * offsets * down_size);
    across = Buffer<float>((2 * bank.pairs.size() + 1) * offsets * float_lanes);
    float* out = nullptr;
    // The centre pixel is added to itself like any mirrored two, so its tap is halved.
    const auto put = [&](const std::vector<float>& taps, int offset, float scale) {
      out = std::fill_n(out, float_lanes, taps[offset] * (offset == 0 ? scale / 2 : scale));
    };
    out = down.data();
    for (std::size_t first = 0; first < bank.pairs.size(); first += group) {
      for (int offset = 0; offset <= radius; ++offset) {
        for (int pair = 0; pair < group; ++pair) {
          put(bank.pairs[first + pair].cosine_y, offset, 1 / reference);
          put(bank.pairs[first + pair].sine_y, offset, 1 / reference);
        }
        put(bank.envelope, offset, 1 / reference);
      }
    }
    out = across.data();
    for (int offset = 0; offset <= radius; ++offset) put(bank.envelope, offset, 1);
    for (const GaborBank::Pair& pair : bank.pairs) {
      for (int offset = 0; offset <= radius; ++offset) put(pair.cosine_x, offset, gain), put(pair.sine_x, offset, gain);
      leaks.push_back(pair.leak * gain);
    }
  }

  int radius;
  Buffer<float> down, across;
  std::vector<float> leaks;
};

/// Filters a tile a row at a time. Every row is held as its even pixels and then its odd ones, which makes sampling
/// at every second pixel a plain load.
class TileFilter {
 public:
  TileFilter(const GaborBank* bank, const Taps* taps, int columns)
      : bank_(bank),
        taps_(taps),
        radius_(bank != nullptr ? bank->radius : 2),
        columns_(round_up(columns, 2 * float_lanes)),
        half_(round_up(columns_ + radius_, float_lanes)),
        window_(2 * radius_ + 1),
        memory_(static_cast<std::size_t>(2 * half_) * (window_.size() + 2 * group + 5), 0) {
    float* next = memory_.data();
    const auto take = [&](int rows) { return std::exchange(next, next + 2 * half_ * rows); };
    for (float*& row : window_) row = take(1);
    pixels_ = take(1);
    down_ = take(2 * group + 1);
    blurred_ = take(1);
    energy_ = take(2), cosine_ = energy_ + half_, sine_ = cosine_ + half_, mean_ = sine_ + half_;
    for (int offset = -radius_; offset <= radius_; ++offset) {
      places_.push_back((radius_ + offset) % 2 * half_ + (radius_ + offset) / 2);
    }
  }

  void push_row(const Image& level, int x, int y) {
    level.read(x, y, {pixels_, static_cast<std::size_t>(std::min(2 * (columns_ + radius_), level.width() - x))});
    std::ranges::rotate(window_, window_.begin() + 1);
    float* row = window_.back();
    for (int index = 0, half = half_; index < half; index += float_lanes) {
      const Floats first = load(pixels_ + 2 * index), second = load(pixels_ + 2 * index + float_lanes);
      store(hn::ConcatEven(f32, second, first), row + index);
      store(hn::ConcatOdd(f32, second, first), row + half + index);
    }
  }

  /// A row of the next level, from the last five rows.
  void reduce(int count, float* out) {
    const auto blur = [](const float* a, const float* b, const float* c, const float* d, const float* e, int at) HWY_ATTR {
      return hn::MulAdd(all(0.375F), load(c + at),
                        hn::MulAdd(all(0.25F), load(b + at) + load(d + at), all(0.0625F) * (load(a + at) + load(e + at))));
    };
    std::array<const float*, 5> rows{};
    std::copy(window_.end() - 5, window_.end(), rows.begin());
    float *even = blurred_, *odd = blurred_ + half_;
    for (int index = 0, size = 2 * half_; index < size; index += float_lanes) {
      store(blur(rows[0], rows[1], rows[2], rows[3], rows[4], index), even + index);
    }
    for (int index = 0; index < count; index += float_lanes) {
      hn::StoreN(blur(even, odd, even + 1, odd + 1, even + 2, index), f32, out + index, count - index);
    }
  }

  /// A row of samples, from the whole window.
  void sample(const VoteRule& rule, int count, std::uint32_t* out) {
    std::fill_n(energy_, 3 * half_, 0.0F);
    for (std::size_t first = 0; first < bank_->pairs.size(); first += group) {
      filter_down(&taps_->down[first / group * (radius_ + 1) * Taps::down_size]);
      if (first == 0) find_local_mean();
      for (int pair = 0; pair < group; ++pair) filter_across(first + pair, down_ + 4 * half_ * pair);
    }
    pack_samples(energy_, cosine_, sine_, mean_, rule, count, out);
  }

 private:
  HWY_NOINLINE void filter_down(const float* all_taps) {
    const int size = 2 * half_, radius = radius_;
    float* const* centre = window_.data() + radius;
    float* out = down_;
    for (int index = 0; index < size; index += float_lanes) {
      Floats sums[2 * group + 1];
#pragma GCC unroll 11
      for (Floats& sum : sums) sum = all(0);
      const float* taps = all_taps;
      for (int offset = 0; offset <= radius; ++offset, taps += Taps::down_size) {
        const Floats below = load(centre[offset] + index), above = load(centre[-offset] + index);
        const Floats even = below + above, odd = below - above;
#pragma GCC unroll 11
        for (int k = 0; k <= 2 * group; ++k) sums[k] = hn::MulAdd(k % 2 == 0 ? even : odd, load(taps + k * float_lanes), sums[k]);
      }
#pragma GCC unroll 11
      for (int k = 0; k <= 2 * group; ++k) store(sums[k], out + k * size + index);
    }
  }

  HWY_NOINLINE void find_local_mean() {
    const int* place = places_.data() + radius_;
    const float *row = down_ + 4 * half_ * group, *taps = taps_->across.data();
    for (int index = 0; index < columns_; index += 2 * float_lanes) {
      Floats first = all(0), second = all(0);
      for (int offset = 0; offset <= radius_; ++offset) {
        const float *right = row + index + place[offset], *left = row + index + place[-offset];
        const Floats tap = load(taps + offset * float_lanes);
        first = hn::MulAdd(load(right) + load(left), tap, first);
        second = hn::MulAdd(load(right + float_lanes) + load(left + float_lanes), tap, second);
      }
      store(first, mean_ + index);
      store(second, mean_ + index + float_lanes);
    }
  }

  /// Finishes one mirror pair from its cosine- and sine-filtered rows, and adds its two energies in.
  HWY_NOINLINE void filter_across(std::size_t pair, const float* rows) {
    const int size = 2 * half_, radius = radius_, columns = columns_;
    const int* place = places_.data() + radius;
    const float* taps = &taps_->across[(2 * pair + 1) * (radius + 1) * float_lanes];
    const float leak = taps_->leaks[pair];
    const float cosine_doubled = bank_->pairs[pair].cosine_doubled, sine_doubled = bank_->pairs[pair].sine_doubled;
    float *energy = energy_, *cosine = cosine_, *sine = sine_, *mean = mean_;
    for (int index = 0; index < columns; index += 2 * float_lanes) {
      // Named for the filter along x and then along y. Two vectors at a time hide the latency of each sum.
      Floats cc[2], cs[2], sc[2], ss[2];
#pragma GCC unroll 2
      for (int k = 0; k < 2; ++k) {
        const float* centre = rows + index + k * float_lanes + place[0];
        const Floats tap = load(taps) + load(taps);
        cc[k] = hn::MulSub(load(centre), tap, all(leak) * load(mean + index + k * float_lanes));
        cs[k] = load(centre + size) * tap;
        sc[k] = ss[k] = all(0);
      }
      for (int offset = 1; offset <= radius; ++offset) {
        const Floats even_tap = load(taps + 2 * offset * float_lanes), odd_tap = load(taps + (2 * offset + 1) * float_lanes);
        const float *right = rows + index + place[offset], *left = rows + index + place[-offset];
#pragma GCC unroll 2
        for (int k = 0; k < 2; ++k) {
          const Floats a = load(right + k * float_lanes), b = load(left + k * float_lanes);
          const Floats c = load(right + size + k * float_lanes), d = load(left + size + k * float_lanes);
          cc[k] = hn::MulAdd(a + b, even_tap, cc[k]);
          sc[k] = hn::MulAdd(a - b, odd_tap, sc[k]);
          cs[k] = hn::MulAdd(c + d, even_tap, cs[k]);
          ss[k] = hn::MulAdd(c - d, odd_tap, ss[k]);
        }
      }
#pragma GCC unroll 2
      for (int k = 0; k < 2; ++k) {
        const int at = index + k * float_lanes;
        // The pair's responses are (cc -+ ss) + i (sc +- cs); only the sum and difference of their energies matter.
        const Floats sum = hn::MulAdd(cc[k], cc[k], ss[k] * ss[k]) + hn::MulAdd(sc[k], sc[k], cs[k] * cs[k]);
        const Floats difference = hn::MulSub(sc[k], cs[k], cc[k] * ss[k]);
        // A carrier at a, clockwise from x on screen, lies across edges at 90 - a.
        store(hn::MulAdd(sum, all(2), load(energy + at)), energy + at);
        store(hn::MulAdd(sum, all(-2 * cosine_doubled), load(cosine + at)), cosine + at);
        store(hn::MulAdd(difference, all(4 * sine_doubled), load(sine + at)), sine + at);
      }
    }
  }

  const GaborBank* bank_;
  const Taps* taps_;
  int radius_, columns_, half_;
  std::vector<float*> window_;  // the last rows read, oldest first
  std::vector<int> places_;     // where in a row each offset from the first sample lies
  Buffer<float> memory_;
  float *pixels_, *down_, *blurred_, *energy_, *cosine_, *sine_, *mean_;
};

FilteredLevel filter_tiles(const Image& level, const GaborBank* bank, const VoteRule& rule, bool make_next) {
  FilteredLevel result;
  if (std::min(level.width(), level.height()) < 5) return result;
  EdgeField& edges = result.edges;
  std::optional<Taps> taps;
  if (bank != nullptr) {
    edges = EdgeField(level, bank->radius, 2);
    taps.emplace(*bank, rule.reference);
  }
  const int columns = (level.width() - 3) / 2, rows = (level.height() - 3) / 2;
  Buffer<float> next(make_next ? static_cast<std::size_t>(columns) * rows : 0);
  const int span = bank != nullptr ? 2 * bank->radius : 4;
  const int tiles_across = (columns + tile_columns - 1) / tile_columns, tiles_down = (rows + tile_rows - 1) / tile_rows;

  parallel_for(static_cast<std::size_t>(tiles_across) * tiles_down, [&](std::size_t tile) {
    const int left = static_cast<int>(tile % tiles_across) * tile_columns, width = std::min(tile_columns, columns - left);
    const int top = static_cast<int>(tile / tiles_across) * tile_rows, bottom = std::min(top + tile_rows, rows);
    TileFilter filter(bank, taps ? &*taps : nullptr, width);
    for (int y = 2 * top; y < std::min(2 * bottom - 1 + span, level.height()); ++y) {
      filter.push_row(level, 2 * left, y);
      if (y % 2 == 1) continue;
      if (const int row = (y - 4) / 2; make_next && row >= top && row < bottom) {
        filter.reduce(width, &next[static_cast<std::size_t>(row) * columns + left]);
      }
      if (const int row = (y - span) / 2; row >= top && left < edges.columns) {
        filter.sample(rule, std::min(width, edges.columns - left), edges.row(row) + left);
      }
    }
  });
  if (make_next) result.next = Image(next, columns, rows);
  return result;
}

}  // namespace
}  // namespace sceneprior::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sceneprior {

HWY_EXPORT(filter_tiles);

FilteredLevel filter_level(const Image& level, const GaborBank* bank, const VoteRule& rule, bool make_next) {
  return HWY_DYNAMIC_DISPATCH(filter_tiles)(level, bank, rule, make_next);
}

}  // namespace sceneprior
#endif
