#include "sceneprior/core/memory.hpp"

#include <malloc.h>

namespace sceneprior {

void reuse_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

}  // namespace sceneprior
