#pragma once

#include <string>

namespace sceneprior {

std::string software_version();

/// The SIMD instruction set that the kernels use on this processor, such as "AVX2".
std::string instruction_set();

}  // namespace sceneprior
