#include <fmt/format.h>

#include "sceneprior/attitude/attitude.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/limits.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

constexpr const char* axis_names = "x|y|z|-x|-y|-z";

Vector3 named_axis(int index) {
  const Vector3 axis = Matrix3().rows[index % 3];
  return index < 3 ? axis : Vector3{} - axis;
}

Up parse_up(std::string_view text) {
  if (text == "ground") return {.from_ground = true};
  Up up{.from_ground = text.starts_with("ground:")};
  if (up.from_ground) text.remove_prefix(text.find(':') + 1);
  if (text.starts_with('+')) text.remove_prefix(1);
  for (int index = 0; index < 6; ++index) {
    if (lower_case(text) == OptionTable::choice_name(axis_names, index)) up.direction = named_axis(index);
  }
  if (const std::vector<std::string_view> parts = split(text, ','); parts.size() == 3) {
    const auto part = [&](int index) { return parse_number(parts[index]).value_or(missing); };
    up.direction = {part(0), part(1), part(2)};
  }
  if (!up.direction || !std::isnormal(norm(*up.direction))) {
    throw UsageError("give an axis such as z or -y, a vector X,Y,Z, ground, or ground:AXIS");
  }
  return up;
}

std::string format_up(const Up& up) {
  if (!up.direction) return up.from_ground ? "ground" : "";
  std::string text = fmt::format("{},{},{}", up.direction->x, up.direction->y, up.direction->z);
  for (int index = 0; index < 6; ++index) {
    if (*up.direction == named_axis(index)) text = OptionTable::choice_name(axis_names, index);
  }
  return up.from_ground ? "ground:" + text : text;
}

Patch parse_patch(std::string_view text) {
  const auto size = [&](std::string_view unit, Range range) -> std::optional<double> {
    const double value = text.ends_with(unit) ? parse_number(text.substr(0, text.size() - unit.size())).value_or(0) : 0;
    return value >= range.low && value <= range.high ? std::optional(value) : std::nullopt;
  };
  const Patch patch{size("deg", {0.13, 45}), size("m", {0.001, 100})};
  if (text != "auto" && !patch.width_deg && !patch.radius_m) {
    throw UsageError("give auto, a width from 0.13deg to 45deg, or a radius from 0.001m to 100m");
  }
  return patch;
}

std::string format_patch(const Patch& patch) {
  if (patch.width_deg) return fmt::format("{}deg", *patch.width_deg);
  return patch.radius_m ? fmt::format("{}m", *patch.radius_m) : "auto";
}

}  // namespace

OptionTable AttitudeOptions::table() {
  return OptionTable()
      .add({"up", "z|-y|X,Y,Z|ground", "Which way is up in the file's axes (default z); ground finds each scan's floor",
            [this](std::string_view text) { up = parse_up(text); }, [this] { return format_up(up); }})
      .choice("units", "m|cm|mm|ft|in", units, "The unit of the file's coordinates")
      .choice("handedness", "right|left", handedness, "Of the file's axes")
      .number("min-range", "METRES", min_range_m, {0, 1e6},
              "Drop nearer returns, such as the scanner's mount (default 1; 2.5 for nuScenes; 0 for depth images)")
      .number("max-range", "METRES", max_range_m, {1e-3, 1e9}, "Drop farther returns")
      .add({"patch", "auto|0.5deg|0.2m", "The size of a plane fit: adaptive, an angular width, or a radius",
            [this](std::string_view text) { patch = parse_patch(text); }, [this] { return format_patch(patch); }})
      .number("elevation-bins", "N", elevation_bins, {1, 360}, "Elevation bands")
      .number("slant-bins", "N", slant_bins, {4, 180}, "Slant bins")
      .number("tilt-bins", "N", tilt_bins, {4, 360}, "Tilt bins")
      .number("inclination-bins", "N", inclination_bins, {2, limits::bins}, "Inclination bins")
      .flag("trust-frame", trust_frame, "Measure even if the viewpoint or the up axis looks wrong");
}

void AttitudeOptions::validate() const {
  validated(*this);
  if (patch.width_deg && patch.radius_m) throw UsageError("--patch: give a width or a radius, not both");
  if (min_range_m && max_range_m && *min_range_m >= *max_range_m)
    throw UsageError("--min-range must be below --max-range");
  if (std::size_t{1} * elevation_bins * (slant_bins * tilt_bins + inclination_bins) > limits::histogram_cells) {
    throw UsageError(
        fmt::format("the histogram may have at most {}; ask for fewer", counted(limits::histogram_cells, "bin")));
  }
}

}  // namespace sceneprior
