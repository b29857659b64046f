#include "io/prior/decode.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "io/prior/hdf5.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/limits.hpp"

namespace sceneprior {
namespace {

void require(bool sound, std::string_view what) {
  if (!sound) throw Error(fmt::format("the prior is damaged ({}); copy or measure it again", what));
}

bool has_format(const hdf5::File& file) {
  return file.has_attribute("format") && file.text_attribute("/", "format") == "sceneprior";
}

hdf5::File open(std::span<const std::byte> bytes) {
  if (!is_hdf5({reinterpret_cast<const char*>(bytes.data()), bytes.size()}))
    throw Error("it is not an HDF5 file; give a prior that sceneprior wrote");
  return hdf5::File(bytes);
}

Layout read_layout(const hdf5::File& file) {
  if (!has_format(file)) throw Error("it is an HDF5 file, but no prior; give one that sceneprior wrote");
  if (const double version = file.number_attribute("format_version"); version != format_version) {
    throw Error(
        fmt::format("it has format version {}, and this sceneprior reads version {}; upgrade to a newer release",
                    version, format_version));
  }
  const auto bins = [&](const char* axis) {
    const hsize_t count = file.shape(axis)[0];
    require(count > 0 && count <= limits::bins, "an axis has no sensible length");
    return static_cast<int>(count);
  };
  const std::string kind = file.text_attribute("/", "kind");
  Layout layout;
  if (kind == name_of(PriorKind::orientation)) {
    layout.orientation = Axis::orientation(bins("orientation"));
    layout.wavelengths_px = file.read<double>("wavelength", bins("wavelength"));
    if (file.has("cycles_per_degree")) layout.cycles_per_degree = file.read<double>("cycles_per_degree", layout.rows());
  } else {
    require(kind == name_of(PriorKind::slant_tilt), "its kind is unknown");
    layout = {.kind = PriorKind::slant_tilt,
              .elevation = Axis::elevation(bins("elevation")),
              .slant = Axis::slant(bins("slant")),
              .tilt = Axis::tilt(bins("tilt")),
              .inclination = Axis::inclination(bins("inclination"))};
  }
  require(layout.inclination_start() <= limits::histogram_cells, "it has too many bins");
  return layout;
}

std::vector<Source> read_sources(const hdf5::File& file, PriorKind kind, std::size_t file_size) {
  const std::size_t count = file.shape("sources/source")[0];
  require(count < file_size, "it lists more sources than it holds");
  std::vector<Source> sources(count);
  const auto spread = [&](auto values, const auto& store) {
    for (std::size_t index = 0; index < count; ++index) store(sources[index], std::move(values[index]));
  };
  const auto integers = [&](const char* name) { return file.read<std::int64_t>(name, count); };
  spread(file.read_texts("sources/name", count),
         [](Source& source, std::string name) { source.name = std::move(name); });
  spread(file.read_texts("sources/note", count),
         [](Source& source, std::string note) { source.note = std::move(note); });
  spread(file.read_texts("sources/status", count), [](Source& source, const std::string& status) {
    require(status == "measured" || status == "empty" || status == "skipped", "a source has no status");
    source.status = static_cast<Source::Status>(OptionTable::choice_index(Source::status_names, status));
  });
  spread(file.read<std::uint64_t>("sources/hash", count),
         [](Source& source, std::uint64_t hash) { source.hash = hash; });
  spread(integers("sources/scan"), [](Source& source, std::int64_t scan) { source.scan = static_cast<int>(scan); });
  spread(integers("sources/group"), [](Source& source, std::int64_t group) { source.group = static_cast<int>(group); });
  for (const char* name : source_figure_names(kind)) {
    spread(file.read<double>(std::string("sources/") + name, count),
           [](Source& source, double value) { source.figures.push_back(value); });
  }
  if (file.has("sources/bytes")) {
    spread(integers("sources/bytes"), [](Source& source, std::int64_t bytes) { source.bytes = bytes; });
    spread(integers("sources/modified_ns"), [](Source& source, std::int64_t time) { source.modified_ns = time; });
  }
  return sources;
}

Tally read_tally(const hdf5::File& file, std::size_t file_size) {
  Tally tally{read_layout(file)};
  const Layout& layout = tally.layout;
  const nlohmann::json options = nlohmann::json::parse(file.text_attribute("/", "options"), nullptr, false);
  require(options.is_object() && std::ranges::all_of(options, [](const auto& value) { return value.is_string(); }),
          "its options are unreadable");
  tally.provenance = {static_cast<int>(std::clamp(file.number_attribute("method_version"), 0.0, 1e9)),
                      file.text_attribute("/", "software_version"), file.text_attribute("/", "instruction_set"),
                      options.get<OptionValues>()};
  for (int group = 0; group < group_count; ++group) {
    std::vector<std::int64_t> rest;
    if (layout.kind == PriorKind::slant_tilt) {
      rest = file.read<std::int64_t>("inclination_sums", layout.rejected_start() - layout.inclination_start(), group);
      const std::vector<std::int64_t> rejected = file.read<std::int64_t>("rejected_sums", layout.rows(), group);
      rest.insert(rest.end(), rejected.begin(), rejected.end());
      // Whatever a group holds shows in these small parts, so the large one need not be read to find it empty.
      if (std::ranges::count(rest, 0) == std::ssize(rest)) continue;
    }
    std::vector<std::int64_t> sums = file.read<std::int64_t>("sums", layout.inclination_start(), group);
    sums.insert(sums.end(), rest.begin(), rest.end());
    const auto [least, most] = std::ranges::minmax(sums);
    require(least >= 0, "a sum is negative");
    if (most > 0) tally.sums[group] = std::move(sums);
  }
  tally.sources = read_sources(file, layout.kind, file_size);
  return tally;
}

std::vector<double> read_amounts(const hdf5::File& file, const char* name, std::size_t count) {
  std::vector<double> values = file.read<double>(name, count);
  require(std::ranges::all_of(values, [](double value) { return value >= 0 && value < 1e300; }),
          fmt::format("{} is negative or not a number", name));
  return values;
}

void read_density(const hdf5::File& file, Prior& prior) {
  const bool attitudes = prior.layout.kind == PriorKind::slant_tilt;
  prior.weight = read_amounts(file, attitudes ? "solid_angle" : "views", prior.layout.rows());
  prior.density = read_amounts(file, "density", attitudes ? prior.layout.inclination_start() : prior.layout.row_size());
  require(std::ranges::max(prior.weight) > 0 && std::ranges::max(prior.density) > 0, "it holds nothing");
}

}  // namespace

bool is_hdf5(std::string_view head) { return head.starts_with("\x89HDF\r\n\x1A\n"); }

bool claims_to_be_prior(std::span<const std::byte> bytes) { return has_format(open(bytes)); }

Tally decode_tally(std::span<const std::byte> bytes) { return read_tally(open(bytes), bytes.size()); }

Prior decode_density(std::span<const std::byte> bytes) {
  const hdf5::File file = open(bytes);
  Prior prior{{read_layout(file)}};
  read_density(file, prior);
  return prior;
}

Prior decode_prior(std::span<const std::byte> bytes) {
  const hdf5::File file = open(bytes);
  Prior prior{read_tally(file, bytes.size())};
  const Layout& layout = prior.layout;
  if (!file.has("density")) throw Error("it is the checkpoint of a run; give the same command again to finish it");
  read_density(file, prior);
  prior.probability = read_amounts(file, "probability", layout.inclination_start());
  prior.density_low = file.read<double>("density_low", prior.density.size());
  prior.density_high = file.read<double>("density_high", prior.density.size());
  prior.smoothing_deg = file.number_attribute("smoothing_deg");
  prior.smoothing_choice = file.text_attribute("/", "smoothing_choice");
  if (layout.kind == PriorKind::slant_tilt) {
    prior.rejected_solid_angle = read_amounts(file, "rejected_solid_angle", layout.rows());
    prior.inclination_probability =
        read_amounts(file, "inclination_probability", layout.rejected_start() - layout.inclination_start());
  }
  return prior;
}

}  // namespace sceneprior
