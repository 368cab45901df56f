"""The report's figures, as SVG. No name or value of the table is drawn: the captions hold those."""

from base64 import b64encode
from io import BytesIO
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter

import prederr as pe
from prederr.plots import COLOURS
from prederr_apps.study.findings import Findings

MOST_POINTS = 1_200


def drawn(found: Findings) -> dict[str, str]:
    """Each figure that applies, as the address of an image that holds its own data."""
    wanted = {"calibration": _calibration}
    if found.data.positive is not None:
        wanted["thresholds"] = _thresholds
    if found.data.task == "regression":
        wanted["misses"] = _misses
        if found.data.time is not None:
            wanted["series"] = _series
    images = {}
    with mpl.rc_context({"svg.hashsalt": "prederr", "date.converter": "concise"}):
        pe.plots.use_style()
        for name, draw in wanted.items():
            figure, file = Figure(figsize=(6.0, 3.4)), BytesIO()
            draw(figure.subplots(), found)
            figure.savefig(file, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type"]))
            images[name] = f"data:image/svg+xml;base64,{b64encode(file.getvalue()).decode()}"
    return images


def _bars(table: pd.DataFrame, middle: str, low: str, high: str) -> Any:
    return np.nan_to_num(np.abs([table[middle] - table[low], table[high] - table[middle]]))


def _calibration(ax: Any, found: Findings) -> None:
    table, number = found.calibration, found.data.task == "regression"
    ax.errorbar(
        table["predicted"], table["observed"], _bars(table, "observed", "low", "high"), fmt="o",
        color=COLOURS["fit"], elinewidth=1.2,
    )  # fmt: skip
    middle = table["predicted"].mean()
    ax.axline((middle, middle), slope=1, ls="--", lw=1, color=COLOURS["truth"], label="calibrated")
    ax.set_xlabel("Mean prediction" if number else "Mean probability given")
    ax.set_ylabel("Mean outcome" if number else "How often it happened")
    if not number:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper left")


def _misses(ax: Any, found: Findings) -> None:
    rows = found.predictions.assign(miss=lambda t: t["y"] - t["predicted"]).sort_values("miss")
    # Evenly spaced ranks keep the shape of the cloud, and both of its extremes.
    rows = rows.iloc[np.linspace(0, len(rows) - 1, min(len(rows), MOST_POINTS)).round().astype(int)]
    ax.plot(rows["predicted"], rows["miss"], ".", ms=4, alpha=0.45, mew=0, color=COLOURS["fit"])
    ax.axhline(0, ls="--", lw=1, color=COLOURS["truth"])
    ax.set(xlabel="Prediction", ylabel="Outcome minus prediction")


def _thresholds(ax: Any, found: Findings) -> None:
    table: Any = found.thresholds
    for rate, label, colour in [("sensitivity", "Sensitivity", "fit"), ("ppv", "PPV", "test")]:
        ends = table[f"{rate}_low"], table[f"{rate}_high"]
        ax.fill_between(table.index, *ends, color=COLOURS[colour], alpha=0.15, lw=0)
        marks = "o-" if rate == "ppv" else "s--"
        ax.plot(table.index, table[rate], marks, color=COLOURS[colour], label=label)
    ax.set_xticks(table.index, [f"{100 * cut:g}%" for cut in table["threshold"]])
    ax.set(xlabel="Flag a row if its probability is at least", ylim=(-0.02, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.figure.legend(loc="outside upper center", ncols=2)


def _series(ax: Any, found: Findings) -> None:
    held_out = found._held_out
    lines = {
        "outcome": held_out.cases.y,
        "model": held_out.predicted,
        "baseline": held_out.baseline,
    }
    means = pd.DataFrame(lines).groupby(held_out.cases.time).mean().tail(120)
    styles = {"outcome": (".-", "truth"), "model": ("-", "test"), "baseline": (":", "training")}
    for name, (marks, colour) in styles.items():
        ax.plot(means.index, means[name], marks, lw=1.3, color=COLOURS[colour], label=name)
    if means.index.dtype.kind != "M":
        ax.xaxis.set_major_formatter(ScalarFormatter(useOffset=False))
        ax.locator_params(axis="x", integer=True, nbins=6)
    ax.set(xlabel="Time", ylabel="Outcome")
    ax.figure.legend(loc="outside upper center", ncols=3)
