"""A simulation's means and their Monte Carlo standard errors, as a table and as a figure."""

from typing import Any

import numpy as np
import pandas as pd

from prederr import plots
from prederr.inputs import Floats
from prederr.resampling import Grid, with_settings

# The columns that are not drawn in the colour of their own name
COLOURS = {
    "total": "test",
    "risk": "test",
    "in_sample": "test",
    "bias2": "bias",
    "optimism": "other",
}


@np.errstate(invalid="ignore")
def standard_error(values: Floats) -> Floats:
    """The Monte Carlo standard error of the mean along the last axis. NaN if that is infinite."""
    return values.std(axis=-1, ddof=1) / values.shape[-1] ** 0.5


def tabulate(grid: Grid, **values: Floats) -> pd.DataFrame:
    """A row for each setting, with the mean and standard error of each named quantity."""
    means = {name: value.mean(axis=1) for name, value in values.items()}
    errors = {f"{name}_se": standard_error(value) for name, value in values.items()}
    return with_settings(grid, pd.DataFrame(means | errors))


def draw(result: Any, labels: dict[str, str], ylabel: str, ax: Any) -> Any:
    """Draw columns of a result's table ± 2 SE against its first parameter, with these labels.

    Each combination of the other parameters has a line style of its own.
    """
    ax, table = plots.axes(ax), result.table
    along, *others = result.parameters or [""]
    x = table.get(along, pd.Series([""]))
    numeric = x.dtype.kind in "iuf"
    lines = [", ".join(f"{name} = {table[name][i]}" for name in others) for i in table.index]
    for style, (line, part) in enumerate(table.groupby(np.array(lines), sort=False)):
        part = part.sort_values(along) if numeric else part
        at = x[part.index] if numeric else x[part.index].map(str)
        for column, label in labels.items():
            y, margin = part[column], 2 * part[f"{column}_se"]
            colour = plots.COLOURS[COLOURS.get(column, column)]
            label = f"{label} ({line})" if line else label
            if numeric and len(part) > 1:
                ax.plot(at, y, ["-", "--", ":", "-."][style % 4], color=colour, label=label)
                ax.fill_between(at, y - margin, y + margin, color=colour, alpha=0.2, lw=0)
            else:
                ax.errorbar(at, y, margin, fmt="osD^"[style % 4], color=colour, label=label)
    if numeric and 0 < 100 * x.min() <= x.max():
        ax.set_xscale("log")
    elif x.dtype.kind in "iu":
        ax.locator_params(axis="x", integer=True)
    ax.set(xlabel=along, ylabel=ylabel)
    ax.legend()
    return ax
