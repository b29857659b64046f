"""Figures, drawn with matplotlib."""

from typing import Any

from matplotlib.rcsetup import cycler

# Okabe and Ito's colours stay distinct for colour-blind readers. Fonts are embedded as text that journals can edit.
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "svg.fonttype": "none",
}
FLAT_LINE: dict[str, Any] = {"color": "0.6", "linewidth": 0.7, "linestyle": ":"}
