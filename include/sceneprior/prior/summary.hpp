#pragma once

#include <span>

#include "sceneprior/core/table.hpp"
#include "sceneprior/prior/prior.hpp"

namespace sceneprior {

/// The probability within 22.5 degrees of horizontal or vertical, over the rest.
double cardinal_ratio(std::span<const double> histogram);
/// The probability within 5 degrees of the cardinals, over that within 5 degrees of the obliques.
double peak_to_trough_ratio(std::span<const double> histogram);
/// The probability within 22.5 degrees of horizontal, over that within 22.5 degrees of vertical.
double horizontal_to_vertical_ratio(std::span<const double> histogram);

enum class Bands { literature, all };

/// A row for each scale and one for all, or one for each band that holds returns. Each figure NAME comes with its 95%
/// interval as NAME_low and NAME_high.
Table summarize(const Prior& prior, Bands bands = Bands::literature);

/// A row for each source.
Table list_sources(const Tally& tally);

/// The same rows as `summarize`, with each figure of `first` less that of `second`, the Jensen-Shannon divergence of
/// the densities in bits, and the p-value of a permutation test over groups. Throws Error unless the bins agree.
Table compare(const Prior& first, const Prior& second, Bands bands = Bands::literature);

}  // namespace sceneprior
