#pragma once

#include <stdexcept>

namespace sceneprior {

/// Bad input or a failed operation. The message names the file, the cause and the remedy.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An option with a wrong value, or options that cannot be combined.
struct UsageError : Error {
  using Error::Error;
};

/// A scan whose viewpoint or up axis is unknown or plainly wrong. It would give a plausible and wrong prior.
struct FrameError : Error {
  using Error::Error;
};

/// The caller asked a long task to stop.
struct Interrupted : Error {
  using Error::Error;
};

}  // namespace sceneprior
