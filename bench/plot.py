"""Draws accuracy against time."""

from collections.abc import Sequence
from pathlib import Path

from harness import CORPORA, Point
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

OURS, PEERS = "#c2410c", "#475569"


def draw(points: Sequence[Point], path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, corpus in zip(figure.subplots(1, len(CORPORA), sharex=True), CORPORA, strict=True):
        own = sorted((point for point in points if point.corpus is corpus), key=lambda point: point.seconds)
        for index, point in enumerate(own):
            colour = OURS if point.name.startswith("Mien") else PEERS
            place = (point.seconds * 1e6, point.macro_f1)
            axes.plot(*place, "o", color=colour)
            # Labels of equally accurate neighbours go on opposite sides.
            below = sum(abs(other.macro_f1 - point.macro_f1) < 0.004 for other in own[:index]) % 2
            side = "right" if point.seconds > 1e-4 else "left"
            axes.annotate(
                point.name, place, (0, -13 if below else 6), textcoords="offset points", ha=side, color=colour
            )
        axes.set(
            xscale="log", title=corpus.title, xlabel="Microseconds a text, on one thread", ylabel="Macro-F1"
        )
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.margins(x=0.1, y=0.15)
        axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "mien"}):
        figure.savefig(path, metadata={"Date": None})
