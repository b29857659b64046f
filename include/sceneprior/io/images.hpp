#pragma once

#include <string>
#include <string_view>

#include "sceneprior/core/image.hpp"
#include "sceneprior/core/options.hpp"
#include "sceneprior/io/files.hpp"

namespace sceneprior {

struct ImageReadOptions {
  std::string transfer = "auto";  ///< or "srgb", "linear", or a gamma such as "2.2"

  OptionTable table();
  /// `tagged`, with its curves replaced unless the transfer is "auto".
  Encoding encoding(Encoding tagged) const;
};

bool has_image_extension(std::string_view path);

/// Linear luminance, as displayed. Throws Error for a damaged file.
Image read_image(InputFile& file, const ImageReadOptions& options = {});
/// The same, with the file named in any error.
Image read_image(const std::string& path, const ImageReadOptions& options = {});

/// Writes 8-bit grey or colour pixels.
void write_png(const std::string& path, const Pixels& pixels);

}  // namespace sceneprior
