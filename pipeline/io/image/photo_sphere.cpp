#include <algorithm>
#include <cmath>

#include "io/image/decoders.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

std::optional<Panorama> tagged_panorama(std::string_view xmp, int width, int height) {
  const auto value = [&](const std::string& name) {
    const std::string tag = "GPano:" + name;
    const std::size_t start = xmp.find(tag);
    const std::string_view rest = start == std::string_view::npos ? "" : xmp.substr(start + tag.size());
    const std::size_t first = std::min(rest.find_first_not_of("=\"'> "), rest.size());
    return rest.substr(first, rest.find_first_of("\"'<", first) - first);
  };
  if (value("ProjectionType") != "equirectangular") return std::nullopt;
  const auto number = [&](const std::string& name, double otherwise) {
    const double given = parse_number(value(name)).value_or(missing);
    return std::abs(given) < 1e9 ? given : otherwise;
  };
  const double full_width = number("FullPanoWidthPixels", width),
               scale = width / number("CroppedAreaImageWidthPixels", full_width);
  const double full_height = number("FullPanoHeightPixels", full_width / 2);
  const Panorama panorama{.pixels_per_turn = scale * full_width,
                          .ahead_column = scale * (full_width / 2 - number("CroppedAreaLeftPixels", 0)),
                          .horizon_row = scale * (full_height / 2 - number("CroppedAreaTopPixels", 0)),
                          .pitch_deg = number("PosePitchDegrees", 0),
                          .roll_deg = number("PoseRollDegrees", 0)};
  // Tags survive resizing. They also survive cropping and reprojecting, and then describe another picture.
  const bool same_shape =
      std::abs(scale * number("CroppedAreaImageHeightPixels", full_height) - height) < 2 + 0.01 * height;
  const bool sensible =
      panorama.pixels_per_turn >= width - 1 && panorama.pixels_per_turn < 12.0 * width &&
      std::max(std::abs(panorama.horizon_row), std::abs(panorama.ahead_column)) < panorama.pixels_per_turn;
  return same_shape && sensible ? std::optional(panorama) : std::nullopt;
}

}  // namespace sceneprior
