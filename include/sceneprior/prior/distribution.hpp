#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sceneprior/core/table.hpp"
#include "sceneprior/prior/prior.hpp"

namespace sceneprior {

enum class Space { line, orientation, direction, slant, tilt, slant_tilt };
inline constexpr const char* space_names = "line|orientation|direction|slant|tilt|slant_tilt";

/// A prior as inference needs it: a formula, or a density in a table, on any scale.
struct Distribution {
  enum class Form { uniform, isotropic, gaussian, von_mises, cardinal, curve, attitudes };

  std::string name = "uniform";
  Form form = Form::uniform;
  std::optional<Space> space;  ///< the one that it implies
  double mean = 0, sd = 0;

  std::vector<double> values;   ///< a curve's abscissae, rising
  std::vector<double> density;  ///< at those, or by band x slant x tilt

  Axis slant, tilt;
  std::vector<Window> bands;         ///< rising; one window from -90 to 90 if elevation plays no part
  std::vector<double> band_weights;  ///< their solid angles

  /// `uniform`, `isotropic`, `cardinal`, `gaussian:MEAN,SD` or `vonmises:MEAN,SD`; nothing for other text.
  static std::optional<Distribution> from_formula(std::string_view text);
  static Distribution from_prior(const Prior& prior, std::string name);
  /// From a table as `export_table` writes it, in any convention.
  static Distribution from_table(const Table& table);
};

enum class TiltConvention { sceneprior, syns, burge };

struct ExportOptions {
  std::optional<double> wavelength_px;
  bool literature_bands = false;
  std::vector<double> elevation_deg;
  TiltConvention tilt = TiltConvention::sceneprior;

  OptionTable table();
};

/// What `export` writes: some of a prior's rows, pooled, with tilt in the chosen convention.
struct Export {
  Layout layout;
  std::string tilt_name = "tilt";  ///< names the convention
  std::vector<double> tilts_deg;
  std::vector<Window> bands;
  std::vector<double> weight, rejected_solid_angle, inclination_probability, probability;
  Band band;
};

Export select_for_export(const Prior& prior, const ExportOptions& options);
Table export_table(const Export& selection);

}  // namespace sceneprior
