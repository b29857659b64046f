#include <algorithm>
#include <cstring>

#include "io/scan/records.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

Scan read_velodyne(const InputFile& file, GivenViewpoint viewpoint) {
  std::vector<float> head(std::min<std::size_t>(file.size() / sizeof(float), 2000));
  file.read(0, std::as_writable_bytes(std::span(head)));
  // Labels and other binary files go by the same extension; read as floats, they are tiny or huge.
  const auto odd = std::ranges::count_if(
      head, [](float value) { return value != 0 && (std::abs(value) < 1e-20F || std::abs(value) > 1e8F); });
  if (odd > std::ssize(head) / 20 || head.size() < 4)
    throw OtherKind("it does not hold KITTI or nuScenes points; convert it to PLY or PCD");

  // nuScenes adds a fifth number, the ring, which tells its files apart even when they have been renamed.
  bool rings = head.size() >= 100, varies = false;
  for (std::size_t index = 4; index < head.size(); index += 5) {
    rings &= head[index] == std::floor(head[index]) && head[index] >= 0 && head[index] < 256;
    varies |= head[index] != head[4];
  }
  const bool nuscenes = lower_case(file.path()).ends_with(".pcd.bin") || (rings && varies);
  const std::size_t size = (nuscenes ? 5 : 4) * sizeof(float);
  if (file.size() % size != 0)
    throw Error("its size is not a whole number of points, so it is cut short or of another layout; copy it again");
  const std::vector<Field> fields{{'F', 4, 0, size}, {'F', 4, 4, size}, {'F', 4, 8, size}};
  Scan scan = read_records(file, 0, file.size() / size, {fields, {}}, viewpoint.value_or(Vector3{}));
  // The nuScenes scanner sees its car's roof and bonnet.
  if (nuscenes) scan.mount_range_m = 2.5;
  return scan;
}

}  // namespace sceneprior
