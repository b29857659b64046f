"""What a user would write with NumPy and SciPy instead."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import i0e

import sceneprior

Array = NDArray[Any]


def doubled(degrees: Any) -> Array:
    return np.stack([np.cos(np.radians(2 * degrees)), np.sin(np.radians(2 * degrees))], -1)


def normals(slant: Any, tilt: Any) -> Array:
    slant, tilt = np.radians(slant), np.radians(tilt)
    return np.stack([np.sin(slant) * np.cos(tilt), np.sin(slant) * np.sin(tilt), np.cos(slant)], -1)


def _on_grid(pulls: Array, points: Array, log_prior: Array, areas: Any) -> Array:
    """The best grid point and the mean vector, in blocks that stay in the cache."""
    points, log_prior, rows = points.astype("f4"), log_prior.astype("f4"), []
    for block in np.array_split(pulls.astype("f4"), len(pulls) * len(points) // 200_000 + 1):
        logs = block @ points.T + log_prior
        weights = np.exp(logs - logs.max(1, keepdims=True)) * areas
        rows.append(np.c_[points[logs.argmax(1), :2], weights @ points / weights.sum(1, keepdims=True)])
    return np.vstack(rows)


def map_orientations(cues: pd.DataFrame, prior: sceneprior.Prior) -> Array:
    grid = np.arange(0, 180, 0.25)
    pulls = [doubled(cues[name].to_numpy()) / np.radians(2 * cues[[f"{name}_sigma"]].to_numpy()) ** 2 for name in "ab"]
    return _on_grid(pulls[0] + pulls[1], doubled(grid), np.log(prior.pdf(grid)), 1)


def map_attitudes(cues: pd.DataFrame, prior: sceneprior.Prior) -> Array:
    slant, tilt = np.mgrid[0:90, -180:180].reshape(2, -1) + np.array([[0.5], [0]])
    pulls = (
        normals(cues["a_slant"].to_numpy(), cues["a_tilt"].to_numpy()) / np.radians(cues[["a_sigma"]].to_numpy()) ** 2
    )
    return _on_grid(pulls, normals(slant, tilt), np.log(prior.pdf(slant, tilt)), np.sin(np.radians(slant)).astype("f4"))


def csv_to_csv(path: str, solve: Callable[[pd.DataFrame], Array]) -> None:
    cues = pd.read_csv(path)
    cues.join(pd.DataFrame(solve(cues))).to_csv("peer.csv", index=False)


def cross_validate(trials: pd.DataFrame, prior: sceneprior.Prior, efficient: bool, mean: bool) -> float:
    """The likelihood of `fit` for one observer and one model: a fit to all trials, then to each of five folds."""
    grid = np.arange(180.0)
    density = prior.pdf(grid)

    def encode(values: Array) -> Array:
        cumulative = 180 * np.r_[0, np.cumsum(density)] / density.sum()
        return np.interp(values % 180, np.arange(181), cumulative) if efficient else values

    def von_mises(first: Array, second: Array, sigma: float) -> Array:
        kappa = np.radians(2 * sigma) ** -2
        return np.asarray(np.exp(kappa * (doubled(first) @ doubled(second).T - 1)) / (180 * i0e(kappa)))

    def cost(parameters: Array, stimuli: Array, responses: Array) -> float:
        sigma, motor, lapse = np.exp(parameters)
        posteriors = von_mises(grid, encode(grid), sigma) * density
        estimates = (
            np.degrees(np.arctan2(*(posteriors @ doubled(grid)).T[::-1])) / 2 if mean else grid[posteriors.argmax(1)]
        )
        chances = (von_mises(encode(stimuli), grid, sigma) * von_mises(responses, estimates, motor)).sum(1)
        return float(-np.log((1 - lapse) * chances + lapse / 180).sum())

    def fitted(start: Array, data: Array) -> Array:
        bounds = [(-1.6, 4.5), (-1.6, 4.5), (-9, -0.2)]
        return np.asarray(
            minimize(cost, start, tuple(data.T), "Nelder-Mead", bounds=bounds, options={"xatol": 5e-3, "fatol": 1e-2}).x
        )

    data = trials[["stimulus", "response"]].to_numpy()
    best, folds = fitted(np.log([8, 8, 0.03]), data), np.arange(len(data)) % 5
    return -sum(cost(fitted(best, data[folds != fold]), *data[folds == fold].T) for fold in range(5)) / len(data)
