#include <fmt/format.h>

#include <tuple>

#include "sceneprior/core/text.hpp"
#include "sceneprior/io/scans.hpp"

namespace sceneprior {
namespace {

/// `record(index)` gives the values of one vertex, a tuple of numbers.
template <typename Record>
void write_vertices(const std::string& path, std::string_view comment, std::string_view properties, std::size_t count,
                    const Record& record) {
  OutputFile file(path);
  std::string block =
      fmt::format("ply\nformat binary_little_endian 1.0\ncomment {}\nelement vertex {}\n", comment, count);
  for (const std::string_view property : split(properties, ',')) block += fmt::format("property {}\n", property);
  block += "end_header\n";
  for (std::size_t index = 0; index < count; ++index) {
    std::apply([&](auto... values) { (block.append(reinterpret_cast<const char*>(&values), sizeof values), ...); },
               record(index));
    if (block.size() > 1 << 20) file.write(block), block.clear();
  }
  file.write(block);
  file.commit();
}

}  // namespace

void write_ply(const std::string& path, const Scan& scan, std::string_view comment) {
  write_vertices(path, comment, "float x,float y,float z", scan.size,
                 [&](std::size_t index) { return std::tuple(scan.x[index], scan.y[index], scan.z[index]); });
}

void write_ply(const std::string& path, std::span<const SurfacePoint> surface) {
  write_vertices(path, "sceneprior: angles in degrees; NaN where there is no plane",
                 "double x,double y,double z,float nx,float ny,float nz,float scalar_slant,float scalar_tilt,float "
                 "scalar_patch_size",
                 surface.size(), [&](std::size_t index) {
                   const auto& [position, x, y, z, slant, tilt, patch] = surface[index];
                   return std::tuple(position.x, position.y, position.z, x, y, z, slant, tilt, patch);
                 });
}

}  // namespace sceneprior
