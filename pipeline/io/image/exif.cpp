#include "io/image/decoders.hpp"

namespace sceneprior {

int exif_orientation(Bytes exif) {
  if (as_text(exif).starts_with(std::string_view("Exif\0\0", 6))) exif = exif.subspan(6);
  const bool big_endian = as_text(exif).starts_with("MM");
  const auto number = [&](std::size_t offset, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t index = 0; index < size && offset + size <= exif.size(); ++index) {
      value = value << 8 | std::to_integer<std::size_t>(exif[offset + (big_endian ? index : size - 1 - index)]);
    }
    return value;
  };
  constexpr std::size_t orientation_tag = 0x0112, long_type = 4, entry_bytes = 12;
  const std::size_t directory = number(4, 4);
  for (std::size_t index = 0; index < number(directory, 2); ++index) {
    const std::size_t entry = directory + 2 + index * entry_bytes;
    if (number(entry, 2) != orientation_tag) continue;
    const std::size_t value = number(entry + 8, number(entry + 2, 2) == long_type ? 4 : 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

}  // namespace sceneprior
