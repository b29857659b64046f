#include "sceneprior/prior/tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <unordered_map>

#include "sceneprior/core/error.hpp"

namespace sceneprior {
namespace {

/// Whether one path is the end of the other, as when one file is named from two working folders.
bool same_name(const std::string& first, const std::string& second) {
  const auto tail = [](const std::string& name) {
    std::string path = std::filesystem::path(name).lexically_normal().relative_path();
    while (path.starts_with("../")) path.erase(0, 3);
    return "/" + path;
  };
  const std::string a = tail(first), b = tail(second);
  return a.ends_with(b) || b.ends_with(a);
}

/// Those that say how to read a set of files, where the rest say how to measure.
bool describes_files(const std::string& option) {
  constexpr std::array names{"up",        "units",    "handedness", "intrinsics", "depth-scale",
                             "min-range", "transfer", "crop",       "projection"};
  return std::ranges::count(names, option) > 0;
}

/// Where a scanner stood is a fact about a source, and so is a camera's resolution once scales are set in degrees.
bool may_differ(const std::string& option, const OptionValues& options) {
  return option == "viewpoint" || option == "poses" ||
         (option == "pixels-per-degree" && options.contains("cycles-per-degree"));
}

}  // namespace

std::span<const char* const> source_figure_names(PriorKind kind) {
  static constexpr std::array image{"width",          "height",         "votes",
                                    "cardinal_ratio", "peak_to_trough", "horizontal_to_vertical"};
  static constexpr std::array scan{"points",  "out_of_range", "later_returns", "solid_angle", "rejected_solid_angle",
                                   "noise_m", "viewpoint_x",  "viewpoint_y",   "viewpoint_z", "up_x",
                                   "up_y",    "up_z"};
  if (kind == PriorKind::orientation) return image;
  return scan;
}

void Tally::add(int group, std::span<const std::int64_t> counts) {
  if (counts.empty()) return;
  sums[group].resize(counts.size());
  std::ranges::transform(sums[group], counts, sums[group].begin(), std::plus());
}

void Tally::add(const Tally& other, Sources allowed) {
  if (const std::string difference = difference_in_method(*this, other, allowed); !difference.empty()) {
    throw Error(fmt::format("they were measured differently, in {}; {}", difference,
                            difference_in_method(*this, other, Sources::mixed).empty()
                                ? "if each was right for its own files, give --mixed-sources"
                                : "measure again with the same options"));
  }
  for (int group = 0; group < group_count; ++group) add(group, other.sums[group]);
  sources.insert(sources.end(), other.sources.begin(), other.sources.end());

  // What may differ is recorded as it stands for the whole, whatever the order of merging.
  Provenance& kept = provenance;
  OptionValues all = kept.options;
  all.insert(other.provenance.options.begin(), other.provenance.options.end());
  for (const auto& [name, value] : all) {
    const auto found = other.provenance.options.find(name);
    if (found == other.provenance.options.end() || found->second != kept.options[name]) kept.options[name] = "various";
  }
  if (kept.instruction_set != other.provenance.instruction_set) kept.instruction_set = "various";
  if (kept.software_version != other.provenance.software_version) kept.software_version = "various";
  layout.wavelengths_px = std::min(layout.wavelengths_px, other.layout.wavelengths_px);
}

std::size_t Tally::count(Source::Status status) const { return std::ranges::count(sources, status, &Source::status); }

int Tally::groups_used() const {
  return static_cast<int>(std::ranges::count_if(sums, [](const auto& group) { return !group.empty(); }));
}

std::vector<std::int64_t> sums_of_votes(const std::vector<std::vector<std::int64_t>>& votes) {
  std::vector<std::int64_t> sums;
  for (const std::vector<std::int64_t>& scale : votes) {
    const auto total = static_cast<double>(std::max<std::int64_t>(1, std::reduce(scale.begin(), scale.end())));
    // Rounding the running total, not each bin, keeps the sum exact.
    std::int64_t seen = 0, given = 0;
    for (const std::int64_t count : scale) {
      seen += count;
      sums.push_back(std::llround(static_cast<double>(seen) / total * units_per_weight) - given);
      given += sums.back();
    }
  }
  return sums;
}

std::vector<std::int64_t> sums_of_solid_angles(std::initializer_list<std::span<const double>> parts) {
  std::vector<std::int64_t> sums;
  for (const std::span<const double> part : parts) {
    sums.resize(sums.size() + part.size());
    std::ranges::transform(part, sums.end() - std::ssize(part), [](double steradians) {
      return steradians == 0 ? 0 : std::llround(steradians * units_per_weight);
    });
  }
  return sums;
}

std::string difference_in_method(const Tally& first, const Tally& second, Sources allowed) {
  if (first.layout.kind != second.layout.kind) {
    return fmt::format("kind ({} and {})", name_of(first.layout.kind), name_of(second.layout.kind));
  }
  const Provenance &a = first.provenance, &b = second.provenance;
  if (a.method_version != b.method_version)
    return fmt::format("method_version ({} and {})", a.method_version, b.method_version);
  OptionValues all = a.options;
  all.insert(b.options.begin(), b.options.end());
  for (const auto& [name, unused] : all) {
    const auto value = [&name](const OptionValues& options) {
      return options.contains(name) ? options.at(name) : "not given";
    };
    if (value(a.options) != value(b.options) && !may_differ(name, all) &&
        !(allowed == Sources::mixed && describes_files(name))) {
      return fmt::format("--{} ({} and {})", name, value(a.options), value(b.options));
    }
  }
  return first.layout.size() == second.layout.size() ? "" : "the number of bins";
}

void merge_into(Tally& whole, const Tally& part, Sources allowed) {
  // A difference in method is the more basic fault, and adding reports it.
  const bool comparable = difference_in_method(whole, part, allowed).empty();
  std::unordered_multimap<std::uint64_t, const Source*> incoming;
  for (const Source& source : part.sources) {
    if (source.status == Source::Status::measured && comparable) incoming.emplace(source.hash, &source);
  }
  for (const Source& source : whole.sources) {
    for (auto [other, end] = incoming.equal_range(source.hash); other != end; ++other) {
      if (source.status == Source::Status::measured && same_name(source.name, other->second->name)) {
        throw Error(fmt::format("both hold {}, which would count twice; merge priors of different files", source.name));
      }
    }
  }
  whole.add(part, allowed);
}

}  // namespace sceneprior
