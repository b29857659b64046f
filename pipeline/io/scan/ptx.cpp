#include "io/scan/lines.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

void read_ptx(const InputFile& file, GivenViewpoint given, const ScanSink& sink) {
  LineReader lines(file);
  const auto next_vector = [&] {
    const std::vector<std::string_view> parts = words(lines.next().value_or(""));
    const auto part = [&](int index) {
      return parts.size() >= 3 ? parse_number(parts[index]).value_or(missing) : missing;
    };
    const Vector3 vector{part(0), part(1), part(2)};
    if (!std::isfinite(norm(vector))) throw malformed("PTX", "a station's header is incomplete");
    return vector;
  };
  for (int station = 0; lines.peek(); ++station) {
    if (station > 0 && given) throw one_viewpoint_for_many();
    const std::size_t columns = parse_count(*lines.next(), "PTX"), rows = parse_count(lines.next().value_or(""), "PTX");
    if (columns > 1e9 || rows > 1e9) throw malformed("PTX", "a station's size is absurd");
    const Vector3 position = next_vector();
    for (int axis = 0; axis < 3; ++axis) next_vector();
    // The matrix acts on row vectors, so its rows are the scanner's axes.
    const Vector3 x = next_vector(), y = next_vector(), z = next_vector(), translation = next_vector();
    const Matrix3 rotation{{{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}}};
    // Points that are already registered come with no translation, and the position alone says where the scanner stood.
    const Vector3 viewpoint = given.value_or(translation == Vector3{} ? position : translation);
    sink(lines.read_scan({.pose = {{rotation, translation}}}, columns * rows, viewpoint));
  }
}

}  // namespace sceneprior
