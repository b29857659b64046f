#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>

#include "io/prior/hdf5.hpp"
#include "sceneprior/core/text.hpp"
#include "sceneprior/io/priors.hpp"

namespace sceneprior {
namespace {

using Axes = std::vector<std::string>;

std::vector<double> indices(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 0.0);
  return values;
}

template <typename Number>
void add(hdf5::File& file, const std::string& path, const Axes& axes, const std::vector<Number>& values,
         Number blank = 0) {
  const int outer = axes.size() == 3 ? 1 : 0;
  const std::size_t size = outer == 1 ? values.size() / file.shape(axes[0])[0] : 0;
  file.add_slices<Number>(path, axes, outer, blank, [&](std::size_t index) { return &values[index * size]; });
}

/// HDF5 calls its text UTF-8, and other readers hold it to that. A file's name may be any bytes.
std::string as_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 128; })) return text;
  return nlohmann::json::parse(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

Axes histogram_axes(const Layout& layout) {
  return layout.kind == PriorKind::orientation ? Axes{"wavelength", "orientation"} : Axes{"elevation", "slant", "tilt"};
}

void add_axes(hdf5::File& file, const Layout& layout) {
  file.add_axis("group", indices(group_count), "");
  if (layout.kind == PriorKind::orientation) {
    file.add_axis("orientation", layout.orientation.centres(), "degree");
    file.add_axis("wavelength", layout.wavelengths_px, "pixel");
    if (!layout.cycles_per_degree.empty()) add(file, "cycles_per_degree", {"wavelength"}, layout.cycles_per_degree);
    return;
  }
  for (const auto& [name, axis] : {std::pair("elevation", layout.elevation),
                                   {"slant", layout.slant},
                                   {"tilt", layout.tilt},
                                   {"inclination", layout.inclination}}) {
    file.add_axis(name, axis.centres(), "degree");
  }
  std::vector<double> from_nadir = layout.elevation.centres();
  for (double& angle : from_nadir) angle += 90;
  add(file, "nadir_angle", {"elevation"}, from_nadir);
}

void add_sums(hdf5::File& file, const Tally& tally) {
  const Layout& layout = tally.layout;
  const auto add_part = [&](const char* name, Axes axes, std::size_t start, std::size_t slices) {
    axes.insert(axes.begin(), "group");
    file.add_slices<std::int64_t>(name, axes, axes.size() == 4 ? 2 : 1, 0, [&](std::size_t index) {
      const std::vector<std::int64_t>& sums = tally.sums[index / slices];
      return sums.empty() ? nullptr : &sums[start + index % slices * layout.row_size()];
    });
  };
  const bool attitudes = layout.kind == PriorKind::slant_tilt;
  add_part("sums", histogram_axes(layout), 0, attitudes ? layout.rows() : 1);
  file.set_attribute("sums", attitudes ? "units_per_steradian" : "units_per_view", units_per_weight);
  if (!attitudes) return;
  add_part("inclination_sums", {"elevation", "inclination"}, layout.inclination_start(), 1);
  add_part("rejected_sums", {"elevation"}, layout.rejected_start(), 1);
}

void add_sources(hdf5::File& file, const Tally& tally, bool with_stamps) {
  const std::string axis = "sources/source";
  file.add_group("sources");
  file.add_axis(axis, indices(tally.sources.size()), "");
  const auto column = [&](const auto& cell) {
    std::vector<decltype(cell(Source()))> cells(tally.sources.size());
    std::ranges::transform(tally.sources, cells.begin(), cell);
    return cells;
  };
  const auto add_numbers = [&](const std::string& name, const auto& cell) {
    add(file, "sources/" + name, {axis}, column(cell));
  };
  const auto add_texts = [&](const std::string& name, const auto& cell) {
    file.add_texts("sources/" + name, axis, column(cell));
  };
  const std::vector<std::string_view> statuses = split(Source::status_names, '|');
  // A checkpoint must find its files again.
  add_texts("name", [&](const Source& source) { return with_stamps ? source.name : as_utf8(source.name); });
  add_texts("status", [&](const Source& source) { return std::string(statuses[static_cast<int>(source.status)]); });
  add_texts("note", [](const Source& source) { return as_utf8(source.note); });
  add_numbers("hash", [](const Source& source) { return source.hash; });
  add_numbers("scan", [](const Source& source) { return std::int64_t{source.scan}; });
  add_numbers("group", [](const Source& source) { return std::int64_t{source.group}; });
  for (std::size_t index = 0; const char* name : source_figure_names(tally.layout.kind)) {
    add_numbers(name, [&](const Source& source) { return source.figures.empty() ? missing : source.figures[index]; });
    ++index;
  }
  if (!with_stamps) return;
  add_numbers("bytes", [](const Source& source) { return source.bytes; });
  add_numbers("modified_ns", [](const Source& source) { return source.modified_ns; });
}

void add_tally(hdf5::File& file, const Tally& tally, bool with_stamps) {
  const Provenance& provenance = tally.provenance;
  file.set_attribute("/", "format", "sceneprior");
  file.set_attribute("/", "format_version", std::int64_t{format_version});
  file.set_attribute("/", "kind", name_of(tally.layout.kind));
  file.set_attribute("/", "method_version", std::int64_t{provenance.method_version});
  file.set_attribute("/", "software_version", provenance.software_version);
  file.set_attribute("/", "instruction_set", provenance.instruction_set);
  file.set_attribute("/", "options",
                     nlohmann::json(provenance.options).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  add_axes(file, tally.layout);
  add_sums(file, tally);
  add_sources(file, tally, with_stamps);
}

}  // namespace

std::string encode_tally(const Tally& tally) {
  hdf5::File file;
  add_tally(file, tally, true);
  return file.finish();
}

std::string encode_prior(const Prior& prior) {
  hdf5::File file;
  add_tally(file, prior, false);
  file.set_attribute("/", "smoothing_deg", prior.smoothing_deg);
  file.set_attribute("/", "smoothing_choice", prior.smoothing_choice);
  file.set_attribute("/", "density_floor", density_floor);
  const bool attitudes = prior.layout.kind == PriorKind::slant_tilt;
  const Axes axes = histogram_axes(prior.layout), density_axes = attitudes ? axes : Axes{"orientation"};
  add(file, "probability", axes, prior.probability);
  add(file, "density", density_axes, prior.density);
  add(file, "density_low", density_axes, prior.density_low, missing);
  add(file, "density_high", density_axes, prior.density_high, missing);
  for (const char* name : {"density", "density_low", "density_high"})
    file.set_attribute(name, "units", attitudes ? "1/sr" : "1/degree");
  if (attitudes) {
    add(file, "solid_angle", {"elevation"}, prior.weight);
    add(file, "rejected_solid_angle", {"elevation"}, prior.rejected_solid_angle);
    add(file, "inclination_probability", {"elevation", "inclination"}, prior.inclination_probability);
    for (const char* name : {"solid_angle", "rejected_solid_angle"}) file.set_attribute(name, "units", "sr");
  } else {
    add(file, "views", {"wavelength"}, std::vector<std::int64_t>(prior.weight.begin(), prior.weight.end()));
  }
  return file.finish();
}

}  // namespace sceneprior
