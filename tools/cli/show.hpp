#pragma once

#include <string>

#include "sceneprior/prior/summary.hpp"

namespace sceneprior::cli {

std::string show_as_text(const std::string& name, const Prior& prior, Bands bands);
std::string show_as_json(const Prior& prior, Bands bands);

std::string comparison_as_text(const std::string& first, const std::string& second, const Table& comparison);
std::string comparison_as_json(PriorKind kind, const Table& comparison);

/// The density over orientation, as bars above an axis.
std::string draw_orientations(const Prior& prior, int height);

}  // namespace sceneprior::cli
