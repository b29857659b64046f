"""Natural scene statistics: measure priors from images and scans, and run Bayesian observers on them.

Keyword options are those of the ``sceneprior`` program, with ``_`` for ``-``. Angles are in degrees.
"""

from . import _core
from ._errors import Error, FrameError, SkippedWarning, UsageError
from ._measure import measure_orientation, measure_slant_tilt
from ._prior import Prior, compare, load, merge, shipped_priors
from ._trials import Fit, Posterior, choose, fit, fit_cues, map, posterior, predict

__version__: str = _core.version()
__all__ = [
    "Error",
    "Fit",
    "FrameError",
    "Posterior",
    "Prior",
    "SkippedWarning",
    "UsageError",
    "choose",
    "compare",
    "fit",
    "fit_cues",
    "load",
    "map",
    "measure_orientation",
    "measure_slant_tilt",
    "merge",
    "posterior",
    "predict",
    "shipped_priors",
]
