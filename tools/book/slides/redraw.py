"""Runs in a chapter's kernel: draw a cell's figures again, for the back of a room.

A slide is wide and low. A figure of that shape can be shown larger, and its words with it.
"""

from typing import Any

import matplotlib
from IPython import get_ipython
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from prederr.plots.slider import Slider, slider

drawn: list[Figure] = []
keep = drawn.append


def forget(cell: Any) -> None:
    if cell.store_history:  # a cell of the page, and not one of the build's own requests
        drawn.clear()


def start() -> None:
    """From now on, keep the figures of the latest cell."""
    matplotlib.rcParams["figure.hooks"] = ["redraw:keep"]
    get_ipython().events.register("pre_run_cell", forget)


def reshape(figure: Figure) -> Figure:
    height = max(2.8, 0.7 * figure.get_figheight())
    figure.set_size_inches(2.25 * height, height)
    for legend in figure.findobj(Legend):
        for label in legend.get_texts():
            label.set_fontsize(10.5)
        if len(figure.axes) == 1 and figure.axes[0].get_aspect() != "auto":  # room at its side
            legend.set(loc="center left", bbox_to_anchor=(1.05, 0.5))
    return figure


def again() -> Any:
    shown = get_ipython().last_execution_result.result
    if not isinstance(shown, Slider):
        return reshape(drawn[-1])
    frames = dict(zip(shown.values, map(reshape, drawn), strict=True))
    return slider(frames.__getitem__, frames, label=shown.label, start=shown.values[shown.start])
