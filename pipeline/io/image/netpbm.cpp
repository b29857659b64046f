#include <algorithm>
#include <cmath>
#include <utility>

#include "io/image/decoders.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

Decoded decode_netpbm(const Buffer<std::byte>& bytes) {
  const std::string_view text = as_text(bytes);
  constexpr std::string_view space = " \t\r\n";
  std::size_t place = 2;
  const auto next_number = [&] {
    while ((place = text.find_first_not_of(space, place)) != std::string_view::npos && text[place] == '#')
      place = text.find('\n', place);
    const std::size_t start = std::exchange(place, text.find_first_of(space, place));
    const std::optional<double> value =
        place == std::string_view::npos ? std::nullopt : parse_number(text.substr(start, place - start));
    if (!value || !(std::abs(*value) < 1e15)) throw damaged("image", "its header is incomplete");
    return *value;
  };
  const double width = next_number(), height = next_number(), white = next_number();
  check_image_size(static_cast<std::size_t>(std::max(width, 0.0)), static_cast<std::size_t>(std::max(height, 0.0)));
  const bool real = text[1] == 'f' || text[1] == 'F';
  if (!real && (white < 1 || white > 65535)) throw damaged("image", "its largest value is not from 1 to 65535");

  Pixels pixels{.width = static_cast<int>(width),
                .height = static_cast<int>(height),
                .channels = text[1] == '6' || text[1] == 'F' ? 3 : 1,
                .type = real          ? SampleType::float32
                        : white > 255 ? SampleType::uint16_big_endian
                                      : SampleType::uint8,
                .owner = bytes.owner()};
  pixels.row_bytes = pixels.width * pixels.pixel_bytes();
  const std::size_t size = pixels.row_bytes * pixels.height;
  // One byte ends the header, but some Windows programs write two.
  place += text.substr(place, 2) == "\r\n" && text.size() - place - 2 == size ? 2 : 1;
  if (text.size() - place < size) throw damaged("image", "it is cut short");
  pixels.data = &bytes[place];

  Decoded decoded{pixels, Encoding::usual(pixels.type)};
  if (!real) {
    decoded.encoding.white = static_cast<int>(white);
    return decoded;
  }
  // In PFM a positive scale means big-endian, and rows run from the bottom up.
  if (white > 0) {
    std::byte* out = decoded.allocate(pixels.width, pixels.height, pixels.channels, pixels.type);
    for (std::size_t index = 0; index < size; index += 4)
      std::reverse_copy(pixels.data + index, pixels.data + index + 4, out + index);
  }
  decoded.pixels.data = decoded.pixels.at(0, pixels.height - 1);
  decoded.pixels.row_bytes *= -1;
  return decoded;
}

}  // namespace sceneprior
