"""Draws line charts side by side, as an SVG file that is the same in every run."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000"]
"""Okabe and Ito's, which colour-blind readers can tell apart."""
DASHES = ["-", "--", ":"]


@dataclass
class Curve:
    name: str
    points: list[tuple[float, float]]
    colour: int
    dash: int = 0


def draw(path: Path, charts: dict[str, list[Curve]], labels: tuple[str, str], logarithmic: bool = False) -> None:
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "waferc", "font.size": 9}):
        figure = Figure(figsize=(3.8 * len(charts), 4.2), layout="constrained")
        for index, (title, curves) in enumerate(charts.items(), 1):
            axes = figure.add_subplot(1, len(charts), index, title=title, xlabel=labels[0], ylabel=labels[1])
            for curve in curves:
                xs, ys = zip(*curve.points, strict=True)
                axes.plot(xs, ys, color=COLOURS[curve.colour], linestyle=DASHES[curve.dash], label=curve.name)
            if logarithmic:
                axes.set(xscale="log", yscale="log")
                axes.minorticks_off()
            axes.grid(color="#dddddd")
            axes.legend(fontsize=8, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.18), frameon=False)
        figure.savefig(path, metadata={"Date": None, "Creator": None})
