#pragma once

#include <hwy/targets.h>

#include <catch2/catch_test_macros.hpp>

namespace sceneprior::testing {

/// Runs `body` once for each instruction set that was built and that this processor has.
template <typename Body>
void on_each_instruction_set(const Body& body) {
  for (const std::int64_t target : {HWY_AVX3, HWY_AVX2, HWY_SSE2, HWY_NEON}) {
    hwy::SetSupportedTargetsForTest(0);
    if ((hwy::SupportedTargets() & target) == 0) continue;
    hwy::SetSupportedTargetsForTest(target);
    INFO(hwy::TargetName(target));
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace sceneprior::testing
