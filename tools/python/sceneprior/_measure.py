"""The two measurements."""

from __future__ import annotations

import itertools
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays, _core, _dask
from ._convert import PathLike, keywords
from ._errors import SkippedWarning, UsageError
from ._prior import Prior
from ._progress import Progress, reporting

if TYPE_CHECKING:
    from distributed import Client

Sources = PathLike | Iterable[Any]


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _add_arrays(run: _core.Run, kind: str, sources: Iterator[Any], total: int, report: Progress) -> None:
    prepare = (
        _arrays.as_pixels if kind == "orientation" else _arrays.as_depth if run.takes_depth() else _arrays.as_points
    )
    done = 0
    for are_paths, group in itertools.groupby(sources, _is_path):
        if are_paths:
            run.add_files(*run.list_files([os.fspath(path) for path in group]), "")
            continue
        for batch in _arrays.batches(group, prepare, lasting=total > 0):
            run.add_arrays(batch)
            report(done := done + len(batch), total)


def measure(
    run: _core.Run, kind: str, sources: Sources, output: str, client: Client | None, report: Progress
) -> _core.Measured:
    are_points = kind != "orientation" and not run.takes_depth()
    single = _is_path(sources) or (
        isinstance(sources, np.ndarray) and sources.dtype.kind not in "OU" and _arrays.is_one(sources, are_points)
    )
    items: Any = [sources] if single else sources
    total = len(items) if isinstance(items, list | tuple | np.ndarray) else 0
    # Paths are gathered first, so that any number of them get the program's own runner with its checkpoints.
    paths: list[Any] = []
    rest = iter(items)
    for item in rest:
        if not _is_path(item):
            if client is not None:
                raise UsageError(
                    "client= spreads files over workers; measure arrays where they are, and merge the priors"
                )
            _core.check_replaceable_by_prior(output)
            _add_arrays(run, kind, itertools.chain(paths, [item], rest), total, report)
            break
        paths.append(os.fspath(item))
    else:
        if client is None:
            return run.measure_paths(paths, output, report)
        _core.check_replaceable_by_prior(output)
        _dask.add_files(run, kind, paths, client, report)
    measured = run.finished()
    if output:
        measured.prior.save(output)
    return measured


def _prior(
    kind: str,
    sources: Sources,
    output: PathLike | None,
    client: Client | None,
    progress: bool | Progress | None,
    options: dict[str, Any],
) -> Prior:
    run = _core.Run(kind, keywords(options))
    with reporting(progress) as report:
        measured = measure(run, kind, sources, os.fspath(output or ""), client, report)
    for message in [] if run.skips_bad() else measured.skipped():
        warnings.warn(message, SkippedWarning, stacklevel=3)
    named_after = output or (sources if isinstance(sources, str | os.PathLike) else "")
    return Prior(measured.prior, Path(named_after).stem or "measured")


def measure_orientation(
    sources: Sources,
    *,
    output: PathLike | None = None,
    client: Client | None = None,
    progress: bool | Progress | None = None,
    **options: Any,
) -> Prior:
    """Measures an edge-orientation prior.

    Args:
        sources: Files, folders or arrays, alone or from any iterable. An array is (height, width) or (height, width,
            channels) in RGB order. ``uint8`` is taken as sRGB and every other type as linear, unless ``transfer`` says.
        output: Also write the prior here. A run over files then keeps a checkpoint beside it.
        client: Spread the files over the workers of this Dask client.
        progress: Whether to show progress, or a function of the number done and the total.
        **options: Those of ``sceneprior orientation --help``, such as ``scales=5`` or ``preset="girshick"``.

    A file that cannot be used is left out, with a SkippedWarning.
    """
    return _prior("orientation", sources, output, client, progress, options)


def measure_slant_tilt(
    sources: Sources,
    *,
    output: PathLike | None = None,
    client: Client | None = None,
    progress: bool | Progress | None = None,
    **options: Any,
) -> Prior:
    """Measures a slant/tilt prior.

    Takes the arguments of ``measure_orientation``, and the options of ``sceneprior slant-tilt --help``. An array is
    (points, 3 or more) with x, y and z first, or a depth image if ``intrinsics`` is given. A bare array of three
    dimensions is a stack of scans; put one organised scan in a list.

    Raises:
        FrameError: If a scan's viewpoint or up axis is unknown or plainly wrong.
    """
    return _prior("slant-tilt", sources, output, client, progress, options)
