"""Measured priors."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._convert import PathLike, columns, keywords
from ._errors import Error, UsageError

if TYPE_CHECKING:
    import pandas as pd
    import xarray
    from matplotlib.axes import Axes

Floats = NDArray[np.float64]


def frame(cells: dict[str, Any]) -> pd.DataFrame:
    import pandas as pd  # noqa: PLC0415 - slow to import, and many uses do without it

    return pd.DataFrame(cells, copy=False)


class Prior:
    """A prior over orientations or attitudes. The file's datasets are its read-only array attributes."""

    probability: Floats
    density: Floats
    density_low: Floats
    density_high: Floats
    orientation: Floats
    wavelength: Floats
    views: Floats
    elevation: Floats
    slant: Floats
    tilt: Floats
    solid_angle: Floats
    rejected_solid_angle: Floats
    inclination: Floats
    inclination_probability: Floats

    def __init__(self, core: _core.Prior, name: str) -> None:
        self._core = core
        self.name = name
        self.attrs: dict[str, Any] = core.attributes()
        self.kind: str = self.attrs["kind"]
        vars(self).update({key: values for key, (_, values) in core.datasets().items()})

    def __repr__(self) -> str:
        return f"<sceneprior.Prior {self.name!r}: {self.kind}, density {self.density.shape}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _decode, (self._core.encode(), self.name)

    @cached_property
    def sums(self) -> NDArray[np.int64]:
        """The exact integers from which the histogram is derived, by group."""
        return self._core.sums().reshape(-1, *self.probability.shape)

    @property
    def sources(self) -> pd.DataFrame:
        """A row for each image or scan: what it gave, or why it was skipped."""
        return frame(self._core.sources())

    @property
    def _distribution(self) -> _core.Distribution:
        return _core.Distribution.of_prior(self._core, self.name)

    def summary(self, bands: str = "literature") -> pd.DataFrame:
        """The figures of ``sceneprior show``, with their 95% intervals."""
        return frame(self._core.summarize(bands))

    def save(self, path: PathLike) -> None:
        """Writes the HDF5 file, atomically. A file that is not a prior is never replaced."""
        self._core.save(os.fspath(path))

    def export(self, path: PathLike, **options: Any) -> None:
        """Writes CSV or MAT, with the options of ``sceneprior export``."""
        self._core.export(os.fspath(path), keywords(options))

    def to_xarray(self) -> xarray.Dataset:
        """The datasets with their coordinates."""
        import xarray  # noqa: PLC0415 - slow to import

        return xarray.Dataset(self._core.datasets(), attrs={**self.attrs, "options": json.dumps(self.attrs["options"])})

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draws the density on one axes.

        An orientation prior takes ``scale=WAVELENGTH`` and matplotlib's line properties. A slant/tilt prior takes
        ``elevation=(LOW, HIGH)``, and is drawn as a disc on polar axes or as a rectangle on others.
        """
        from ._figures import priors  # noqa: PLC0415 - matplotlib is slow to import

        return priors.draw_one(self, ax, **options)

    def pdf(self, angle: ArrayLike, tilt: ArrayLike | None = None, *, elevation: ArrayLike | None = None) -> Floats:
        """The density that inference uses: per degree at an orientation, or per steradian at a slant and tilt."""
        if (tilt is None) != (self.kind == "orientation"):
            raise UsageError("give an orientation prior one angle, and a slant/tilt prior a slant and a tilt")
        places = {"orientation" if tilt is None else "slant": angle, "tilt": tilt, "elevation": elevation}
        given = {name: values for name, values in places.items() if values is not None}
        arrays = np.broadcast_arrays(*given.values())
        flat = dict(zip(given, (array.ravel() for array in arrays), strict=True))
        return self._distribution.density_at(columns(flat)).reshape(arrays[0].shape)

    def sample(
        self, size: int, *, elevation: float | None = None, seed: int | np.random.Generator | None = None
    ) -> Floats:
        """Draws from the density: ``size`` orientations, or ``size`` rows of slant and tilt."""
        random = np.random.default_rng(seed)
        if self.kind == "orientation":
            step = 0.05
            cells = np.arange(0, 180, step)[:, None]
            weights = self.pdf(cells[:, 0] + step / 2)
        else:
            step = 0.5
            cells = step * np.mgrid[0:180, -360:360].reshape(2, -1).T
            slant, tilt = (cells + step / 2).T
            weights = self.pdf(slant, tilt, elevation=elevation) * np.sin(np.radians(slant))
        drawn: Floats = random.choice(cells, size, p=weights / weights.sum()) + step * random.random(
            (size, cells.shape[1])
        )
        return drawn[:, 0] if self.kind == "orientation" else drawn


def _decode(encoded: bytes, name: str) -> Prior:
    return Prior(_core.decode(encoded), name)


def load(path_or_name: PathLike) -> Prior:
    """Reads an HDF5 prior, a CSV export, or a shipped prior by name."""
    return Prior(_core.load(os.fspath(path_or_name)), Path(path_or_name).stem)


def _loaded(prior: Prior | PathLike) -> Prior:
    return prior if isinstance(prior, Prior) else load(prior)


def merge(priors: Iterable[Prior | PathLike], **options: Any) -> Prior:
    """Joins priors of different sources exactly, with the options of ``sceneprior merge``.

    Raises:
        Error: If they overlap or were measured differently.
    """
    if isinstance(priors, str | os.PathLike):
        raise Error("give merge a list of priors")
    return Prior(_core.merge([_loaded(prior)._core for prior in priors], keywords(options)), "merged")


def compare(first: Prior | PathLike, second: Prior | PathLike, bands: str = "literature") -> pd.DataFrame:
    """The table of ``sceneprior compare``: differences with intervals, the divergence, and a permutation test."""
    return frame(_core.compare(_loaded(first)._core, _loaded(second)._core, bands))


def shipped_priors() -> list[str]:
    """The names that can stand in place of a file."""
    return _core.shipped_priors()
