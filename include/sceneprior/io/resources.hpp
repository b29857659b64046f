#pragma once

#include <string>
#include <vector>

#include "sceneprior/core/options.hpp"

namespace sceneprior {

/// The folder that holds this installation's `bin`, `lib` and `share`.
std::string installation_folder();

std::vector<std::string> shipped_priors();
std::vector<std::string> shipped_presets();

/// `path_or_name` itself if that file exists, else the shipped prior of that name. Throws Error if there is neither.
std::string locate_prior(const std::string& path_or_name);

/// Sets options from a shipped preset or a TOML file. A key that is no option is an error.
void apply_preset(const std::string& name_or_path, const OptionTable& options);

}  // namespace sceneprior
