"""The report's figures, as SVG. No name or value of the table is drawn: the captions hold those."""

from base64 import b64encode
from io import BytesIO
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import prederr as pe
from prederr.plots import COLOURS
from prederr_apps.study import overview
from prederr_apps.study.findings import Findings

MOST_POINTS = 1_200
_STYLE: Any = {
    "svg.hashsalt": "prederr",
    "date.converter": "concise",
    "axes.formatter.useoffset": False,
}


def drawn(found: Findings) -> list[tuple[str, str]]:
    """The first screen's figure and, for two classes, the calibration plot."""
    if found.data.task == "regression":
        return [_image(_series if found._history else _scatter, found)]
    if found.data.positive is None:
        return [_image(_calibration, found)]
    return [_image(_ranking, found), _image(_calibration, found)]


def _image(draw: Any, found: Findings) -> tuple[str, str]:
    """The address of an image that holds its own data, and its caption."""
    with mpl.rc_context(_STYLE):
        pe.plots.use_style()
        figure, file = Figure(figsize=(4.8, 2.9)), BytesIO()
        caption = draw(figure.subplots(), found)
        figure.savefig(file, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(file.getvalue()).decode()}", caption


def _diagonal(ax: Any, through: float) -> None:
    ax.axline((through, through), slope=1, ls="--", lw=1, color=COLOURS["truth"])


def _scatter(ax: Any, found: Findings) -> str:
    rows = found.predictions.sample(frac=1, random_state=0).head(MOST_POINTS)
    ax.plot(rows["predicted"], rows["y"], ".", ms=4, alpha=0.45, mew=0, color=COLOURS["fit"])
    _diagonal(ax, rows["y"].mean())
    ax.set(xlabel="Predicted", ylabel="Actual")
    ax.locator_params(nbins=5)
    return "Each dot is a tested case. A perfect prediction would lie on the dashed line."


def _series(ax: Any, found: Findings) -> str:
    held_out = found._held_out
    lines = {"actual": held_out.cases.y, "model": held_out.predicted, "no model": held_out.baseline}
    means = pd.DataFrame(lines).groupby(held_out.cases.time).mean().tail(40)
    styles = {"actual": (".-", "truth"), "model": ("-", "test"), "no model": (":", "training")}
    for name, (marks, colour) in styles.items():
        ax.plot(means[name], marks, lw=1.3, color=COLOURS[colour], label=name)
    ax.figure.legend(loc="outside upper center", ncols=3)
    ax.tick_params(axis="x", labelrotation=45)
    return (
        "The latest tested times (averaged, where a time has several rows). A useful model is "
        "closer to the actual values than the dotted line is."
    )


def _ranking(ax: Any, found: Findings) -> str:
    happened, chance = found._held_out.outcome()
    finds = 100 * np.append(0, happened[np.argsort(-chance)].cumsum()) / max(happened.sum(), 1)
    ax.plot(np.linspace(0, 100, len(finds)), finds, color=COLOURS["fit"])
    _diagonal(ax, 0)
    if (point := overview.operating_point(found)) is not None:
        ax.plot(
            100 * point.flagged / len(happened), 100 * point.sensitivity, "o", color=COLOURS["test"]
        )
    ax.set(xlabel="Cases flagged (%)", ylabel="Real cases found (%)")
    return (
        "Flagging more cases finds more. The curve is the model, the dot is the rule above, and "
        "the dashed line is flagging at random."
    )


def _calibration(ax: Any, found: Findings) -> str:
    table = found.calibration
    ax.vlines(table["predicted"], table["low"], table["high"], color=COLOURS["fit"])
    ax.plot(table["predicted"], table["observed"], "o", color=COLOURS["fit"])
    _diagonal(ax, table["predicted"].mean())
    ax.set(xlabel="Predicted chance", ylabel="Share that came true")
    return (
        "Tested cases in groups with similar predictions, with 95% confidence intervals. Where a "
        "bar lies wholly above the dashed line, the model's chances were too low."
    )
