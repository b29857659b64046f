"""Figures of priors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from .._convert import keywords
from .._prior import Prior
from . import FLAT_LINE

DENSITY_RANGE = (0.01, 30)
COLOURS = "magma"
SLIVER = 0.01


def _new_axes(**properties: Any) -> Axes:
    from matplotlib import pyplot  # noqa: PLC0415 - it starts a window system, which files do not need

    axes: Axes = pyplot.figure().add_subplot(**properties)
    return axes


def _number(value: float) -> str:
    return f"{value:g}".replace("-", "\N{MINUS SIGN}")


def draw_orientations(prior: Prior, ax: Axes, scale: float | None = None, **line: Any) -> None:
    table = prior._core.table(keywords({"scale": scale}))
    # The circle is shown from -22.5, so that the peak at horizontal is whole.
    angles = np.concatenate([table["orientation"] + turn for turn in (-180, 0)])
    density, low, high = (np.tile(table[name], 2) for name in ("density", "density_low", "density_high"))
    shown = (angles >= -24) & (angles <= 159)
    if not ax.lines:
        ax.axhline(1 / 180, **FLAT_LINE)
    (drawn,) = ax.plot(angles[shown], density[shown], **{"label": prior.name, **line})
    ax.fill_between(angles[shown], low[shown], high[shown], color=drawn.get_color(), alpha=0.18, linewidth=0)
    ax.set_xticks([0, 45, 90, 135], ["0\nhorizontal", "45", "90\nvertical", "135"])
    ax.set(xlim=(-22.5, 157.5), xlabel="Edge orientation (degrees)", ylabel="Probability per degree")
    ax.autoscale(axis="y")
    # With few files, a band on the log scale can tower over a trough and pass for a peak.
    highest = max(np.max(np.asarray(curve.get_ydata())) for curve in ax.lines)
    ax.set_ylim(0, min(ax.get_ylim()[1], 1.5 * highest))


def draw_attitudes(prior: Prior, ax: Axes, elevation: Sequence[float] = (-90, 90)) -> None:
    density = prior._core.table(keywords({"elevation": elevation}))["density"].reshape(prior.density.shape[1:])
    slants = np.linspace(0, 90, len(prior.slant) + 1)
    tilts = np.linspace(-180, 180, len(prior.tilt) + 1) + 180 / len(prior.tilt)
    polar = ax.name == "polar"
    ax.pcolormesh(
        np.radians(tilts) if polar else tilts,
        slants,
        density,
        norm=LogNorm(*DENSITY_RANGE),
        cmap=COLOURS,
        rasterized=True,
    )
    if polar:
        _dress_disc(ax)
    else:
        ax.set(xlabel="Tilt (degrees)", ylabel="Slant (degrees)", xticks=[-90, 0, 90, 180])


def _dress_disc(ax: Axes) -> None:
    ax.set_xticks(np.radians([0, 90, 180, 270]), ["0", "90", "180", _number(-90)], fontsize=7)
    ax.set_yticks([30, 60], ["30", "60"], fontsize=6, color="0.8")
    ax.set_ylim(0, 90)
    ax.tick_params(axis="x", pad=-2)
    ax.grid(color="0.7", linewidth=0.4, alpha=0.6)


def draw_one(prior: Prior, ax: Axes | None, **options: Any) -> Axes:
    if prior.kind == "orientation":
        draw_orientations(prior, ax := ax or _new_axes(), **options)
        if len(ax.get_legend_handles_labels()[0]) > 1:
            ax.legend()
    else:
        draw_attitudes(prior, ax := ax or _new_axes(projection="polar"), **options)
    return ax


def overlay(priors: Sequence[Prior], ax: Axes) -> None:
    for prior in priors:
        count = f" ({prior.views.max():,.0f} images)" if prior.wavelength[0] > 0 else ""
        draw_orientations(prior, ax, label=prior.name + count)
    key = [Line2D([], [], label="no preference", **FLAT_LINE)]
    if any(np.isfinite(prior.density_low).any() for prior in priors):
        key.insert(0, Line2D([], [], label="pointwise 95% band", color="0.85", linewidth=7, solid_capstyle="butt"))
    ax.legend(handles=ax.get_legend_handles_labels()[0] + key, loc="upper center", bbox_to_anchor=(0.38, 1), fontsize=8)


def orientation_figure(priors: Sequence[Prior], by_scale: bool) -> Figure:
    if not by_scale:
        figure = Figure((6.4, 3.6), layout="constrained")
        overlay(priors, figure.add_subplot())
        return figure
    count = max(len(prior.wavelength) for prior in priors)
    figure = Figure((2.4 * count + 0.6, 3.1), layout="constrained")
    axes = figure.subplots(1, count, squeeze=False)[0]
    for index, prior in enumerate(priors):
        names = prior._core.summarize("all")["scale"]
        for ax, wavelength, views, name in zip(axes, prior.wavelength, prior.views, names, strict=False):
            # A table has no scales, so it is drawn beside every one.
            for own in axes if wavelength == 0 else [ax] if views > 0 else []:
                draw_orientations(prior, own, wavelength or None, color=f"C{index}")
            if wavelength > 0 and name not in ax.get_title():
                ax.set_title(" / ".join(filter(None, [ax.get_title(), name])))
    for ax in axes:
        ax.set_ylim(0, max(other.get_ylim()[1] for other in axes))
        ax.label_outer()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def attitude_figure(priors: Sequence[Prior], bands: Sequence[float] = ()) -> Figure:
    """A row for each prior and a disc for each band of 22.5 degrees, given by its lower edge."""
    summaries = [prior._core.summarize("literature") for prior in priors]
    bands = bands or sorted({low for summary in summaries for low in summary["elevation_from"]})
    # Laid out in inches: a layout engine would take longer than all the drawing.
    disc, across, down = 1.2, 1.7, 2.0
    width, height = max(across * len(bands) + 1.3, 6), down * len(priors) + 0.7
    figure = Figure((width, height))
    left = (width - across * len(bands)) / 2

    def add_disc(row: int, column: int) -> Axes:
        place = ((left + across * column) / width, 1 - (0.65 + disc + down * row) / height, disc / width, disc / height)
        return figure.add_axes(place, projection="polar")

    axes = [[add_disc(row, column) for column in range(len(bands))] for row in range(len(priors))]
    for prior, summary, row in zip(priors, summaries, axes, strict=True):
        for low, ax in zip(bands, row, strict=True):
            found = np.flatnonzero(summary["elevation_from"] == low)
            if found.size > 0 and summary["solid_angle"][found[0]] > 0:
                draw_attitudes(prior, ax, (low, low + 22.5))
            else:
                ax.set(xticks=[], yticks=[], facecolor="0.95")
                ax.spines["polar"].set_color("0.8")
            if found.size == 0:
                ax.set_xlabel("no returns", fontsize=7.5, color="0.4")
            elif prior.attrs["method_version"] > 0:
                coverage, rejected = (summary[name][found[0]] for name in ("coverage", "rejected"))
                share = f"{coverage:.0%}" if coverage >= SLIVER else "under 1%"
                if coverage < SLIVER:
                    ax.add_artist(Circle((0.5, 0.5), 0.5, transform=ax.transAxes, color="white", alpha=0.65))
                ax.set_xlabel(f"coverage {share}\nrejected {rejected:.0%}", fontsize=7.5, labelpad=1)
        row[0].set_ylabel(prior.name, labelpad=22, fontweight="bold")
    for low, ax in zip(bands, axes[0], strict=True):
        ax.set_title(
            f"elevation {_number(low)} to {_number(low + 22.5)}\nnadir angle {low + 90:g} to {low + 112.5:g}",
            fontsize=8,
            y=1.14,
        )
    colours = ScalarMappable(LogNorm(*DENSITY_RANGE), COLOURS)
    scale = figure.add_axes(
        ((left + across * len(bands) - 0.15) / width, 0.5 - 0.8 / height, 0.1 / width, 1.7 / height)
    )
    figure.colorbar(colours, cax=scale, label="Probability per steradian", extend="both")
    figure.supxlabel(
        "Slant is the radius and tilt the angle, in degrees: floors lie below the centre and ceilings above", fontsize=8
    )
    return figure
