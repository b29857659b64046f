#include <algorithm>
#include <cstring>

#include "io/scan/records.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

namespace {

/// The median step from each point to the next, if a point has this many floats; infinite if there are too few.
double usual_step(const std::vector<float>& values, std::size_t floats) {
  std::vector<double> steps;
  for (std::size_t at = 0; at + floats + 3 <= values.size(); at += floats) {
    const float *point = &values[at], *next = point + floats;
    const double step = norm({next[0] - point[0], next[1] - point[1], next[2] - point[2]});
    if (step > 0) steps.push_back(step);
  }
  if (steps.size() < 50) return std::numeric_limits<double>::infinity();
  std::ranges::nth_element(steps, steps.begin() + std::ssize(steps) / 2);
  return steps[steps.size() / 2];
}

/// The format has no header, and other sets store other counts. Under the true one, points follow each other closely.
std::size_t floats_per_point(const std::vector<float>& values, std::size_t expected) {
  std::size_t best = expected;
  double shortest = usual_step(values, expected);
  for (std::size_t floats = 3; floats <= 8; ++floats) {
    if (const double step = usual_step(values, floats); step < shortest / 3 && floats % best != 0)
      best = floats, shortest = step;
  }
  return best;
}

}  // namespace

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
  const std::size_t size = floats_per_point(head, nuscenes ? 5 : 4) * sizeof(float);
  if (file.size() % size != 0)
    throw Error("its size is not a whole number of points, so it is cut short or of another layout; copy it again");
  const std::vector<Field> fields{{'F', 4, 0, size}, {'F', 4, 4, size}, {'F', 4, 8, size}};
  Scan scan = read_records(file, 0, file.size() / size, {fields, {}}, viewpoint.value_or(Vector3{}));
  // The nuScenes scanner sees its car's roof and bonnet.
  if (nuscenes) scan.mount_range_m = 2.5;
  return scan;
}

}  // namespace sceneprior
