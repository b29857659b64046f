#pragma once

#include <cstdint>

#include "sceneprior/core/image.hpp"

namespace sceneprior {

/// The image, with the quantiser step of an earlier and coarser JPEG if its pixels show one: such a picture keeps its
/// blocks when it is saved again, in any format.
Image with_earlier_jpeg(Image image);

/// Whether a lossy WebP, AVIF or HEIC file spent too little on pyramid level `depth`, whose votes start at the rank
/// `threshold`. These codecs redraw even clear edges along the rows and columns, so no floor on contrast would do.
bool too_compressed(const Image& image, int depth, std::uint32_t threshold);

}  // namespace sceneprior
