#include "sceneprior/core/version.hpp"

#include <hwy/targets.h>

namespace sceneprior {

std::string software_version() { return SCENEPRIOR_VERSION; }

std::string instruction_set() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

}  // namespace sceneprior
