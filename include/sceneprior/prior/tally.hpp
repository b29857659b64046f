#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sceneprior/core/axis.hpp"
#include "sceneprior/core/options.hpp"

namespace sceneprior {

enum class PriorKind { orientation, slant_tilt };

inline const char* name_of(PriorKind kind) { return kind == PriorKind::orientation ? "orientation" : "slant_tilt"; }

/// Sources are added up in this many groups, which are the replicates of every interval.
inline constexpr int group_count = 64;
/// The integer that stands for one view at one scale, or for one steradian.
inline constexpr double units_per_weight = 0x1p32;

/// The bins of a prior. A "row" is a scale of an orientation prior, or an elevation band of a slant/tilt prior.
struct Layout {
  PriorKind kind = PriorKind::orientation;
  std::vector<double> wavelengths_px;     ///< a single 0 for a prior that was not measured
  std::vector<double> cycles_per_degree;  ///< empty unless the camera's resolution was given
  Axis orientation, elevation, slant, tilt, inclination;

  int rows() const {
    return kind == PriorKind::orientation ? static_cast<int>(wavelengths_px.size()) : elevation.count;
  }
  std::size_t row_size() const { return kind == PriorKind::orientation ? orientation.count : slant.count * tilt.count; }

  /// A group's sums are the histogram's rows; then, for slant and tilt, each band's inclinations and what it rejected.
  std::size_t inclination_start() const { return rows() * row_size(); }
  std::size_t rejected_start() const { return inclination_start() + elevation.count * inclination.count; }
  std::size_t size() const { return rejected_start() + elevation.count; }
};

struct Provenance {
  int method_version = 0;
  std::string software_version, instruction_set;
  OptionValues options;
};

/// One image, or one scan of a file.
struct Source {
  enum class Status { measured, empty, skipped };
  static constexpr const char* status_names = "measured|empty|skipped";

  std::string name;
  int scan = 0;  ///< its number within a file of several
  std::uint64_t hash = 0;
  int group = 0;
  Status status = Status::measured;
  std::string note;                         ///< why it gave nothing, or what was done to it
  std::vector<double> figures;              ///< named by `source_figure_names`; none unless it was read
  std::int64_t bytes = 0, modified_ns = 0;  ///< by which a resumed run knows that the file is as it was
};

std::span<const char* const> source_figure_names(PriorKind kind);

/// `mixed` sources come from several scanners or cameras, and so may have been read with different options.
enum class Sources { alike, mixed };

/// Everything that was measured, in a form that adds exactly.
struct Tally {
  Layout layout;
  Provenance provenance;
  std::array<std::vector<std::int64_t>, group_count> sums;  ///< empty for a group with no source
  std::vector<Source> sources;

  void add(int group, std::span<const std::int64_t> counts);
  /// Adds another part of the same run. Throws Error, naming the difference, unless it was measured in the same way.
  void add(const Tally& other, Sources allowed = Sources::alike);
  std::size_t count(Source::Status status) const;
  int groups_used() const;
};

/// One source's sums. Each scale that has votes adds up to exactly one view.
std::vector<std::int64_t> sums_of_votes(const std::vector<std::vector<std::int64_t>>& votes);
std::vector<std::int64_t> sums_of_solid_angles(std::initializer_list<std::span<const double>> parts);

/// Adds `part` to `whole`. Throws Error, naming the difference, unless both were measured in the same way and they
/// share no source.
void merge_into(Tally& whole, const Tally& part, Sources allowed = Sources::alike);

/// The name of the first option or property in which two tallies differ, with both values; empty if there is none.
std::string difference_in_method(const Tally& first, const Tally& second, Sources allowed = Sources::alike);

}  // namespace sceneprior
