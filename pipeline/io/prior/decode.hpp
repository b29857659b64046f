#pragma once

#include "sceneprior/io/priors.hpp"

namespace sceneprior {

bool is_hdf5(std::string_view head);

/// Whether the bytes say that they are a prior, of any version.
bool claims_to_be_prior(std::span<const std::byte> bytes);

/// Only the layout, the weights and the density: all that inference needs, and much quicker to read.
Prior decode_density(std::span<const std::byte> bytes);

}  // namespace sceneprior
