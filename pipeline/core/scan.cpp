#include "sceneprior/core/scan.hpp"

#include <fmt/format.h>

#include "sceneprior/core/error.hpp"
#include "sceneprior/core/limits.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

Scan::Scan(std::size_t count, Vector3 seen_from) : size(count), viewpoint(seen_from) {
  if (count > limits::points) {
    throw Error(fmt::format("it has {}, and the limit is {}; thin it", counted(count, "point"),
                            counted(limits::points, "point")));
  }
  for (Buffer<float>* coordinate : {&x, &y, &z}) *coordinate = Buffer<float>(count);
}

}  // namespace sceneprior
