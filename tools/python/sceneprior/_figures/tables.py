"""Figures of the tables that predict, fit and fit-cues write."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from . import FLAT_LINE

# For each kind of trial that has both cues: what it is called, and what lies along x.
TWO_CUE_PANELS = {
    "both": ("larger, with both cues", "Mean of the cues"),
    "both, by conflict": ("larger, with both cues", "Second cue less the first"),
    "same": ("same", "Second cue less the first"),
}


def _models(table: pd.DataFrame) -> pd.Series:
    if "model" in table:
        return table["model"].str.replace("_", " ")
    return table["prior"].astype(str) + " prior, " + table["encoding"] + " encoding, " + table["estimator"]


def _mark_angles(ax: Axes, stimuli: pd.Series) -> None:
    if stimuli.min() >= 0 and 160 < stimuli.max() <= 180:
        ax.set(xticks=[0, 45, 90, 135, 180], xlim=(0, 180), xlabel="Stimulus (degrees)")


def prediction_figure(tables: Mapping[str, pd.DataFrame]) -> Figure:
    titles = {
        "bias": "Bias",
        "sd": "SD of the estimate",
        "threshold": "Threshold at d' = 1",
        "relative_bias": "Relative bias",
    }
    names = [name for name in titles if any(name in table for table in tables.values())]
    figure = Figure((2.7 * len(names), 2.8), layout="constrained")
    for name, ax in zip(names, figure.subplots(1, len(names), squeeze=False)[0], strict=True):
        ax.set(xlabel="Stimulus", ylabel=titles[name])
        for index, (label, table) in enumerate(tables.items()):
            if name in table:
                ax.plot(table["stimulus"], table[name], color=f"C{index}", label=label)
                _mark_angles(ax, table["stimulus"])
        if "bias" in name:
            ax.axhline(0, **FLAT_LINE)
        else:
            # Where the mean estimate hardly moves, the threshold has no bound.
            typical = max(table[name].median() for table in tables.values())
            ax.set_ylim(0, min(ax.get_ylim()[1], 5 * typical))
    if len(tables) > 1:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def _draw_scores(fits: pd.DataFrame, figure: FigureBase) -> None:
    """Each observer's held-out score less their own score under the model that is best overall."""
    weighted = fits.assign(model=_models(fits), total=fits["heldout_log_likelihood"] * fits["trials"])
    sums = weighted.groupby(["model", "observer"], dropna=False)[["total", "trials"]].sum()
    scores = (sums["total"] / sums["trials"]).unstack()
    scores = scores.loc[scores.mean(axis=1).sort_values().index]
    differences = scores - scores.iloc[-1]
    ax = figure.add_subplot()
    ax.axvline(0, **FLAT_LINE)
    ax.plot(differences.to_numpy(), range(len(scores)), ".", color="0.75", markersize=3)
    ax.errorbar(differences.mean(axis=1), range(len(scores)), xerr=differences.sem(axis=1), fmt="o", markersize=4)
    ax.set_yticks(range(len(scores)), scores.index, fontsize=8)
    ax.set(
        xlabel="Held-out log likelihood less the best model's (nats a trial)\n"
        "for each observer, with the mean and its SE",
        ylim=(-0.6, len(scores) - 0.4),
    )


def _panels(curves: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    """The kind of trial, the title and the rows of each panel."""
    labelled = curves.assign(model=_models(curves), task=curves.get("task", ""))
    panels = []
    for (condition, task), rows in labelled.groupby(["condition", "task"], dropna=False):
        named = "" if pd.isna(condition) else f"condition {condition:g}" if isinstance(condition, float) else condition
        title = TWO_CUE_PANELS[task][0] if task in TWO_CUE_PANELS else task and f"larger, with {task}"
        panels.append((task, "\n".join(filter(None, [title, named])), rows))
    return panels


def _grid(curves: pd.DataFrame) -> tuple[int, int]:
    count = len(_panels(curves))
    columns = min(count, 4)
    return -(-count // columns), columns


def _draw_curves(curves: pd.DataFrame, figure: FigureBase) -> None:
    """Means over observers, with a panel for each condition and kind of trial."""
    axes = figure.subplots(*_grid(curves), squeeze=False, sharey=True)
    colours = {model: f"C{index}" for index, model in enumerate(_models(curves).unique())}
    handles: dict[str, Any] = {}
    for ax, (task, title, panel) in zip(axes.flat, _panels(curves), strict=False):
        for model, rows in panel.groupby("model", sort=False):
            (handles[model],) = ax.plot(rows.groupby("stimulus")["predicted"].mean(), color=colours[model])
        observed = panel[panel["model"] == panel["model"].iloc[0]].groupby("stimulus")["observed"]
        handles["observed (mean and SE of observers)"] = ax.errorbar(
            observed.mean().index, observed.mean(), observed.sem(), fmt="o", color="k", markersize=3, linewidth=0.8
        )
        ax.set(title=title, xlabel=TWO_CUE_PANELS[task][1] if task in TWO_CUE_PANELS else "Stimulus")
        if not task:
            ax.axhline(0, **FLAT_LINE)
            _mark_angles(ax, panel["stimulus"])
    for ax in axes.flat:
        ax.set_visible(ax.has_data())
    for ax in axes[:, 0]:
        ax.set_ylabel("Proportion" if "task" in curves else "Response less stimulus")
    figure.legend(
        handles.values(), handles.keys(), loc="outside upper center", ncols=4 if "task" in curves else 2, fontsize=8
    )


def fit_figure(fits: pd.DataFrame | None, curves: pd.DataFrame | None) -> Figure:
    parts: list[tuple[Callable[[Any, FigureBase], None], pd.DataFrame, float]] = []
    if curves is not None:
        parts.append((_draw_curves, curves, 1.0 + 2.0 * _grid(curves)[0]))
    if fits is not None:
        parts.append((_draw_scores, fits, 0.95 + 0.2 * _models(fits).nunique()))
    heights = [height for _, _, height in parts]
    figure = Figure((9.5 if curves is not None and "task" in curves else 7.2, sum(heights)), layout="constrained")
    for (draw, table, _), part in zip(
        parts, figure.subfigures(len(parts), 1, squeeze=False, height_ratios=heights)[:, 0], strict=True
    ):
        draw(table, part)
    return figure
